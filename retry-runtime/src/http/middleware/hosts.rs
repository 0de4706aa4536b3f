//! The guards of the host that a request goes to.

use std::cell::LazyCell;
use std::string::String;
use std::sync::{Arc, Mutex};

use super::lock;
use crate::guards::per_key::Keyed;
use crate::guards::{Budget, Bulkhead, CircuitBreaker, Hedge, Pacer, PerKey};
use crate::shared_settings::Snapshot;

/// The guards of every host.
#[derive(Clone)]
pub(super) struct Hosts {
    pub breakers: PerHost<CircuitBreaker>,
    pub budgets: PerHost<Budget>,
    pub bulkheads: PerHost<Bulkhead>,
    pub pacers: PerHost<Pacer>,
    pub hedges: Option<PerKey<Hedge>>,
}

pub(super) struct HostGuards {
    pub breaker: Option<Arc<CircuitBreaker>>,
    pub budget: Option<Arc<Budget>>,
    pub bulkhead: Option<Arc<Bulkhead>>,
    pub pacer: Option<Arc<Pacer>>,
    pub hedge: Option<Arc<Hedge>>,
}

impl Hosts {
    pub fn new() -> Self {
        Self {
            breakers: PerHost::new(CircuitBreaker::has_settings_of),
            budgets: PerHost::new(Budget::has_settings_of),
            bulkheads: PerHost::new(Bulkhead::has_settings_of),
            // A pacer is never made afresh, which would leave its queue to drain beside the new one.
            pacers: PerHost::new(|_, _| true),
            hedges: None,
        }
    }

    /// `key` is called only if there is a guard to look up.
    pub fn guards(&self, retry: &Snapshot, key: impl FnOnce() -> String) -> HostGuards {
        let (patterns, key) = (&retry.settings, LazyCell::new(key));
        let key = || key.as_str();
        let pacer = self.pacers.get(patterns.pacer.as_ref(), key);
        if let (None, Some(pacer), Some(pattern)) = (&self.pacers.given, &pacer, &patterns.pacer) {
            pacer.follow_ceiling_of(pattern);
        }
        HostGuards {
            breaker: self.breakers.get(patterns.breaker.as_ref(), key),
            budget: self.budgets.get(patterns.budget.as_ref(), key),
            bulkhead: self.bulkheads.get(patterns.bulkhead.as_ref(), key),
            pacer,
            hedge: self.hedges.as_ref().map(|hedges| hedges.get(key())),
        }
    }
}

/// One kind of guard, for each host.
#[derive(Clone)]
pub(super) struct PerHost<Guard: Keyed> {
    pub given: Option<PerKey<Guard>>,
    /// Otherwise they are made after the `Retry`'s guard, which is kept with them, and made afresh
    /// when a reload changes its settings.
    made: Arc<Mutex<Option<Made<Guard>>>>,
    is_same: fn(&Guard, &Guard) -> bool,
}

type Made<Guard> = (Guard, PerKey<Guard>);

impl<Guard: Keyed> PerHost<Guard> {
    fn new(is_same: fn(&Guard, &Guard) -> bool) -> Self {
        Self { given: None, made: Arc::default(), is_same }
    }

    fn get<'a>(&self, pattern: Option<&Guard>, key: impl Fn() -> &'a str) -> Option<Arc<Guard>> {
        if let Some(guards) = &self.given {
            return Some(guards.get(key()));
        }
        let (pattern, mut made) = (pattern?, lock(&self.made));
        let outdated = made.take_if(|(known, _)| !(self.is_same)(known, pattern));
        let fresh = || (pattern.unused_twin(), pattern.unused_twin().into());
        let guards = made.get_or_insert_with(fresh).1.clone();
        // Dropping a breaker may call the user's recorder, so the lock goes first.
        drop((made, outdated));
        Some(guards.get(key()))
    }
}
