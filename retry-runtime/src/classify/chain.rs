//! An error with its causes, as the classifier and the filters read it.

use core::error::Error;
use core::fmt::{Debug, Display};
use core::ptr;

#[cfg(feature = "std")]
use super::hidden_reqwest;
use super::walk::{Visit, Walk};
use super::{Classify, Verdict, pointers, registry};

/// One error in a chain of causes.
pub type Link<'a> = &'a (dyn Error + 'static);

/// An error of any type, by as much as its type shows of it.
#[derive(Clone, Copy, Default)]
pub struct Chain<'a> {
    /// The error, when its type is known to classify itself. It need not be an `Error`.
    pub(super) classifier: Option<&'a dyn Classify>,
    /// The error, when it is an `Error + 'static`.
    pub(super) link: Option<Link<'a>>,
    /// The source of an error that cannot be a link itself.
    pub(super) source: Option<Link<'a>>,
}

impl<'a> Chain<'a> {
    #[inline]
    pub(crate) fn new(
        classifier: Option<&'a dyn Classify>,
        link: Option<Link<'a>>,
        source: Option<Link<'a>>,
    ) -> Self {
        Self { classifier, link, source }
    }

    #[inline]
    pub(crate) fn starting_at(link: Option<Link<'a>>) -> Self {
        Self { classifier: None, link, source: None }
    }

    #[inline]
    pub(crate) fn headed_by(error: &'a dyn Classify, source: Option<Link<'a>>) -> Self {
        Self { classifier: Some(error), link: None, source }
    }

    #[inline]
    pub(crate) fn of_classified(error: &'a (impl Classify + Error + 'static)) -> Self {
        Self { classifier: Some(error), link: Some(error), source: None }
    }

    /// Every error in it that is an `Error + 'static`, outermost first.
    pub(crate) fn links(self) -> impl Iterator<Item = Link<'a>> {
        Walk::new(self).filter_map(|step| step.link)
    }

    /// The outermost error that is an `Error + 'static`.
    pub fn first_link(self) -> Option<Link<'a>> {
        self.links().next()
    }

    /// The outermost class, with the outermost hint, which may sit deeper than the class does.
    pub fn verdict(self) -> Verdict {
        let (mut walk, mut verdict) = (Walk::new(self), Verdict::unknown());
        set_last_answer(None);
        while let Some(Visit { link, classifier, .. }) = walk.next() {
            let found = match set_last_answer(None).zip(link) {
                Some((answer, link)) if ptr::eq(answer.error, link) => {
                    walk.skip_causes();
                    answer.verdict
                }
                // A user's rule for the type comes before the type's own verdict.
                _ => (link.map_or(Verdict::unknown(), registry::ruling))
                    .or(classifier.map_or(Verdict::unknown(), Classify::own_verdict)),
            };
            #[cfg(feature = "std")]
            let found = if found.is_not_applied() {
                hidden_reqwest::doubt(found, link, self)
            } else {
                found
            };
            verdict = verdict.or(found);
        }
        verdict
    }

    /// The same, for a chain that begins with `error`, when the user's code asks. See [`Answer`].
    pub(super) fn answer_for(self, error: Link<'_>) -> Verdict {
        let verdict = self.verdict();
        set_last_answer(Some(Answer { error: pointers::stood_for(error), verdict }));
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
        if let Some(error) = self.classifier.and_then(|error| error.as_any()?.downcast_ref()) {
            return super::context::find_unsealed(error).is_some_and(test);
        }
        false
    }

    /// What is marked as a `PermanentError` has been ruled out by its author, so no filter looks
    /// beneath the mark.
    pub(super) fn links_to_filter(self) -> impl Iterator<Item = Link<'a>> {
        let (mut walk, mut is_sealed) = (Walk::new(self), false);
        let unsealed = core::iter::from_fn(move || {
            let step = if is_sealed { None } else { walk.next() }?;
            is_sealed = step.classifier.is_some_and(Classify::seals_causes);
            Some(step.link)
        });
        unsealed.flatten()
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.classifier.is_none() && self.link.is_none() && self.source.is_none()
    }

    /// Whether this is an error with causes of its own to follow, and not just a value with a
    /// verdict, such as a status.
    pub(super) fn is_error(self) -> bool {
        let is_anyhow = self.classifier.and_then(Classify::as_any).is_some();
        is_anyhow || self.link.is_some() || self.source.is_some()
    }
}

/// A hand-written `classify` often asks for the verdict on its own source. If the walk then asked that
/// source again, each such error in a chain would double the work. So the last answer is kept.
struct Answer {
    /// With its vtable, since an error and its first field share an address.
    error: *const dyn Error,
    verdict: Verdict,
}

/// Gives the one before. Without `std` no user's type is registered, and so none is needed.
#[cfg_attr(not(feature = "std"), expect(unused_variables, clippy::needless_pass_by_value))]
fn set_last_answer(answer: Option<Answer>) -> Option<Answer> {
    #[cfg(feature = "std")]
    {
        use core::cell::Cell;

        std::thread_local!(static LAST: Cell<Option<Answer>> = const { Cell::new(None) });
        LAST.replace(answer)
    }
    #[cfg(not(feature = "std"))]
    None
}
