//! When a slow attempt gets a second copy, and how many such copies may be sent.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::budget::Budget;
use super::latencies::Latencies;
use super::per_key::{Concern, Keyed};
use crate::clock::Moment;

/// The copies that may be sent before any is earned, and the most that can be saved up.
const ALLOWANCE: u32 = 10;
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
    allowance: Budget,
    learnt: OnceLock<Arc<Learnt>>,
}

#[derive(Clone, Copy, Debug)]
enum Trigger {
    After(Duration),
    Percentile(f64),
}

struct Learnt {
    /// The last reading of `latencies`, so that asking for it takes no lock. 0 before the first.
    delay_micros: AtomicU64,
    latencies: Mutex<Latencies>,
}

impl Hedge {
    const fn new(trigger: Trigger) -> Self {
        let allowance = Budget::new(ALLOWANCE, 0.1).refill_every(Duration::MAX);
        Self { trigger, allowance, learnt: OnceLock::new() }
    }

    /// Copies an attempt that has run longer than this share of recent attempts did.
    ///
    /// For 0.95, it sends no copy until it has seen 100 attempts, and goes by the last 500 to 1,000.
    /// Those numbers grow with `1 / (1 - share)`. A `share` above 1 is read as a percentage. It is
    /// then clamped to `0.0..=0.9999`, with NaN as the highest.
    #[must_use]
    pub const fn percentile(share: f64) -> Self {
        let share = if share > 1.0 { share / 100.0 } else { share };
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
        self.allowance.set_ratio(share);
        self
    }

    /// How long an attempt now runs before it is copied. `None` while a percentile has too few
    /// samples.
    #[must_use]
    pub fn delay(&self) -> Option<Duration> {
        match self.trigger {
            Trigger::After(delay) => Some(delay),
            Trigger::Percentile(_) => {
                let micros = self.learnt.get()?.delay_micros.load(Relaxed);
                (micros > 0).then(|| Duration::from_micros(micros))
            }
        }
    }

    /// `None` for a fixed delay, which has nothing to learn.
    fn learnt(&self) -> Option<&Arc<Learnt>> {
        let Trigger::Percentile(share) = self.trigger else { return None };
        Some(self.learnt.get_or_init(|| {
            Arc::new(Learnt { delay_micros: 0.into(), latencies: Latencies::new(share).into() })
        }))
    }
}

impl Hedge {
    /// Earns `max_extra_load` of a copy.
    pub(crate) fn begin_call(&self) {
        self.allowance.deposit();
    }

    /// Pays for a copy, if the allowance has one.
    pub(crate) fn take_copy(&self) -> bool {
        self.allowance.withdraw()
    }

    /// Whether [`record_since`](Self::record_since) is worth reading the clock for.
    #[inline]
    pub(crate) fn learns(&self) -> bool {
        matches!(self.trigger, Trigger::Percentile(_))
    }

    /// Takes the time that a first copy ran for, even one that was cancelled: the winners alone
    /// would hide the tail.
    pub(crate) fn record_since(&self, began: Moment) {
        let Some(learnt) = self.learnt() else { return };
        let elapsed = Moment::now().since(began);
        let mut latencies = learnt.latencies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(delay) = latencies.record(elapsed) {
            learnt.delay_micros.store(delay.as_micros().try_into().unwrap_or(u64::MAX), Relaxed);
        }
    }
}

impl Keyed for Hedge {
    fn unused_twin(&self) -> Self {
        Self { allowance: self.allowance.unused_twin(), learnt: OnceLock::new(), ..*self }
    }

    fn concern(&self) -> Concern {
        self.allowance.concern()
    }
}

impl Clone for Hedge {
    fn clone(&self) -> Self {
        let learnt = self.learnt().cloned().map_or_else(OnceLock::new, OnceLock::from);
        Self { allowance: self.allowance.clone(), learnt, ..*self }
    }
}

impl fmt::Debug for Hedge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Hedge")
            .field("trigger", &self.trigger)
            .field("max_extra_load", &self.allowance.ratio())
            .field("delay", &self.delay())
            .finish_non_exhaustive()
    }
}
