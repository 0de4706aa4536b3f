//! Points in time whose arithmetic cannot panic.

use core::time::Duration;

/// Nanoseconds from the process's first look at the clock, saturating at 292 years.
///
/// It is signed because a paused tokio clock can lag behind that first look.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Moment(i64);

#[cfg(feature = "std")]
static ORIGIN: std::sync::OnceLock<super::Instant> = std::sync::OnceLock::new();

impl Moment {
    pub(crate) const NEVER: Self = Self(i64::MAX);
    pub(crate) const ORIGIN: Self = Self(0);
    /// Before every other.
    pub(crate) const LONG_AGO: Self = Self(i64::MIN);

    #[cfg(feature = "std")]
    #[inline(never)]
    pub(crate) fn now() -> Self {
        #[cfg(feature = "test-util")]
        if let Some(simulation) = super::simulation::Simulation::current() {
            return simulation.timeline().now;
        }
        Self::outside_simulation()
    }

    /// The time by tokio's clock, or outside a runtime by the system's.
    #[cfg(feature = "std")]
    #[inline]
    pub(crate) fn outside_simulation() -> Self {
        Self::at(super::system::now())
    }

    #[cfg(feature = "std")]
    #[inline]
    pub(crate) fn at(instant: super::Instant) -> Self {
        let origin = *ORIGIN.get_or_init(|| instant);
        Self(match instant.checked_duration_since(origin) {
            Some(later) => saturating_nanos(later),
            None => -saturating_nanos(origin - instant),
        })
    }

    /// `None` if the system cannot count that far.
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    #[inline]
    pub(crate) fn to_instant(self) -> Option<super::Instant> {
        let (origin, distance) = (ORIGIN.get()?, Duration::from_nanos(self.0.unsigned_abs()));
        if self.0 < 0 { origin.checked_sub(distance) } else { origin.checked_add(distance) }
    }

    /// There is no clock, and no option that needs one is accepted.
    #[cfg(not(feature = "std"))]
    pub(crate) fn now() -> Self {
        Self(0)
    }

    #[inline]
    pub(crate) fn after(self, duration: Duration) -> Self {
        self.after_nanos(duration.as_nanos().try_into().unwrap_or(u64::MAX))
    }

    #[inline]
    pub(crate) fn after_nanos(self, nanos: u64) -> Self {
        i64::try_from(nanos).map_or(Self::NEVER, |nanos| Self(self.0.saturating_add(nanos)))
    }

    #[cfg(feature = "std")]
    pub(crate) fn before(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(saturating_nanos(duration)))
    }

    /// A clock that wraps around every 49 days, to fit beside a count in one atomic word.
    #[cfg(feature = "std")]
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is to wrap")]
    pub(crate) fn wrapping_millis(self) -> u32 {
        self.0.div_euclid(1_000_000) as u32
    }

    /// Zero if `earlier` is not earlier.
    #[inline]
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }

    /// The time until this moment. `NEVER` gives `None`, and reads no clock.
    #[inline]
    pub(crate) fn time_left(self) -> Option<Duration> {
        (self != Self::NEVER).then(|| self.since(Self::now()))
    }

    pub(crate) fn has_passed(self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }
}

#[cfg(feature = "std")]
#[inline]
fn saturating_nanos(duration: Duration) -> i64 {
    i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX)
}
