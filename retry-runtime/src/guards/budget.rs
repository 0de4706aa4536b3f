//! A token bucket that bounds retries to a share of successes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One token, in the fixed point that they are counted in.
const TOKEN: u64 = 1_000_000_000;

/// Bounds the retries of all the calls that share it.
///
/// It starts full. A retry takes one token and a successful call adds `ratio` of one, so in an
/// outage retries stop after `capacity` of them. First attempts are never refused. A call that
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
    capacity: u32,
    deposit: u64,
    /// What is missing from a full bucket. Counting this way, a budget that has never been drawn
    /// on needs no state.
    deficit: OnceLock<Arc<AtomicU64>>,
}

impl Budget {
    /// A full budget. A `ratio` that is negative or NaN acts as 0, so that nothing refills it.
    #[must_use]
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_precision_loss,
        clippy::cast_sign_loss,
        reason = "the cast saturates, which is the clamp"
    )]
    pub const fn new(capacity: u32, ratio: f64) -> Self {
        // Rounded up, so that three deposits of a third make a whole token.
        let deposit = (ratio * TOKEN as f64 + 0.999) as u64;
        Self { capacity, deposit, deficit: OnceLock::new() }
    }

    /// `Budget::new(10, 0.1)`, which is what a bare `budget` in the attribute stands for.
    #[must_use]
    pub const fn standard() -> Self {
        Self::new(10, 0.1)
    }

    /// How many retries it could pay for now.
    #[must_use]
    pub fn available(&self) -> u32 {
        let deficit = self.deficit.get().map_or(0, |deficit| deficit.load(Relaxed));
        self.capacity.saturating_sub(deficit.div_ceil(TOKEN).try_into().unwrap_or(u32::MAX))
    }

    fn deficit(&self) -> &Arc<AtomicU64> {
        self.deficit.get_or_init(Arc::default)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::standard()
    }
}

impl Clone for Budget {
    fn clone(&self) -> Self {
        Self { deficit: Arc::clone(self.deficit()).into(), ..*self }
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[expect(clippy::cast_precision_loss, reason = "for display")]
        let ratio = self.deposit as f64 / TOKEN as f64;
        formatter
            .debug_struct("Budget")
            .field("capacity", &self.capacity)
            .field("ratio", &ratio)
            .field("available", &self.available())
            .finish_non_exhaustive()
    }
}

#[inline]
fn repay(deficit: &AtomicU64, amount: u64) {
    let _ = deficit.fetch_update(Relaxed, Relaxed, |owed| Some(owed.saturating_sub(amount)));
}

/// The token that a call has reserved for its next attempt. It goes back if that never runs.
pub struct Token(Option<Arc<AtomicU64>>);

impl Token {
    /// Nothing reserved.
    pub const NONE: Self = Self(None);

    pub(crate) fn reserve(&mut self, budget: &Budget) -> bool {
        let (deficit, empty) = (budget.deficit(), u64::from(budget.capacity) * TOKEN);
        let take = |owed| Some(owed + TOKEN).filter(|owed| *owed <= empty);
        if self.0.is_none() && deficit.fetch_update(Relaxed, Relaxed, take).is_ok() {
            self.0 = Some(Arc::clone(deficit));
        }
        self.0.is_some()
    }

    /// The attempt is about to run.
    #[inline]
    pub fn spend(&mut self) {
        self.0 = None;
    }

    /// Makes the deposit that a success earns.
    #[inline]
    pub fn call_succeeded(budget: &Budget) {
        // A full bucket is only read, so that healthy calls share its cache line.
        if let Some(deficit) = budget.deficit.get().filter(|deficit| deficit.load(Relaxed) > 0) {
            repay(deficit, budget.deposit);
        }
    }
}

impl Drop for Token {
    #[inline]
    fn drop(&mut self) {
        if let Some(deficit) = &self.0 {
            repay(deficit, TOKEN);
        }
    }
}
