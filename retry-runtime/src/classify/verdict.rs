//! What the classifier says about an error.

use core::error::Error;
use core::time::Duration;

use super::{Chain, Classify, Registered};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Class {
    Unknown,
    Transient,
    /// Transient. It would be "not applied", but the client may have followed a redirect.
    #[cfg_attr(not(feature = "std"), allow(dead_code, reason = "no client is without `std`"))]
    Unproven,
    NotApplied,
    Permanent,
}

/// What the server said about retrying. The greater of two is the more cautious.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Hint {
    None,
    /// The time until a quota is full again. The next request may fit long before.
    #[cfg_attr(not(feature = "http"), allow(dead_code, reason = "only a header says this"))]
    AtMost(Duration),
    After(Duration),
    Stop,
}

/// Whether an error is transient, permanent or unknown, and what the server said about retrying.
///
/// ```
/// use retry_runtime::Verdict;
/// use std::io::{Error, ErrorKind};
///
/// let verdict = Verdict::of(&Error::from(ErrorKind::ConnectionReset));
/// assert!(verdict.is_transient() && !verdict.is_not_applied());
/// ```
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[must_use]
pub struct Verdict {
    class: Class,
    pub(crate) hint: Hint,
    reason: Option<&'static str>,
    is_throttled: bool,
    is_refusal: bool,
}

impl Verdict {
    const fn new(class: Class) -> Self {
        Self { class, hint: Hint::None, reason: None, is_throttled: false, is_refusal: false }
    }

    /// Trying again may work. The operation may have taken effect.
    #[inline]
    pub const fn transient() -> Self {
        Self::new(Class::Transient)
    }

    /// Transient, and known to have had no effect, so that even a write can be repeated.
    #[inline]
    pub const fn not_applied() -> Self {
        Self::new(Class::NotApplied)
    }

    /// Transient, because the caller is over the server's rate limit and should slow down. If it is
    /// also known to have had no effect, write `Verdict::not_applied().and_throttled()`.
    #[inline]
    pub const fn throttled() -> Self {
        Self::transient().and_throttled()
    }

    /// Trying again will fail the same way.
    #[inline]
    pub const fn permanent() -> Self {
        Self::new(Class::Permanent)
    }

    /// No opinion.
    #[inline]
    pub const fn unknown() -> Self {
        Self::new(Class::Unknown)
    }

    /// The verdict on `error` and its causes, where the outermost opinion wins.
    pub fn of(error: &(dyn Error + 'static)) -> Self {
        Chain::starting_at(Some(error)).answer_for(error)
    }

    /// Adds the server's hint: the next attempt waits at least this long. `None` changes nothing.
    pub fn after(mut self, wait: impl Into<Option<Duration>>) -> Self {
        self.hint = wait.into().map_or(self.hint, Hint::After);
        self
    }

    /// Adds that the caller is over the server's rate limit. The class stays as it is.
    pub const fn and_throttled(mut self) -> Self {
        self.is_throttled = true;
        self
    }

    /// Adds the server's request not to retry, which ends the call whatever its filter says.
    pub const fn do_not_retry(mut self) -> Self {
        self.hint = Hint::Stop;
        self
    }

    /// Sets the reason shown in events. It is also a metric's label, so keep to a few values.
    pub const fn because(mut self, reason: &'static str) -> Self {
        self.reason = Some(reason);
        self
    }

    /// Whether `on = TransientError` retries the error. True for one that was not applied, too.
    #[must_use]
    pub const fn is_transient(&self) -> bool {
        matches!(self.class, Class::Transient | Class::Unproven | Class::NotApplied)
    }

    /// Whether `on = NotApplied` retries the error.
    #[must_use]
    pub const fn is_not_applied(&self) -> bool {
        matches!(self.class, Class::NotApplied)
    }

    /// Whether a function with no filter gives up on the error.
    #[inline]
    #[must_use]
    pub const fn is_permanent(&self) -> bool {
        matches!(self.class, Class::Permanent)
    }

    /// Whether nothing gave the error a class.
    #[inline]
    #[must_use]
    pub const fn is_unknown(&self) -> bool {
        matches!(self.class, Class::Unknown)
    }

    /// Whether the caller is over a rate limit. A cause can say so, unless the error is permanent.
    #[inline]
    #[must_use]
    pub const fn is_throttled(&self) -> bool {
        self.is_throttled
    }

    /// The wait that the server asked for.
    #[must_use]
    pub const fn retry_after(&self) -> Option<Duration> {
        match self.hint {
            Hint::After(wait) => Some(wait),
            Hint::None | Hint::AtMost(_) | Hint::Stop => None,
        }
    }

    /// The reason shown in events, such as `"http 503"`.
    #[inline]
    #[must_use]
    pub const fn reason(&self) -> Option<&'static str> {
        self.reason
    }

    /// Whether a nested call's own guard turned it away, which says nothing of a service's health.
    #[inline]
    pub(crate) const fn is_refusal(&self) -> bool {
        self.is_refusal
    }

    pub(crate) const fn refused(mut self) -> Self {
        self.is_refusal = true;
        self
    }

    /// Takes back "not applied", where the error turns out not to prove it.
    #[allow(dead_code, reason = "only some clients need it")]
    pub(crate) const fn maybe_applied(mut self) -> Self {
        if self.is_not_applied() {
            self.class = Class::Transient;
        }
        self
    }

    /// For the error of a client that follows redirects. The request that failed may be the `GET`
    /// after an applied write, so "not applied" becomes transient, until there is proof.
    #[cfg(feature = "std")]
    pub(crate) const fn unproven(mut self) -> Self {
        if self.is_not_applied() {
            self.class = Class::Unproven;
        }
        self
    }

    /// Whether only a possible redirect keeps the error from being "not applied".
    pub(crate) const fn is_unproven(&self) -> bool {
        matches!(self.class, Class::Unproven)
    }

    /// Settles an unproven verdict, by whether a redirect has been ruled out.
    #[cfg(feature = "http")]
    pub(crate) const fn with_proof(mut self, is_direct: bool) -> Self {
        if self.is_unproven() {
            self.class = if is_direct { Class::NotApplied } else { Class::Transient };
        }
        self
    }

    /// Fills in what this verdict leaves open from that of a cause.
    pub(crate) fn or(self, cause: Self) -> Self {
        let (decided, other) = if self.is_unknown() { (cause, self) } else { (self, cause) };
        Self {
            class: decided.class,
            hint: if self.hint == Hint::None { cause.hint } else { self.hint },
            reason: decided.reason.or(other.reason),
            is_throttled: self.is_throttled || (cause.is_throttled && !self.is_permanent()),
            is_refusal: self.is_refusal || cause.is_refusal,
        }
    }
}

impl Registered for Verdict {}

/// A verdict that is kept in a field of a derived error is that error's verdict.
impl Classify for Verdict {
    fn classify(&self) -> Verdict {
        *self
    }
}
