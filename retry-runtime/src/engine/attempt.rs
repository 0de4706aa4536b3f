//! What a body or a hook can know about the attempt that it belongs to, and say about it.

use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
#[cfg(feature = "std")]
use std::sync::OnceLock;

#[cfg(feature = "std")]
use uuid::Uuid;

use super::Terms;
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::nesting;

/// The attempt under way, lent to the body by `attempt = name` and to the hooks.
///
/// It displays as its number.
///
/// ```
/// use retry_runtime::retry;
///
/// #[retry(attempt = attempt, backoff = "none")]
/// fn pick(replicas: &[&'static str]) -> Option<&'static str> {
///     let replica = replicas[attempt.number() as usize % replicas.len()];
///     (replica != "down").then_some(replica)
/// }
///
/// assert_eq!(pick(&["up", "down"]), Some("up"));
/// ```
#[derive(Debug)]
pub struct Attempt {
    number: u32,
    /// What follows, once the attempt has failed.
    next: Option<Result<Duration, StopReason>>,
    limit: Moment,
    has_progressed: AtomicBool,
    is_applied: AtomicBool,
    #[cfg(feature = "std")]
    call_id: OnceLock<Uuid>,
}

impl Attempt {
    /// Counts from 1. In a hook, it is the attempt that has just failed, or 0 if the call was
    /// refused before its first.
    #[must_use]
    pub fn number(&self) -> u32 {
        self.number
    }

    /// In `on_retry`, the wait that is about to begin. `None` elsewhere.
    #[must_use]
    pub fn wait(&self) -> Option<Duration> {
        self.next?.ok()
    }

    /// In `on_give_up`, why the call ended. `None` elsewhere.
    #[must_use]
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.next?.err()
    }

    /// The time until the nearest of `max_elapsed`, `total_timeout` and the timeouts of the calls
    /// that this one is nested in. `None` if there is none.
    #[must_use]
    pub fn time_left(&self) -> Option<Duration> {
        self.limit.time_left()
    }

    /// A random UUID, the same for every attempt of this call and new for the next call, to send
    /// as an idempotency key. It is drawn from the system's entropy when first asked for.
    #[cfg(feature = "std")]
    #[must_use]
    pub fn call_id(&self) -> Uuid {
        *self.call_id.get_or_init(Uuid::new_v4)
    }

    /// Says that this attempt has done useful work, such as saving a chunk or handling a message.
    ///
    /// If it then fails, that is the first failure of a fresh call: the first wait, all the
    /// attempts, and `max_elapsed` from then. Guards hear a success. `total_timeout` stands, and
    /// [`number`](Self::number) keeps counting.
    pub fn progressed(&self) {
        self.has_progressed.store(true, Relaxed);
    }

    /// Says that the side effect has happened. Whatever fails from here on is returned and not
    /// retried, by this call or by an enclosing one under [`NotApplied`](crate::NotApplied).
    pub fn applied(&self) {
        self.is_applied.store(true, Relaxed);
        match self.next {
            None => nesting::note_applied_from_body(),
            Some(_) => nesting::note_applied(),
        }
    }
}

/// For testing a hook by itself.
///
/// ```
/// use retry_runtime::{Attempt, StopReason};
///
/// fn should_page(attempt: &Attempt) -> bool {
///     attempt.stop_reason() == Some(StopReason::AttemptsExhausted)
/// }
///
/// assert!(should_page(&Attempt::new(3).with_stop_reason(StopReason::AttemptsExhausted)));
/// ```
impl Attempt {
    /// An attempt with this number, as its body sees it.
    #[inline]
    #[must_use]
    pub fn new(number: u32) -> Self {
        Self {
            number,
            next: None,
            limit: Moment::NEVER,
            has_progressed: AtomicBool::new(false),
            is_applied: AtomicBool::new(false),
            #[cfg(feature = "std")]
            call_id: OnceLock::new(),
        }
    }

    /// The attempt as `on_retry` sees it.
    #[must_use]
    pub fn with_wait(self, wait: Duration) -> Self {
        Self { next: Some(Ok(wait)), ..self }
    }

    /// The attempt as `on_give_up` sees it.
    #[must_use]
    pub fn with_stop_reason(self, reason: StopReason) -> Self {
        Self { next: Some(Err(reason)), ..self }
    }

    /// Gives it a time limit, counted from now.
    #[must_use]
    pub fn with_time_left(self, left: Duration) -> Self {
        Self { limit: Moment::now().after(left), ..self }
    }
}

impl Attempt {
    #[inline]
    pub(crate) fn first(terms: &Terms<'_>) -> Self {
        let own = terms.deadlines.last_wait_ends.min(terms.deadlines.call_ends);
        Self { limit: own.min(terms.enclosing_limit()), ..Self::new(1) }
    }

    pub(super) fn show(
        &mut self,
        number: u32,
        next: Option<Result<Duration, StopReason>>,
        limit: Moment,
    ) {
        (self.number, self.next, self.limit) = (number, next, limit);
    }

    pub(super) fn take_progress(&mut self) -> bool {
        core::mem::take(self.has_progressed.get_mut())
    }

    pub(crate) fn is_applied(&self) -> bool {
        self.is_applied.load(Relaxed)
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(formatter)
    }
}
