//! A token bucket that bounds retries to a share of successes, and a trickle besides.

use std::fmt;
use std::sync::{Arc, OnceLock, PoisonError};
use std::time::Duration;

use super::per_key::{Concern, Keyed};
use super::sync::atomic::{AtomicU64, Ordering::Relaxed};
use super::sync::{Mutex, MutexGuard};
use crate::clock::Moment;

/// One token, in the fixed point that they are counted in.
pub(super) const TOKEN: u64 = 1_000_000_000;

/// Bounds the retries of all the calls that share it.
///
/// It starts full. A retry takes one token and a successful call adds `ratio` of one, so in an
/// outage retries stop after `capacity` of them. It also gains a token every 10 s, so that a
/// client with few successes is never locked out. First attempts are never refused. A call that
/// finds the budget empty returns its last error. Clones share their tokens.
///
/// ```
/// use retry_runtime::{Budget, retry};
///
/// static RETRIES: Budget = Budget::new(10, 0.1);
///
/// #[retry(budget = RETRIES, backoff = "none")]
/// fn lookup() -> Option<u32> {
///     None
/// }
///
/// lookup();
/// assert_eq!(RETRIES.available(), 8);
/// ```
pub struct Budget {
    pub(crate) capacity: u32,
    deposit: u64,
    pub(crate) refill_every: Duration,
    /// Made at first need, since a budget that has never been drawn on is simply full.
    bucket: OnceLock<Arc<Bucket>>,
}

struct Bucket {
    /// What is missing from a full bucket.
    deficit: AtomicU64,
    /// When time last earned a token, or the bucket was last seen full. Tokens are taken only under
    /// this lock, after time's are added, so a deposit needs neither the lock nor the clock.
    refilled: Mutex<Moment>,
}

impl Budget {
    /// A full budget. A `ratio` that is negative or NaN acts as 0, so that only time refills it.
    #[must_use]
    pub const fn new(capacity: u32, ratio: f64) -> Self {
        Self {
            capacity,
            deposit: in_fixed_point(ratio),
            refill_every: Duration::from_secs(10),
            bucket: OnceLock::new(),
        }
    }

    /// `Budget::new(10, 0.1)`, which is what a bare `budget` in the attribute stands for.
    #[must_use]
    pub const fn standard() -> Self {
        Self::new(10, 0.1)
    }

    /// Sets how often time alone adds a token, which is every 10 s by default. With `Duration::MAX`
    /// only successes do.
    #[must_use]
    pub const fn refill_every(mut self, period: Duration) -> Self {
        self.refill_every = if period.is_zero() { Duration::from_nanos(1) } else { period };
        self
    }

    /// How many retries it could pay for now.
    #[must_use]
    pub fn available(&self) -> u32 {
        let deficit = self.bucket.get().map_or(0, |bucket| {
            let _refilled = bucket.refill(self.refill_every);
            bucket.deficit.load(Relaxed)
        });
        self.capacity.saturating_sub(deficit.div_ceil(TOKEN).try_into().unwrap_or(u32::MAX))
    }

    pub(crate) fn ratio(&self) -> f64 {
        to_tokens(self.deposit)
    }

    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        let settings = |budget: &Self| (budget.capacity, budget.deposit, budget.refill_every);
        settings(self) == settings(other)
    }

    /// Takes a token, if there is one.
    pub(super) fn withdraw(&self) -> bool {
        let (bucket, empty) = (self.bucket(), u64::from(self.capacity) * TOKEN);
        let _refilled = bucket.refill(self.refill_every);
        let take = |owed| Some(owed + TOKEN).filter(|owed| *owed <= empty);
        bucket.deficit.fetch_update(Relaxed, Relaxed, take).is_ok()
    }

    /// Adds `ratio` of a token.
    #[inline]
    pub(crate) fn deposit(&self) {
        // A full bucket is only read, so that healthy calls share its cache line.
        if let Some(bucket) = self.bucket.get().filter(|bucket| bucket.deficit.load(Relaxed) > 0) {
            bucket.repay(self.deposit);
        }
    }

    fn bucket(&self) -> &Arc<Bucket> {
        self.bucket.get_or_init(|| {
            Arc::new(Bucket { deficit: AtomicU64::new(0), refilled: Mutex::new(Moment::NEVER) })
        })
    }
}

/// Rounded up, so that three deposits of a third make a whole token.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "the cast saturates, which is the clamp"
)]
pub(super) const fn in_fixed_point(tokens: f64) -> u64 {
    (tokens * TOKEN as f64 + 0.999) as u64
}

#[expect(clippy::cast_precision_loss, reason = "exact for any ratio under a million")]
pub(super) fn to_tokens(fixed_point: u64) -> f64 {
    fixed_point as f64 / TOKEN as f64
}

impl Default for Budget {
    fn default() -> Self {
        Self::standard()
    }
}

impl Keyed for Budget {
    fn unused_twin(&self) -> Self {
        Self { bucket: OnceLock::new(), ..*self }
    }

    fn concern(&self) -> Concern {
        match self.available() {
            full if full == self.capacity => Concern::Healthy,
            0 => Concern::Refusing,
            _ => Concern::Strained,
        }
    }
}

impl Clone for Budget {
    fn clone(&self) -> Self {
        Self { bucket: Arc::clone(self.bucket()).into(), ..*self }
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Budget")
            .field("capacity", &self.capacity)
            .field("ratio", &self.ratio())
            .field("refill_every", &self.refill_every)
            .field("available", &self.available())
            .finish_non_exhaustive()
    }
}

impl Bucket {
    #[inline]
    fn repay(&self, amount: u64) {
        let _ =
            self.deficit.fetch_update(Relaxed, Relaxed, |owed| Some(owed.saturating_sub(amount)));
    }

    /// Adds the tokens that time has earned, and holds the lock.
    fn refill(&self, period: Duration) -> MutexGuard<'_, Moment> {
        let mut refilled = self.refilled.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Moment::now();
        let periods = now.since(*refilled).as_nanos() / period.as_nanos();
        let earned = u32::try_from(periods).unwrap_or(u32::MAX);
        if earned > 0 {
            self.repay(u64::from(earned) * TOKEN);
        }
        // A full bucket saves up no time. Nor may a test's clock, which ran ahead, stop the refills.
        let is_full = self.deficit.load(Relaxed) == 0;
        *refilled = if is_full { now } else { refilled.after(period * earned).min(now) };
        refilled
    }
}

/// The token that a call has reserved for its next attempt. It goes back if that never runs.
pub struct Token(Option<Arc<Bucket>>);

impl Token {
    /// Nothing reserved.
    pub const NONE: Self = Self(None);

    pub(crate) fn reserve(&mut self, budget: &Budget) -> bool {
        if self.0.is_none() && budget.withdraw() {
            self.0 = Some(Arc::clone(budget.bucket()));
        }
        self.0.is_some()
    }

    /// The attempt is about to run.
    #[inline]
    pub fn spend(&mut self) {
        self.0 = None;
    }
}

impl Drop for Token {
    #[inline]
    fn drop(&mut self) {
        if let Some(bucket) = &self.0 {
            bucket.repay(TOKEN);
        }
    }
}
