//! All that a successful call needs of a breaker, in one atomic word.

use super::Rule;

/// From the top: the epoch, two flags, and how many more successes would change anything.
///
/// A success counts that number down without the lock, and once it is zero writes nothing at all.
/// Epochs wrap, so a result would be mistaken for a current one if it were 2³² changes late.
#[derive(Clone, Copy)]
pub(super) struct Summary(pub u64);

impl Summary {
    const OPEN_TO_ALL: u32 = 1 << 31;
    /// Set while the lock's holder is changing the state, and always under the adaptive rule.
    pub const NEEDS_LOCK: u32 = 1 << 30;
    pub const MOST_SUCCESSES: u32 = Self::NEEDS_LOCK - 1;

    /// `successes_that_matter` is `None` if each must be reported under the lock.
    #[inline]
    pub fn new(epoch: u32, open_to_all: bool, successes_that_matter: Option<u32>) -> Self {
        let low = (u32::from(open_to_all) * Self::OPEN_TO_ALL)
            | successes_that_matter.unwrap_or(Self::NEEDS_LOCK);
        Self(u64::from(epoch) << 32 | u64::from(low))
    }

    /// The summary of a breaker that has no state yet. Only a run of failures can do without
    /// counting the successes before it.
    pub const fn of_unused(rule: &Rule) -> Self {
        let needs_lock =
            if matches!(rule, Rule::Consecutive { .. }) { 0 } else { Self::NEEDS_LOCK };
        Self((Self::OPEN_TO_ALL | needs_lock) as u64)
    }

    #[inline]
    pub fn epoch(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether any call may run, without asking under the lock.
    #[inline]
    pub fn admits_all(self) -> bool {
        self.low() & Self::OPEN_TO_ALL != 0
    }

    #[inline]
    pub fn needs_lock(self) -> bool {
        self.low() & Self::NEEDS_LOCK != 0
    }

    #[inline]
    pub fn successes_that_matter(self) -> u32 {
        self.low() & Self::MOST_SUCCESSES
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "it is the low half")]
    fn low(self) -> u32 {
        self.0 as u32
    }

    /// Whether a success may go unreported.
    #[inline]
    pub fn is_quiet(self) -> bool {
        !self.needs_lock() && self.successes_that_matter() == 0
    }
}
