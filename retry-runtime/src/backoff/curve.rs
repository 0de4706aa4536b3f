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

/// Takes one nanosecond past `Duration::MAX`. Stopping growth here keeps `0 * infinity` out.
const ENOUGH_GROWTH: f64 = 1e29;

impl Backoff {
    /// The `n`-th wait, for a `factor` of at least 1. `draw` gives a number in `0.0..1.0`, and only
    /// jittered schedules call it.
    pub(crate) fn wait(
        self,
        (base_delay, max_delay, factor): (Duration, Duration, f64),
        n: u32,
        previous: Duration,
        draw: impl FnOnce() -> f64,
    ) -> Duration {
        let base_delay = base_delay.min(max_delay);
        let (base, cap) = (to_nanos(base_delay), to_nanos(max_delay));
        let capped =
            |nanos| if nanos >= cap { max_delay } else { from_nanos(nanos).min(max_delay) };
        let ceiling = cap.min(base * power(factor, n));
        // The cap bounds the range before the draw. Capping the draw would put many clients on
        // exactly `max_delay`, and they would return together.
        let (low, high) = match self {
            Self::None => return Duration::ZERO,
            Self::Fixed => return base_delay,
            Self::Linear => return base_delay.saturating_mul(n.saturating_add(1)).min(max_delay),
            Self::Fibonacci => return capped(base * fibonacci(n)),
            Self::Exponential => return capped(ceiling),
            Self::ExponentialJitter => (0.9 * ceiling, cap.min(1.1 * ceiling)),
            Self::FullJitter => (0.0, ceiling),
            Self::EqualJitter => (ceiling / 2.0, ceiling),
            Self::DecorrelatedJitter => {
                (base.min(0.9 * cap), cap.min(3.0 * base.max(to_nanos(previous))))
            }
        };
        capped(low + (high - low) * draw())
    }
}

#[expect(clippy::cast_precision_loss, reason = "exact below 104 days")]
fn to_nanos(duration: Duration) -> f64 {
    duration.as_secs() as f64 * 1e9 + f64::from(duration.subsec_nanos())
}

/// A large one is inexact, and could round to be above the cap.
fn from_nanos(nanos: f64) -> Duration {
    Duration::try_from_secs_f64(nanos / 1e9).unwrap_or(Duration::MAX)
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
