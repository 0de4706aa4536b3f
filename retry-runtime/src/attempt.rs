//! What a body or a hook can know about the attempt that it belongs to.

use core::fmt;
use core::time::Duration;
#[cfg(feature = "std")]
use std::sync::OnceLock;

#[cfg(feature = "std")]
use uuid::Uuid;

use crate::call::Deadlines;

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
    pub(crate) number: u32,
    pub(crate) wait: Option<Duration>,
    deadlines: Deadlines,
    #[cfg(feature = "std")]
    call_id: OnceLock<Uuid>,
}

impl Attempt {
    /// Counts from 1. In a hook, it is the attempt that has just failed, or 0 if an open breaker
    /// refused the call.
    #[must_use]
    pub fn number(&self) -> u32 {
        self.number
    }

    /// In `on_retry`, the wait that is about to begin. `None` elsewhere.
    #[must_use]
    pub fn wait(&self) -> Option<Duration> {
        self.wait
    }

    /// The time until `max_elapsed` or `total_timeout`, whichever is nearer. `None` with neither.
    #[must_use]
    pub fn time_left(&self) -> Option<Duration> {
        self.deadlines.time_left()
    }

    /// A random UUID, the same for every attempt of this call and new for the next call, to send
    /// as an idempotency key. It is drawn when first asked for.
    #[cfg(feature = "std")]
    #[must_use]
    pub fn call_id(&self) -> Uuid {
        let draw =
            || uuid::Builder::from_random_bytes(crate::backoff::random::unique_bytes()).into_uuid();
        *self.call_id.get_or_init(draw)
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(formatter)
    }
}

/// A free function, like [`next_attempt`], so that users cannot reach it through the type.
#[inline]
pub fn first_attempt(deadlines: Deadlines) -> Attempt {
    Attempt {
        number: 1,
        wait: None,
        deadlines,
        #[cfg(feature = "std")]
        call_id: OnceLock::new(),
    }
}

/// Moves on after a wait.
#[inline]
pub fn next_attempt(attempt: &mut Attempt) {
    attempt.number = attempt.number.saturating_add(1);
    attempt.wait = None;
}
