//! The guards of the host that a request goes to.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::string::String;
use std::sync::Arc;
use std::time::Duration;

use super::{Config, HttpRetry};
use crate::drive::Settings;
use crate::engine::{Deadlines, Terms};
use crate::guards::{Admission, Budget, CircuitBreaker};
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

/// One request's settings.
pub(super) struct RequestSettings<'a> {
    config: &'a Config,
    deadlines: Deadlines,
    destination: u64,
    budget: Option<Arc<Budget>>,
    breaker: Option<(Arc<CircuitBreaker>, Admission)>,
}

impl<'a> RequestSettings<'a> {
    pub fn new(config: &'a Config, host: &str, total_timeout: Option<Duration>) -> Self {
        Self {
            config,
            deadlines: Deadlines::start(config.policy.max_elapsed, total_timeout),
            destination: BuildHasherDefault::<DefaultHasher>::new().hash_one(host),
            budget: config.budgets.as_ref().map(|budgets| budgets.get(host)),
            breaker: config.breakers.as_ref().map(|breakers| (breakers.get(host), Admission::NONE)),
        }
    }
}

impl Settings for RequestSettings<'_> {
    fn terms(&mut self) -> Terms<'_> {
        let mut terms = Terms::new(Site::of::<HttpRetry>());
        (terms.site.name, terms.site.destination) = (Name(self.config.name), self.destination);
        (terms.deadlines, terms.attempt_timeout) = (self.deadlines, self.config.attempt_timeout);
        terms.guards.budget = self.budget.as_deref();
        terms.guards.breaker = self.breaker.as_mut().map(|(breaker, first)| (&**breaker, first));
        terms
    }
}
