//! Slows all the callers that share a rate limit.
//!
//! | File | Holds |
//! |---|---|
//! | `attempt` | What a call says about itself |
//! | `rule`, `pause` | What is learnt from refusals: a rate, and when to send nothing |
//! | `recent` | The attempts before that, which give the first rate |
//! | `ceiling`, `quotas` | The limits that the user and the server have stated |
//! | `schedule` | When the next turn is due, by all of those |
//! | `queue`, `waiter` | Who gets it |
//! | `shared` | The lock around those |

mod attempt;
mod ceiling;
#[cfg(test)]
mod models;
mod pause;
mod queue;
mod quotas;
mod recent;
mod rule;
mod schedule;
mod shared;
mod waiter;

use std::sync::atomic::Ordering::Acquire;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, mem};

pub(crate) use attempt::{Refusal, Request, Sent};
use ceiling::Ceiling;
use recent::Recent;
use shared::Shared;
pub(crate) use waiter::{InFlight, Turn, Waiter};

use super::per_key::{Concern, Keyed};
use crate::clock::Moment;
use crate::name::Name;
use crate::quota::Announcement;

/// Learns a server's rate limit from its refusals, and keeps all the calls that share it under that.
///
/// It holds nothing back until errors are [throttled](crate::Verdict::is_throttled), as a 429 is,
/// too often to be strays. Then every attempt waits its turn, in order and evenly spaced. After two
/// calm minutes it lets go. Clones share their state. See [its rules](crate::manual::reference::guards#pacer).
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
    /// As it was built. The one in force is in the shared state, where a reload can change it.
    pub(crate) ceiling: Option<Ceiling>,
    name: Option<&'static str>,
    /// Used until there is a shared state, so that a pacer which is never throttled allocates nothing.
    recent: Recent,
    shared: OnceLock<Arc<Shared>>,
}

impl Pacer {
    /// A pacer that knows nothing of the limit, which is what a bare `pacer` in the attribute stands for.
    #[must_use]
    pub const fn new() -> Self {
        Self::with(None, None)
    }

    /// A pacer that also spaces attempts at least `period / calls` apart, times their `cost`, from
    /// the first on. It still slows down if it is throttled. 0 calls acts as 1, and a zero period as
    /// no ceiling.
    #[must_use]
    pub const fn at_most(calls: u32, period: Duration) -> Self {
        let ceiling = Ceiling { calls: if calls == 0 { 1 } else { calls }, period, burst: 1 };
        Self::with(if period.is_zero() { None } else { Some(ceiling) }, None)
    }

    const fn with(ceiling: Option<Ceiling>, name: Option<&'static str>) -> Self {
        Self { ceiling, name, recent: Recent::new(), shared: OnceLock::new() }
    }

    /// Lets `calls` go at once under [`at_most`](Self::at_most), after a quiet time in which they
    /// could have gone one by one. It is 1 by default, and 0 acts as 1. The result shares no state
    /// with earlier clones.
    #[must_use]
    pub const fn burst(mut self, calls: u32) -> Self {
        if let Some(ceiling) = &mut self.ceiling {
            ceiling.burst = if calls == 0 { 1 } else { calls };
        }
        // A `const fn` cannot drop it.
        mem::forget(mem::replace(&mut self.shared, OnceLock::new()));
        self
    }

    /// Sets the label in its events and metrics. By default that is the name of the first call that
    /// it reports on.
    #[must_use]
    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    /// The attempts a second that it allows now, each counted by its `cost`, pauses and announced
    /// quotas aside. `None` if it sets no rate.
    #[must_use]
    pub fn rate(&self) -> Option<f64> {
        self.active()?.lock().schedule.rate()
    }

    /// How many calls are waiting for a turn.
    #[must_use]
    pub fn waiting(&self) -> usize {
        self.shared.get().map_or(0, |shared| shared.lock().queue.len())
    }

    /// Says that the server will take `remaining` more before `reset` has passed. No more than that
    /// is sent, counting each attempt by its `cost`, and those that are still in flight too.
    ///
    /// Call it from the attempt that got the figures. Refusals still slow the calls, in case they are wrong.
    pub fn announce(&self, remaining: u64, reset: Duration) {
        let of_cost = Announcement { counts_cost: true, ..Announcement::default() };
        self.hear(&[Announcement { remaining, reset: Some(reset), ..of_cost }]);
    }

    /// [Announces](Self::announce) each quota in a response's headers that has a reset. An attempt
    /// takes its `cost` from a quota of tokens, output tokens aside, and 1 from any other.
    /// `HttpRetry` and downloads call this themselves.
    #[cfg(feature = "http")]
    pub fn read_quota(&self, headers: &http::HeaderMap) {
        self.hear(&crate::classify::hints::quota::read(headers).collect::<std::vec::Vec<_>>());
    }

    fn hear(&self, quotas: &[Announcement<'_>]) {
        if quotas.iter().any(|quota| quota.reset.is_some()) {
            let now = Moment::now();
            self.shared().change(now, |state| state.schedule.announce(quotas, now));
        }
    }

    #[cfg(any(feature = "test-util", feature = "tracing"))]
    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        self.ceiling == other.ceiling
    }

    /// Puts the ceiling of `other` in force, for the calls that are waiting too.
    pub(crate) fn follow_ceiling_of(&self, other: &Self) {
        if other.ceiling.is_some() || self.active().is_some() {
            let now = Moment::now();
            self.shared().change(now, |state| state.schedule.set_ceiling(other.ceiling, now));
        }
    }

    /// Takes over the queue, the pause and the learnt rate of the pacer that it replaces.
    pub(crate) fn take_over(&mut self, old: &Self) {
        self.shared = Arc::clone(old.shared()).into();
    }

    /// Whether attempts must ask for a turn.
    pub(crate) fn is_active(&self) -> bool {
        self.active().is_some()
    }

    /// Whether attempts are being spaced or held back.
    pub(crate) fn is_pacing(&self) -> bool {
        self.is_active() && (self.rate().is_some() || self.concern() != Concern::Healthy)
    }

    /// Notes an attempt that goes while the pacer is not active.
    pub(crate) fn count_unpaced(&self, cost: u32, now: Moment) {
        self.shared.get().map_or(&self.recent, |shared| &shared.recent).count(cost, now);
    }

    /// Takes a turn, if that needs no wait.
    pub(crate) fn try_turn(&self, caller: Name, request: Request, now: Moment) -> Option<InFlight> {
        let sent = self.shared().try_turn(self.label(caller), request, now)?;
        Some(InFlight { sent, shared: Arc::clone(self.shared()) })
    }

    /// A place at the back of the queue, from its first poll.
    pub(crate) fn join(&self, caller: Name, request: Request) -> Waiter {
        Waiter::new(Arc::clone(self.shared()), self.label(caller), request)
    }

    /// The server took the attempt, whatever it made of it.
    pub(crate) fn accepted(&self, sent: Sent) {
        if let Some(shared) = self.active() {
            let now = Moment::now();
            shared.change(now, |state| state.schedule.accepted(sent, now));
        }
    }

    pub(crate) fn ran_out_of_time(&self, sent: Sent, now: Moment) {
        self.shared().lock().schedule.time_reply(sent, now, true);
    }

    pub(crate) fn refused(&self, caller: Name, refusal: Refusal) {
        self.shared().refused(self.label(caller), refusal);
    }

    fn label(&self, caller: Name) -> Name {
        self.name.map_or(caller, Name::Given)
    }

    fn active(&self) -> Option<&Arc<Shared>> {
        let shared = if self.ceiling.is_some() { Some(self.shared()) } else { self.shared.get() };
        shared.filter(|shared| shared.is_active.load(Acquire))
    }

    fn shared(&self) -> &Arc<Shared> {
        self.shared.get_or_init(|| Arc::new(Shared::new(self.ceiling, self.recent.clone())))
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
        let Some(shared) = self.shared.get() else { return Concern::Healthy };
        match (Moment::now(), shared.lock()) {
            (_, state) if state.queue.len() > 0 => Concern::InUse,
            (now, state) if state.schedule.earliest(1, 0, now) > now => Concern::Refusing,
            (_, state) if state.schedule.is_throttled() => Concern::Strained,
            _ => Concern::Healthy,
        }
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
