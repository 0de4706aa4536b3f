//! The guards of the host that a request goes to.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Deref;
use std::string::String;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Config, HttpRetry};
use crate::clock::Moment;
use crate::drive::Settings;
use crate::engine::{Deadlines, Terms};
use crate::guards::{Admission, Budget, CircuitBreaker, PerKey};
use crate::site::{Name, Site};

/// What tells one host's guards from another's: `host:port`, with no user name.
pub(super) fn key(scheme: &str, authority: &str) -> String {
    let user_ends = authority.bytes().rposition(|byte| byte == b'@');
    let address = &authority[user_ends.map_or(0, |at| at + 1)..];
    let has_port = address.bytes().rfind(|byte| !byte.is_ascii_digit()) == Some(b':');
    let usual_port = match scheme {
        "http" if !has_port => ":80",
        "https" if !has_port => ":443",
        _ => "",
    };
    let mut key = [address, usual_port].concat();
    key.make_ascii_lowercase();
    key
}

#[derive(Clone, Debug)]
pub(super) enum Budgets {
    None,
    /// Nothing else draws on these, so it is known when all are full and a success need not look.
    Standard(PerKey<Budget>, Arc<Debt>),
    Given(PerKey<Budget>),
}

impl Budgets {
    pub fn standard() -> Self {
        let debt = Debt { is_owed: false.into(), repaid_by: Moment::LONG_AGO.into() };
        Self::Standard(PerKey::new(Budget::standard), Arc::new(debt))
    }

    /// Whether a success may have a budget to pay into.
    #[inline]
    pub fn may_be_drawn_on(&self) -> bool {
        matches!(self, Self::Standard(_, debt) if debt.is_owed.load(Relaxed) && debt.remains())
    }

    pub fn note_retry(&self) {
        if let Self::Standard(_, debt) = self {
            let Budget { capacity, refill_every, .. } = Budget::standard();
            let mut repaid_by = debt.repaid_by.lock().unwrap_or_else(PoisonError::into_inner);
            *repaid_by = Moment::now().after(refill_every * capacity).max(*repaid_by);
            debt.is_owed.store(true, Relaxed);
        }
    }
}

#[derive(Debug)]
pub(super) struct Debt {
    is_owed: AtomicBool,
    /// When time alone will have filled every budget.
    repaid_by: Mutex<Moment>,
}

impl Debt {
    #[cold]
    fn remains(&self) -> bool {
        // Another thread is looking, and to say yes is never wrong.
        let Ok(repaid_by) = self.repaid_by.try_lock() else { return true };
        let remains = !repaid_by.has_passed();
        if !remains {
            self.is_owed.store(false, Relaxed);
        }
        remains
    }
}

/// One request's settings. Its host is looked up only once something depends on it.
pub(super) struct RequestSettings<C> {
    pub config: C,
    deadlines: Deadlines,
    host: Option<Host>,
}

struct Host {
    destination: u64,
    budget: Option<Arc<Budget>>,
    breaker: Option<(Arc<CircuitBreaker>, Admission)>,
}

impl<C: Deref<Target = Config>> RequestSettings<C> {
    #[inline]
    pub fn new(config: C) -> Self {
        Self { deadlines: Deadlines::start(config.policy.max_elapsed, None), config, host: None }
    }

    /// Whether the host matters before the first attempt has answered.
    #[inline]
    pub fn needs_host_first(&self) -> bool {
        let Config { attempt_timeout, budgets, breakers, hedges, .. } = &*self.config;
        attempt_timeout.is_some()
            || breakers.is_some()
            || hedges.is_some()
            || matches!(budgets, Budgets::Given(_))
    }

    #[inline]
    pub fn lacks_host(&self) -> bool {
        self.host.is_none()
    }

    pub fn set_host(&mut self, key: &str) {
        let Config { budgets, breakers, .. } = &*self.config;
        self.host = Some(Host {
            destination: BuildHasherDefault::<DefaultHasher>::new().hash_one(key),
            budget: match budgets {
                Budgets::None => None,
                Budgets::Standard(budgets, _) | Budgets::Given(budgets) => Some(budgets.get(key)),
            },
            breaker: breakers.as_ref().map(|breakers| (breakers.get(key), Admission::NONE)),
        });
    }
}

impl<C: Deref<Target = Config>> Settings for RequestSettings<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn terms(&mut self) -> Terms<'_> {
        let mut terms = Terms::new(Site::of::<HttpRetry>());
        terms.site.name = Name(self.config.name);
        (terms.deadlines, terms.attempt_timeout) = (self.deadlines, self.config.attempt_timeout);
        if let Some(Host { destination, budget, breaker }) = &mut self.host {
            terms.site.destination = *destination;
            terms.guards.budget = budget.as_deref();
            terms.guards.breaker = breaker.as_mut().map(|(breaker, first)| (&**breaker, first));
        }
        terms
    }
}
