//! A limit on attempts running at once.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::per_key::{Concern, Keyed};
use super::sync::atomic::{AtomicUsize, Ordering};

/// Limits how many attempts run at once, so that a slow dependency cannot take every thread.
///
/// An attempt that finds it full does not queue: it fails with
/// [`RetryError::BulkheadFull`](crate::RetryError::BulkheadFull), and is retried after the usual
/// wait. No place is held during a wait. Clones share their places.
///
/// ```
/// use retry_runtime::{Bulkhead, retry};
///
/// static REPORTS: Bulkhead = Bulkhead::new(8);
///
/// #[retry(bulkhead = REPORTS)]
/// fn render() -> std::io::Result<usize> {
///     Ok(REPORTS.in_use())
/// }
///
/// assert_eq!(render().unwrap(), 1);
/// ```
pub struct Bulkhead {
    pub(crate) limit: usize,
    in_use: OnceLock<Arc<AtomicUsize>>,
}

impl Bulkhead {
    /// A bulkhead with `limit` places. 0 acts as 1.
    #[must_use]
    pub const fn new(limit: usize) -> Self {
        Self { limit: if limit == 0 { 1 } else { limit }, in_use: OnceLock::new() }
    }

    /// How many attempts are running now.
    #[must_use]
    pub fn in_use(&self) -> usize {
        self.in_use.get().map_or(0, |count| count.load(Ordering::Acquire))
    }

    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        self.limit == other.limit
    }

    fn count(&self) -> &Arc<AtomicUsize> {
        self.in_use.get_or_init(Arc::default)
    }
}

impl Keyed for Bulkhead {
    fn unused_twin(&self) -> Self {
        Self::new(self.limit)
    }

    fn concern(&self) -> Concern {
        if self.in_use() == 0 { Concern::Healthy } else { Concern::InUse }
    }
}

impl Clone for Bulkhead {
    fn clone(&self) -> Self {
        Self { limit: self.limit, in_use: Arc::clone(self.count()).into() }
    }
}

impl fmt::Debug for Bulkhead {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Bulkhead")
            .field("limit", &self.limit)
            .field("in_use", &self.in_use())
            .finish()
    }
}

/// One attempt's place, freed on drop.
pub struct Place(Arc<AtomicUsize>);

impl Place {
    /// `None` if the bulkhead is full.
    #[inline(never)]
    pub fn take(bulkhead: &Bulkhead) -> Option<Self> {
        let count = bulkhead.count();
        let enter = |in_use| (in_use < bulkhead.limit).then(|| in_use + 1);
        count.fetch_update(Ordering::Acquire, Ordering::Relaxed, enter).ok()?;
        Some(Self(Arc::clone(count)))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Release);
    }
}
