//! An error with its causes, as the classifier and the filters read it.

use core::error::Error;
use core::fmt::{Debug, Display};

use super::walk::Walk;
use super::{Classify, Verdict, last_walk, pointers};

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
        if self.link.is_some() || self.source.is_some() {
            return self.verdict_with_causes();
        }
        let Some(error) = self.classifier else { return Verdict::unknown() };
        let mut holds_more = false;
        error.contents(&mut |inner| holds_more |= !inner.is_empty());
        if holds_more { self.verdict_with_causes() } else { error.own_verdict() }
    }

    fn verdict_with_causes(self) -> Verdict {
        let (mut walk, mut verdict) = (Walk::new(self), Verdict::unknown());
        let mut walked: Option<last_walk::Walked> = None;
        while let Some(step) = walk.next() {
            let found;
            if let Some(known) = walked.take().and_then(|walked| walked.verdict_on(step.link?)) {
                found = known;
                walk.skip_causes();
            } else {
                (found, walked) = last_walk::during(|| step.own_verdict());
            }
            #[cfg(feature = "std")]
            let found = super::hidden_reqwest::doubt(found, step.link, self);
            verdict = verdict.or(found);
        }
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
