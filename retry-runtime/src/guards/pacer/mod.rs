//! Slows all the callers that share a rate limit, once the server has throttled one of them.
//!
//! | File | Holds |
//! |---|---|
//! | `recent`, `round` | The attempts before the first throttle, and those since the last |
//! | `burst`, `span` | The estimate of the limit that each of those gives |
//! | `shut`, `floor` | Refusals that last, and refusals that no cut stops |
//! | `climb`, `server` | The rate that follows from an estimate, and from what a throttle costs |
//! | `rule` | How a throttle moves all of those on |
//! | `schedule` | When the next turn is due |
//! | `queue`, `waiter` | Who gets it |
//! | `shared` | The lock around those |

mod burst;
mod climb;
mod floor;
#[cfg(test)]
mod models;
mod queue;
mod recent;
mod round;
mod rule;
mod schedule;
mod server;
mod shared;
mod shut;
mod span;
mod waiter;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use recent::Recent;
pub(crate) use round::Sent;
pub(crate) use schedule::Answer;
use shared::Shared;
pub(crate) use waiter::{Turn, Waiter};

use super::per_key::{Concern, Keyed};
use crate::clock::Moment;
use crate::name::Name;

/// Learns a server's rate limit from its refusals, and keeps all the calls that share it under that.
///
/// It holds nothing back until an error is [throttled](crate::Verdict::is_throttled), as a 429 is.
/// Then every attempt waits its turn: in order, evenly spaced, and not before the server's hint.
/// After two minutes with no throttle, and with nobody waiting, it lets go. Clones share their state.
///
/// ```
/// use retry_runtime::{Pacer, TransientError, retry};
///
/// static API: Pacer = Pacer::new();
///
/// #[retry(max_attempts = 5, on = TransientError, pacer = API)]
/// fn translate(text: &str) -> std::io::Result<String> {
///     # Ok(text.into()) /*
///     ..
///     # */
/// }
///
/// translate("hello").unwrap();
/// assert_eq!(API.rate(), None);
/// ```
pub struct Pacer {
    pub(crate) ceiling: Option<Ceiling>,
    name: Option<&'static str>,
    /// Used until there is a shared state, so that a pacer which is never throttled allocates nothing.
    recent: Recent,
    shared: OnceLock<Arc<Shared>>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Ceiling {
    pub calls: u32,
    pub period: Duration,
}

impl Ceiling {
    /// Rounded up, so that `calls` of them fill the period.
    fn spacing(self) -> Duration {
        self.period.saturating_add(Duration::from_nanos(u64::from(self.calls - 1))) / self.calls
    }
}

impl Pacer {
    /// A pacer that knows nothing of the limit, which is what a bare `pacer` in the attribute stands for.
    #[must_use]
    pub const fn new() -> Self {
        Self::with(None, None)
    }

    /// A pacer that also spaces attempts at least `period / calls` apart, from the first on. It
    /// still slows down if it is throttled. 0 calls acts as 1, and a zero period as no ceiling.
    #[must_use]
    pub const fn at_most(calls: u32, period: Duration) -> Self {
        let ceiling = Ceiling { calls: if calls == 0 { 1 } else { calls }, period };
        Self::with(if period.is_zero() { None } else { Some(ceiling) }, None)
    }

    const fn with(ceiling: Option<Ceiling>, name: Option<&'static str>) -> Self {
        Self { ceiling, name, recent: Recent::new(), shared: OnceLock::new() }
    }

    /// Sets the label in its events and metrics. By default that is the name of the first call that
    /// it reports on.
    #[must_use]
    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    /// The attempts a second that it allows now, pauses aside. `None` if it sets no rate.
    #[must_use]
    pub fn rate(&self) -> Option<f64> {
        self.state()?.rate()
    }

    /// How many calls are waiting for a turn.
    #[must_use]
    pub fn waiting(&self) -> usize {
        self.shared.get().map_or(0, |shared| shared.waiting())
    }

    /// Says that the server will take `remaining` more before `reset` has passed.
    pub fn announce(&self, remaining: u64, reset: Duration) {
        if remaining == 0 {
            let (now, hint) = (Moment::now(), Some(reset));
            let answer = Answer { is_throttled: false, hint, failures: 0, is_quiet: true };
            self.refused(Name::Given("pacer"), Sent::unpaced(now), now, answer);
        }
    }

    /// [Announces](Self::announce) each quota that a response's headers give.
    #[cfg(feature = "http")]
    pub fn read_quota(&self, headers: &http::HeaderMap) {
        for quota in crate::classify::hints::quota::read(headers) {
            quota.reset.into_iter().for_each(|reset| self.announce(quota.remaining, reset));
        }
    }

    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        self.ceiling == other.ceiling
    }

    /// Whether attempts take turns.
    pub(crate) fn is_pacing(&self) -> bool {
        self.state().is_some_and(|shared| shared.is_pacing())
    }

    /// Takes a turn, if that needs no wait.
    pub(crate) fn try_turn(&self, caller: Name, now: Moment) -> Option<Sent> {
        match self.state() {
            Some(shared) => shared.try_turn(self.label(caller), now),
            None => Some(self.recent.send(now)),
        }
    }

    /// A place at the back of the queue, from its first poll. The call that holds it will not wait
    /// out a hint of over `longest_hint`.
    pub(crate) fn join(&self, caller: Name, longest_hint: Duration) -> Waiter {
        Waiter::new(Arc::clone(self.shared()), self.label(caller), longest_hint)
    }

    /// The server took the attempt, whatever it made of it.
    pub(crate) fn accepted(&self, sent: Sent) {
        if let Some(shared) = self.shared.get().filter(|shared| shared.is_pacing()) {
            shared.accepted(sent);
        }
    }

    pub(crate) fn refused(&self, caller: Name, sent: Sent, now: Moment, answer: Answer) {
        self.shared().refused(self.label(caller), sent, now, answer);
    }

    fn label(&self, caller: Name) -> Name {
        self.name.map_or(caller, Name::Given)
    }

    /// `None` while there is nothing to remember.
    fn state(&self) -> Option<&Arc<Shared>> {
        if self.ceiling.is_some() { Some(self.shared()) } else { self.shared.get() }
    }

    fn shared(&self) -> &Arc<Shared> {
        self.shared.get_or_init(|| {
            let spacing = self.ceiling.map_or(Duration::ZERO, Ceiling::spacing);
            Arc::new(Shared::new(spacing, self.recent.clone()))
        })
    }
}

impl Default for Pacer {
    fn default() -> Self {
        Self::new()
    }
}

impl Keyed for Pacer {
    fn unused_twin(&self) -> Self {
        Self::with(self.ceiling, self.name)
    }

    fn concern(&self) -> Concern {
        self.shared.get().map_or(Concern::Healthy, |shared| shared.concern(Moment::now()))
    }
}

impl Clone for Pacer {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(self.shared()).into(), ..self.unused_twin() }
    }
}

impl fmt::Debug for Pacer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Pacer")
            .field("ceiling", &self.ceiling)
            .field("rate", &self.rate())
            .field("waiting", &self.waiting())
            .finish_non_exhaustive()
    }
}
