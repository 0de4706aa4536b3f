//! [`Retry`]: one value for the settings of a dependency.

#[cfg(feature = "tracing")]
mod changes;
mod stop;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::Duration;
use std::{fmt, mem};

pub(crate) use stop::{StopListener, StopSignal};

use crate::backoff::Policy;
use crate::guards::{Budget, Bulkhead, CircuitBreaker, Pacer};

/// The settings for one dependency: a policy, timeouts and guards. Give it to a function or to
/// `retrying!` as `with = ..`, or to `HttpRetry::new`.
///
/// Clones share everything: the guards' state, [`reload`](Self::reload) and [`stop`](Self::stop).
/// Options beside `with` override it. Filters, hooks and `hedge` stay with the function.
///
/// ```
/// use retry_runtime::{CircuitBreaker, Policy, Retry, TransientError, retry};
/// use std::{io, time::Duration};
///
/// static SEARCH: Retry = Retry::new(Policy::new().max_attempts(5))
///     .name("search")
///     .attempt_timeout(Duration::from_secs(2))
///     .breaker(CircuitBreaker::consecutive(5, Duration::from_secs(30)));
///
/// #[retry(with = SEARCH, on = TransientError)]
/// async fn search(query: &str) -> io::Result<Vec<String>> {
///     # Ok(vec![query.into()]) /*
///     ..
///     # */
/// }
/// ```
///
/// A setter called on a clone makes a new value, which shares the other guards and `stop`. It takes
/// the other settings as they stand at its first use, and from then on is reloaded separately. The
/// setters are `const` and cannot free what they replace, so call them at start-up, and not for
/// each request.
#[must_use]
pub struct Retry {
    /// What the setters have set. They are `const`, so `current` is made from this at first use.
    edits: SharedSettings,
    /// What `current` was before those setters, if it had been made.
    before_edits: OnceLock<Current>,
    current: OnceLock<Current>,
    /// Whether `current` has been made, which a `const fn` cannot ask of the cell itself.
    is_in_use: AtomicBool,
    stop: OnceLock<Arc<StopSignal>>,
}

type Current = Arc<RwLock<Arc<Snapshot>>>;

#[derive(Clone, Debug)]
pub(crate) struct SharedSettings {
    pub policy: Policy,
    pub name: Option<&'static str>,
    pub is_quiet: bool,
    pub attempt_timeout: Option<Duration>,
    pub total_timeout: Option<Duration>,
    pub breaker: Option<CircuitBreaker>,
    pub budget: Option<Budget>,
    pub bulkhead: Option<Bulkhead>,
    pub pacer: Option<Pacer>,
}

/// The settings as they are between two reloads. A call keeps the ones that it began with.
pub struct Snapshot {
    pub(crate) settings: SharedSettings,
    pub(crate) stop: Arc<StopSignal>,
}

/// Sets a field in a `const fn`, which cannot drop the value that it replaces.
const fn overwrite<T>(field: &mut T, value: T) {
    mem::forget(mem::replace(field, value));
}

impl SharedSettings {
    const fn new(policy: Policy) -> Self {
        Self {
            policy,
            name: None,
            is_quiet: false,
            attempt_timeout: None,
            total_timeout: None,
            breaker: None,
            budget: None,
            bulkhead: None,
            pacer: None,
        }
    }

    /// No setter changes the policy, or removes a setting.
    fn edited(self, edits: Self) -> Self {
        Self {
            policy: self.policy,
            name: edits.name.or(self.name),
            is_quiet: edits.is_quiet || self.is_quiet,
            attempt_timeout: edits.attempt_timeout.or(self.attempt_timeout),
            total_timeout: edits.total_timeout.or(self.total_timeout),
            breaker: edits.breaker.or(self.breaker),
            budget: edits.budget.or(self.budget),
            bulkhead: edits.bulkhead.or(self.bulkhead),
            pacer: edits.pacer.or(self.pacer),
        }
    }
}

impl Retry {
    /// Retries by `policy`, with no timeout and no guard.
    pub const fn new(policy: Policy) -> Self {
        Self {
            edits: SharedSettings::new(policy),
            before_edits: OnceLock::new(),
            current: OnceLock::new(),
            is_in_use: AtomicBool::new(false),
            stop: OnceLock::new(),
        }
    }

    /// The settings for a setter to change, which this value then no longer shares with its clones.
    pub(crate) const fn edit(&mut self) -> &mut SharedSettings {
        if mem::replace(&mut self.is_in_use, AtomicBool::new(false)).into_inner() {
            overwrite(&mut self.before_edits, mem::replace(&mut self.current, OnceLock::new()));
            overwrite(&mut self.edits, SharedSettings::new(Policy::new()));
        }
        &mut self.edits
    }

    /// Sets the label in events and metrics, in place of each function's path.
    pub const fn name(mut self, name: &'static str) -> Self {
        self.edit().name = Some(name);
        self
    }

    /// Drops the calls' events to DEBUG, for a library that reports failures in its own way.
    pub const fn quiet(mut self) -> Self {
        self.edit().is_quiet = true;
        self
    }

    /// Cancels an async attempt that runs this long. A sync one cannot be cancelled, and can read the
    /// limit from [`Attempt::time_left`](crate::Attempt::time_left).
    pub const fn attempt_timeout(mut self, limit: Duration) -> Self {
        self.edit().attempt_timeout = Some(limit);
        self
    }

    /// Cancels an async call that runs this long. In a sync function it acts as `max_elapsed`.
    pub const fn total_timeout(mut self, limit: Duration) -> Self {
        self.edit().total_timeout = Some(limit);
        self
    }

    /// Refuses calls while the dependency is failing.
    pub const fn breaker(mut self, breaker: CircuitBreaker) -> Self {
        overwrite(&mut self.edit().breaker, Some(breaker));
        self
    }

    /// Limits retries to a share of successes.
    pub const fn budget(mut self, budget: Budget) -> Self {
        overwrite(&mut self.edit().budget, Some(budget));
        self
    }

    /// Limits the attempts that run at once.
    pub const fn bulkhead(mut self, bulkhead: Bulkhead) -> Self {
        overwrite(&mut self.edit().bulkhead, Some(bulkhead));
        self
    }

    /// Slows all the calls down to the dependency's rate limit.
    pub const fn pacer(mut self, pacer: Pacer) -> Self {
        overwrite(&mut self.edit().pacer, Some(pacer));
        self
    }

    /// Gives later calls the settings of `new`, through this value and all its clones. Calls that
    /// have begun keep the old ones.
    ///
    /// A guard whose settings are the same keeps its state. A pacer always does, and its new ceiling
    /// applies to the calls that are waiting too. The name and `quiet`, which no file holds, stay
    /// unless `new` sets them. A value that was stopped stays stopped. An event at INFO
    /// names the settings that changed.
    pub fn reload(&self, new: impl Into<Self>) {
        let mut new = new.into().snapshot().settings.clone();
        let mut current = self.current().write().unwrap_or_else(PoisonError::into_inner);
        let old = &current.settings;
        new.name = new.name.or(old.name);
        new.is_quiet |= old.is_quiet;
        keep_state(&mut new.breaker, old.breaker.as_ref(), CircuitBreaker::has_settings_of);
        keep_state(&mut new.budget, old.budget.as_ref(), Budget::has_settings_of);
        keep_state(&mut new.bulkhead, old.bulkhead.as_ref(), Bulkhead::has_settings_of);
        if let Some((new, old)) = new.pacer.as_mut().zip(old.pacer.as_ref()) {
            new.take_over(old);
        }
        let new = Arc::new(Snapshot { settings: new, stop: Arc::clone(self.signal()) });
        let replaced = mem::replace(&mut *current, Arc::clone(&new));
        // The event, waking a waiter and dropping a breaker may call the user's code, so the lock goes first.
        drop(current);
        if let Some(pacer) = &self.snapshot().settings.pacer {
            pacer.follow_ceiling_of(pacer);
        }
        #[cfg(feature = "tracing")]
        changes::log(&replaced.settings, &new.settings);
        drop(replaced);
    }

    /// For shutdown: waits end at once, and no retry begins. It cannot be undone.
    ///
    /// A call that was waiting gives [`RetryError::Stopped`](crate::RetryError::Stopped). An attempt
    /// that is running finishes, and a new call still makes its first, unless it must wait for a pacer.
    pub fn stop(&self) {
        self.signal().set();
    }

    /// Whether [`stop`](Self::stop) has been called.
    #[must_use]
    pub fn is_stopped(&self) -> bool {
        self.stop.get().is_some_and(|signal| signal.is_set())
    }

    /// The policy that a call would have now.
    pub fn get_policy(&self) -> Policy {
        self.snapshot().settings.policy
    }

    /// The breaker that a call would have now, to read its state or reset it.
    #[must_use]
    pub fn get_breaker(&self) -> Option<CircuitBreaker> {
        self.snapshot().settings.breaker.clone()
    }

    /// The pacer that a call would have now, to read its rate or its queue.
    #[must_use]
    pub fn get_pacer(&self) -> Option<Pacer> {
        self.snapshot().settings.pacer.clone()
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        read(self.current())
    }

    fn current(&self) -> &Current {
        self.current.get_or_init(|| {
            self.is_in_use.store(true, Ordering::Relaxed);
            let settings = match self.before_edits.get() {
                Some(before) => read(before).settings.clone().edited(self.edits.clone()),
                None => self.edits.clone(),
            };
            Arc::new(Arc::new(Snapshot { settings, stop: Arc::clone(self.signal()) }).into())
        })
    }

    fn signal(&self) -> &Arc<StopSignal> {
        self.stop.get_or_init(Arc::default)
    }
}

fn read(current: &Current) -> Arc<Snapshot> {
    Arc::clone(&current.read().unwrap_or_else(PoisonError::into_inner))
}

fn keep_state<Guard: Clone>(
    new: &mut Option<Guard>,
    old: Option<&Guard>,
    is_same: fn(&Guard, &Guard) -> bool,
) {
    if let Some((new, old)) = new.as_mut().zip(old).filter(|(new, old)| is_same(new, old)) {
        new.clone_from(old);
    }
}

impl Snapshot {
    #[inline]
    pub fn policy(&self) -> Policy {
        self.settings.policy
    }
}

impl From<Policy> for Retry {
    fn from(policy: Policy) -> Self {
        Self::new(policy)
    }
}

/// A clone, so it shares everything with the original.
impl From<&Retry> for Retry {
    fn from(retry: &Retry) -> Self {
        retry.clone()
    }
}

impl Default for Retry {
    fn default() -> Self {
        Self::new(Policy::new())
    }
}

impl Clone for Retry {
    fn clone(&self) -> Self {
        Self {
            current: Arc::clone(self.current()).into(),
            is_in_use: true.into(),
            stop: Arc::clone(self.signal()).into(),
            ..Self::default()
        }
    }
}

impl fmt::Debug for Retry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Retry")
            .field("settings", &self.snapshot().settings)
            .field("is_stopped", &self.is_stopped())
            .finish()
    }
}
