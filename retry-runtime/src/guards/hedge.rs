//! When a slow attempt gets a second copy, and how many such copies may be sent.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::budget::{TOKEN, in_fixed_point, to_tokens};
use super::latencies::Latencies;
use super::per_key::{Concern, Keyed};
use crate::clock::Moment;

/// The copies that may be sent before any is earned. No more can be saved up, but for the share of
/// the calls that are in flight.
const RESERVE: u64 = 10 * TOKEN;
const HIGHEST_PERCENTILE: f64 = 0.9999;

/// Sends a second copy of an attempt that is slow, so that the faster of the two answers.
///
/// Copies are limited to a share of calls, so a service that is slow for everyone gets little extra
/// load. Use it only for what is safe to repeat. Clones share their state.
///
/// ```
/// use retry_runtime::Hedge;
/// use std::time::Duration;
///
/// static READS: Hedge = Hedge::percentile(0.95);
/// static LOOKUPS: Hedge = Hedge::after(Duration::from_millis(50)).max_extra_load(0.02);
///
/// assert_eq!(READS.delay(), None);
/// assert_eq!(LOOKUPS.delay(), Some(Duration::from_millis(50)));
/// ```
pub struct Hedge {
    trigger: Trigger,
    /// What each call earns, in the fixed point of a budget's tokens.
    share: u64,
    state: OnceLock<Arc<State>>,
}

#[derive(Clone, Copy, Debug)]
enum Trigger {
    After(Duration),
    Percentile(f64),
}

struct State {
    /// The copies that may be sent now.
    allowance: AtomicU64,
    in_flight: AtomicU64,
    /// The last reading of `latencies`, so that asking for it takes no lock. 0 before the first.
    delay_micros: AtomicU64,
    /// `None` for a fixed delay, which has nothing to learn.
    latencies: Option<Mutex<Latencies>>,
}

impl Hedge {
    const fn new(trigger: Trigger) -> Self {
        Self { trigger, share: in_fixed_point(0.1), state: OnceLock::new() }
    }

    /// Copies an attempt that has run longer than this share of recent attempts did.
    ///
    /// For 0.95, it sends no copy until it has seen 100 attempts, and goes by the last 500 to 1,000.
    /// Those numbers grow with `1 / (1 - share)`.
    ///
    /// From 50 up, `share` is read as a percentage, so 95.0 is 0.95. It is then clamped to
    /// `0.0..=0.9999`: 1.5 and NaN act as the highest, which sends the fewest copies.
    #[must_use]
    pub const fn percentile(share: f64) -> Self {
        let share = if share >= 50.0 { share / 100.0 } else { share };
        Self::new(Trigger::Percentile(share.min(HIGHEST_PERCENTILE).max(0.0)))
    }

    /// Copies an attempt that is still running after `delay`.
    #[must_use]
    pub const fn after(delay: Duration) -> Self {
        Self::new(Trigger::After(delay))
    }

    /// Limits copies to this share of calls, 0.1 by default, beyond an allowance of 10. A negative
    /// share, or NaN, acts as 0.
    #[must_use]
    pub const fn max_extra_load(mut self, share: f64) -> Self {
        self.share = in_fixed_point(share);
        self
    }

    /// How long an attempt now runs before it is copied. `None` while a percentile has too few
    /// samples.
    #[must_use]
    pub fn delay(&self) -> Option<Duration> {
        match self.trigger {
            Trigger::After(delay) => Some(delay),
            Trigger::Percentile(_) => {
                let micros = self.state.get()?.delay_micros.load(Relaxed);
                (micros > 0).then(|| Duration::from_micros(micros))
            }
        }
    }

    fn state(&self) -> &Arc<State> {
        self.state.get_or_init(|| {
            let latencies = match self.trigger {
                Trigger::Percentile(share) => Some(Latencies::new(share).into()),
                Trigger::After(_) => None,
            };
            let (allowance, in_flight) = (RESERVE.into(), 0.into());
            Arc::new(State { allowance, in_flight, delay_micros: 0.into(), latencies })
        })
    }

    /// Counts an attempt as in flight. A call's first earns `max_extra_load` of a copy.
    pub(crate) fn begin_attempt(&self, is_first: bool) -> HedgedAttempt {
        let state = Arc::clone(self.state());
        let others = state.in_flight.fetch_add(1, Relaxed);
        if is_first {
            // What a burst has earned stays until it is over, since its slow calls end last.
            let most = RESERVE.saturating_add(self.share.saturating_mul(others));
            let _ = state.allowance.fetch_update(Relaxed, Relaxed, |now| {
                let earned = now.saturating_add(self.share).min(most);
                Some(if others == 0 { earned } else { earned.max(now) }).filter(|new| *new != now)
            });
        }
        let began = Moment::now();
        let second_is_due = self.delay().map(|delay| began.after(delay));
        HedgedAttempt { state, began: Some(began), second_is_due }
    }
}

/// An attempt that may get a second copy. Dropping it tells the hedge how long the first copy ran,
/// even if that was cancelled: timing only the copies that finish would hide the slow ones.
pub(crate) struct HedgedAttempt {
    state: Arc<State>,
    began: Option<Moment>,
    second_is_due: Option<Moment>,
}

impl HedgedAttempt {
    pub fn second_is_due(&self) -> Option<Moment> {
        self.second_is_due
    }

    /// Pays for a copy, if the allowance has one.
    pub fn take_copy(&self) -> bool {
        self.state.allowance.fetch_update(Relaxed, Relaxed, |now| now.checked_sub(TOKEN)).is_ok()
    }

    /// A failure says nothing of how long an answer takes.
    pub fn first_copy_failed(&mut self) {
        self.began = None;
    }
}

impl Drop for HedgedAttempt {
    fn drop(&mut self) {
        let State { in_flight, delay_micros, latencies, .. } = &*self.state;
        in_flight.fetch_sub(1, Relaxed);
        let Some((began, latencies)) = self.began.zip(latencies.as_ref()) else { return };
        let elapsed = Moment::now().since(began);
        let mut latencies = latencies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(delay) = latencies.record(elapsed) {
            delay_micros.store(delay.as_micros().try_into().unwrap_or(u64::MAX), Relaxed);
        }
    }
}

impl Keyed for Hedge {
    fn unused_twin(&self) -> Self {
        Self { state: OnceLock::new(), ..*self }
    }

    fn concern(&self) -> Concern {
        match self.state.get().map_or(RESERVE, |state| state.allowance.load(Relaxed)) {
            RESERVE.. => Concern::Healthy,
            ..TOKEN => Concern::Refusing,
            _ => Concern::Strained,
        }
    }
}

impl Clone for Hedge {
    fn clone(&self) -> Self {
        Self { state: Arc::clone(self.state()).into(), ..*self }
    }
}

impl fmt::Debug for Hedge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Hedge")
            .field("trigger", &self.trigger)
            .field("max_extra_load", &to_tokens(self.share))
            .field("delay", &self.delay())
            .finish_non_exhaustive()
    }
}
