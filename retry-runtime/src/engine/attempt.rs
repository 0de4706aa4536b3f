//! What a body or a hook can know about the attempt that it belongs to, and say about it.

use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
#[cfg(feature = "std")]
use std::sync::OnceLock;

#[cfg(feature = "std")]
use uuid::Uuid;

use crate::clock::Moment;
use crate::decision::StopReason;
use crate::writes;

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
    pub(super) number: u32,
    pub(super) max_attempts: Option<u32>,
    /// What follows, once the attempt has failed.
    pub(super) next: Option<Result<Duration, StopReason>>,
    pub(super) limit: Moment,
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

    /// The most attempts that the call can make, for a line such as "attempt 2 of 5". `None` if only
    /// time ends it, or nothing does. After [progress](Self::progressed) the count starts again, so
    /// [`number`](Self::number) can pass it.
    #[must_use]
    pub fn max_attempts(&self) -> Option<u32> {
        self.max_attempts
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

    /// The time until `max_elapsed` or `total_timeout` runs out, or `None` if neither is set. In a
    /// sync function, which cannot be cancelled, the `attempt_timeout` of a `Retry` counts too.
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
        writes::note_possible_write();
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
            max_attempts: None,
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

    /// Gives it a limit on the call's attempts.
    #[must_use]
    pub fn with_max_attempts(self, limit: u32) -> Self {
        Self { max_attempts: Some(limit), ..self }
    }

    /// Gives it a time limit, counted from now.
    #[must_use]
    pub fn with_time_left(self, left: Duration) -> Self {
        Self { limit: Moment::now().after(left), ..self }
    }
}

impl Attempt {
    pub(super) fn first(limit: Moment, max_attempts: Option<u32>) -> Self {
        Self { max_attempts, limit, ..Self::new(1) }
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
