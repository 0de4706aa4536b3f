//! The nine built-in schedules, as pure functions of the wait's number.

use core::time::Duration;

/// How the wait between attempts grows.
///
/// For the n-th wait, counted from 0, `c = min(max_delay, base_delay * factor^n)`, and `U` is a
/// uniform draw. No wait exceeds `max_delay`. In the attribute and in a policy file, a schedule is
/// named in snake case: `"full_jitter"`.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Backoff {
    /// No wait. Async code still yields to the executor.
    None,
    /// `base_delay`.
    Fixed,
    /// `base_delay * (n + 1)`.
    Linear,
    /// `base_delay` times 1, 1, 2, 3, 5 and so on.
    Fibonacci,
    /// `c`.
    Exponential,
    /// `U(0.9 c, min(max_delay, 1.1 c))`.
    ExponentialJitter,
    /// `U(0, c)`.
    #[default]
    FullJitter,
    /// `U(c / 2, c)`.
    EqualJitter,
    /// `U(base_delay, min(max_delay, 3 * previous))`, with `previous` starting at `base_delay`.
    /// The lower bound is at most `0.9 max_delay`, so that there is always a range to draw from.
    DecorrelatedJitter,
}

/// The numbers that a schedule is computed from, with `base <= cap` and `factor >= 1`.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    base: Duration,
    cap: Duration,
    base_nanos: f64,
    cap_nanos: f64,
    factor: f64,
}

/// Takes one nanosecond past `Duration::MAX`. Stopping growth here keeps `0 * infinity` out.
const ENOUGH_GROWTH: f64 = 1e29;

impl Backoff {
    /// The `n`-th wait. `draw` gives a number in `0.0..1.0`, and only jittered schedules call it.
    pub(crate) fn wait(
        self,
        curve: &Curve,
        n: u32,
        previous: Duration,
        draw: impl FnOnce() -> f64,
    ) -> Duration {
        let (base, cap) = (curve.base_nanos, curve.cap_nanos);
        let ceiling = || at_most(cap, base * power(curve.factor, n));
        let is_jittered = matches!(
            self,
            Self::ExponentialJitter
                | Self::FullJitter
                | Self::EqualJitter
                | Self::DecorrelatedJitter
        );
        let share = if is_jittered { draw() } else { 0.0 };
        // The cap bounds the range before the draw. Capping the draw would put many clients on
        // exactly `max_delay`, and they would return together.
        let (low, high) = match self {
            Self::None => return Duration::ZERO,
            Self::Fixed => return curve.base,
            Self::Linear => return curve.base.saturating_mul(n.saturating_add(1)).min(curve.cap),
            Self::Fibonacci => return curve.capped(base * fibonacci(n)),
            Self::Exponential => return curve.capped(ceiling()),
            Self::ExponentialJitter => (0.9 * ceiling(), cap.min(1.1 * ceiling())),
            Self::FullJitter => (0.0, ceiling()),
            Self::EqualJitter => (ceiling() / 2.0, ceiling()),
            Self::DecorrelatedJitter => {
                (at_most(0.9 * cap, base), cap.min(3.0 * base.max(to_nanos(previous))))
            }
        };
        curve.capped(low + (high - low) * share)
    }
}

impl Curve {
    #[inline]
    pub fn new(base: Duration, cap: Duration, factor: f64) -> Self {
        let base = base.min(cap);
        Self { base, cap, base_nanos: to_nanos(base), cap_nanos: to_nanos(cap), factor }
    }

    #[inline]
    fn capped(&self, nanos: f64) -> Duration {
        if nanos >= self.cap_nanos { self.cap } else { from_nanos(nanos, self.cap) }
    }
}

#[inline]
#[expect(clippy::cast_precision_loss, reason = "exact below 104 days")]
pub(crate) fn to_nanos(duration: Duration) -> f64 {
    duration.as_secs() as f64 * 1e9 + f64::from(duration.subsec_nanos())
}

/// `nanos` must not be above `cap`. A large one is inexact, and could round to be.
#[inline]
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the range is checked")]
pub(crate) fn from_nanos(nanos: f64, cap: Duration) -> Duration {
    #[cold]
    fn inexact(nanos: f64, cap: Duration) -> Duration {
        Duration::try_from_secs_f64(nanos / 1e9).map_or(cap, |duration| duration.min(cap))
    }
    if nanos < 4e15 {
        Duration::from_nanos((nanos + 0.5) as i64 as u64)
    } else {
        inexact(nanos, cap)
    }
}

/// `f64::min` without its cost of checking for NaN, which cannot arise here.
#[inline]
fn at_most(cap: f64, value: f64) -> f64 {
    if value < cap { value } else { cap }
}

/// `f64::powi` needs `std`.
#[inline]
fn power(mut factor: f64, mut exponent: u32) -> f64 {
    let mut product = 1.0;
    while exponent > 0 {
        if exponent & 1 == 1 {
            product = ENOUGH_GROWTH.min(product * factor);
        }
        factor *= factor;
        exponent >>= 1;
    }
    product
}

fn fibonacci(n: u32) -> f64 {
    let (mut current, mut next) = (1.0, 1.0);
    for _ in 0..n {
        if current > ENOUGH_GROWTH {
            break;
        }
        (current, next) = (next, current + next);
    }
    current
}
