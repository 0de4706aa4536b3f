//! The walk over an error and its causes, including those that `source()` skips.

use core::error::Error;
use core::fmt::{Debug, Display};

use super::{Classify, Verdict, pointers, registry};

/// One error in a chain of causes.
pub type Link<'a> = &'a (dyn Error + 'static);

/// Ends the walk of an error that is its own cause.
const MAX_LINKS: usize = 1000;

/// An error of any type, in the form that the classifier and the filters read.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    /// The error itself, when its type is known to classify itself. It need not be an `Error`.
    head: Option<&'a dyn Classify>,
    first_link: Option<Link<'a>>,
}

impl<'a> Chain<'a> {
    #[inline]
    pub(crate) fn starting_at(first_link: Option<Link<'a>>) -> Self {
        Self { head: None, first_link }
    }

    #[inline]
    pub(crate) fn headed_by(head: &'a dyn Classify, first_link: Option<Link<'a>>) -> Self {
        Self { head: Some(head), first_link }
    }

    pub fn first_link(self) -> Option<Link<'a>> {
        self.first_link
    }

    /// The outermost class, with the outermost hint, which may sit deeper than the class does.
    #[inline]
    pub fn verdict(self) -> Verdict {
        let own = self.head.map_or(Verdict::unknown(), Classify::classify);
        if self.first_link.is_none() { own } else { self.with_causes(own) }
    }

    fn with_causes(self, mut verdict: Verdict) -> Verdict {
        for (_, known) in self.links() {
            if verdict.covers_causes {
                break;
            }
            if let Some(known) = known {
                verdict = verdict.or(known.classify());
            }
        }
        verdict.covers_causes = true;
        verdict
    }

    /// Whether an error of type `T` in the chain passes `test`.
    pub(crate) fn any<T: Error + 'static>(self, test: impl Fn(&T) -> bool) -> bool {
        self.links_to_filter().any(|link| pointers::downcast(link).is_some_and(&test))
    }

    /// Whether `anyhow` holds a `T` as a message or as context, and it passes `test`.
    #[cfg_attr(not(feature = "std"), expect(clippy::unused_self, unused_variables))]
    pub(crate) fn any_context<T>(self, test: impl Fn(&T) -> bool) -> bool
    where
        T: Display + Debug + Send + Sync + 'static,
    {
        #[cfg(feature = "std")]
        if let Some(found) = self.anyhow().and_then(anyhow::Error::downcast_ref::<T>) {
            return self.links_to_filter().any(|link| core::ptr::addr_eq(link, found))
                && test(found);
        }
        false
    }

    /// What is marked as a `PermanentError` has been ruled out by its author, so no filter looks
    /// beneath the mark.
    pub(super) fn links_to_filter(self) -> impl Iterator<Item = Link<'a>> {
        let mut is_sealed = self.head.is_some_and(Classify::seals_causes);
        self.links().map_while(move |(link, known)| {
            let was_sealed =
                core::mem::replace(&mut is_sealed, known.is_some_and(Classify::seals_causes));
            (!was_sealed).then_some(link)
        })
    }

    /// Each link, with its classifier if its type has one.
    fn links(self) -> impl Iterator<Item = (Link<'a>, Option<&'a dyn Classify>)> {
        let mut next = self.first_link;
        core::iter::from_fn(move || {
            let link = next?;
            #[cfg(feature = "std")]
            let link = pointers::unwrap_erased(link, self.anyhow());
            let known = registry::find(link);
            next = known.and_then(Classify::wrapped).or_else(|| link.source());
            #[cfg(feature = "std")]
            let known = known.or_else(|| registry::find_context(link, self.anyhow()?));
            Some((link, known))
        })
        .take(MAX_LINKS)
    }

    #[cfg(feature = "std")]
    fn anyhow(self) -> Option<&'a anyhow::Error> {
        self.head?.as_anyhow()
    }
}
