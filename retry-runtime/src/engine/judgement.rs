//! What the classifier and the filters made of an error.

use crate::classify::Verdict;
use crate::decision::StopReason;

/// It borrows nothing from the error, so it can be held while a hook awaits.
#[derive(Clone, Copy)]
pub struct Judgement {
    pub(super) verdict: Verdict,
    /// Set if the error is not to be retried, however many attempts remain.
    pub(super) objection: Option<StopReason>,
    /// Whether `on` names `NotApplied`.
    pub(super) guards_a_write: bool,
}

/// One part of `on` or `except`.
#[derive(Clone, Copy)]
pub struct Match {
    test: Test,
    /// The reason shown in events, if the verdict has none.
    label: &'static str,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Test {
    /// A type or a pattern, and whether it was found in the error.
    Found(bool),
    Transient,
    NotApplied,
}

impl Match {
    /// For `on = _`, or `when` alone.
    pub const ANY: Self = Self { test: Test::Found(true), label: "error" };
    pub(crate) const TRANSIENT: Self = Self { test: Test::Transient, label: "error" };
    pub(crate) const NOT_APPLIED: Self = Self { test: Test::NotApplied, label: "error" };

    #[inline]
    pub(crate) fn found(holds: bool, label: &'static str) -> Self {
        Self { test: Test::Found(holds), label }
    }

    #[inline]
    pub(crate) fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    fn holds(&self, verdict: &Verdict) -> bool {
        match self.test {
            Test::Found(holds) => holds,
            Test::Transient => verdict.is_transient(),
            Test::NotApplied => verdict.is_not_applied(),
        }
    }
}

impl Judgement {
    /// Under `on`, with these parts. With none, only a permanent error is ruled out.
    pub(crate) fn on(verdict: Verdict, parts: &[Match]) -> Self {
        let has_class = parts.iter().any(|part| !matches!(part.test, Test::Found(_)));
        let (verdict, objection) = match parts.iter().find(|part| part.holds(&verdict)) {
            Some(part) => (verdict.because(verdict.reason().unwrap_or(part.label)), None),
            None if parts.is_empty() && !verdict.is_permanent() => (verdict, None),
            None if parts.is_empty() => (verdict, Some(StopReason::Permanent)),
            None if has_class && verdict.is_unknown() => (verdict, Some(StopReason::Unclassified)),
            None if has_class && verdict.is_permanent() => (verdict, Some(StopReason::Permanent)),
            None => (verdict, Some(StopReason::NoFilterMatched)),
        };
        Self {
            verdict,
            objection,
            guards_a_write: parts.iter().any(|part| part.test == Test::NotApplied),
        }
    }

    /// An error that `except` names is expected, so it no longer counts as unclassified.
    pub fn except(mut self, parts: &[Match]) -> Self {
        if self.objection != Some(StopReason::Permanent)
            && parts.iter().any(|part| part.holds(&self.verdict))
        {
            self.decline();
        }
        self
    }

    /// Takes a refusal by `when`.
    #[inline]
    pub fn decline(&mut self) {
        self.objection = Some(StopReason::NoFilterMatched);
    }

    #[inline]
    pub(crate) fn allows_retry(&self) -> bool {
        self.objection.is_none()
    }

    /// Whether the error ends the call, whatever another copy of the attempt may yet do.
    #[cfg(feature = "std")]
    pub(crate) fn is_final(&self) -> bool {
        !self.allows_retry() || self.verdict.hint == crate::classify::Hint::Stop
    }

    /// A permanent error is the service's own refusal, so its outcome is known too.
    #[inline]
    pub(super) fn leaves_outcome_unknown(&self) -> bool {
        !self.verdict.is_not_applied() && !self.verdict.is_permanent()
    }
}
