//! One call's standing with a breaker.

use std::boxed::Box;
use std::sync::Arc;

use super::circuit::Ticket;
use super::shared::{Shared, Summary};
use super::{CircuitBreaker, Health};
use crate::events::Name;

/// Reports the call's outcome when dropped, so that cancellation and panics report it too.
pub struct Permit {
    /// The epoch in which the call was admitted, or `NOT_ADMITTED`.
    epoch: u64,
    /// Set only for a probe or after a failure, so a healthy call writes nothing shared.
    report: Option<Box<Report>>,
}

const NOT_ADMITTED: u64 = u64::MAX;

struct Report {
    breaker: Arc<Shared>,
    ticket: Ticket,
    health: Option<Health>,
}

impl Report {
    fn new(breaker: &CircuitBreaker, ticket: Ticket) -> Self {
        Self { breaker: Arc::clone(breaker.shared()), ticket, health: None }
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        self.breaker.settle(self.ticket, self.health);
    }
}

impl CircuitBreaker {
    #[inline]
    fn summary(&self) -> Summary {
        self.shared.get().map_or_else(|| Summary::of_unused(&self.rule), |shared| shared.summary())
    }
}

impl Permit {
    /// A call that has yet to ask.
    pub const NONE: Self = Self { epoch: NOT_ADMITTED, report: None };

    /// Whether the next attempt may run: the first, or one that follows a wait.
    #[inline]
    pub fn admits(&mut self, breaker: &CircuitBreaker) -> bool {
        let summary = breaker.summary();
        if !summary.admits_all() {
            return self.epoch == NOT_ADMITTED && self.ask(breaker);
        }
        if self.epoch == NOT_ADMITTED {
            self.epoch = summary.epoch();
        }
        true
    }

    #[cold]
    fn ask(&mut self, breaker: &CircuitBreaker) -> bool {
        let Some(ticket) = breaker.shared().admit() else {
            return false;
        };
        self.epoch = ticket.epoch;
        if ticket.probe.is_some() {
            self.report = Some(Box::new(Report::new(breaker, ticket)));
        }
        true
    }

    fn ticket(&self) -> Ticket {
        Ticket { epoch: self.epoch, probe: None }
    }

    /// Notes how an attempt ended. The last note is the call's outcome.
    pub(crate) fn observe(&mut self, breaker: &CircuitBreaker, name: Name, health: Health) {
        let ticket = self.ticket();
        let report = self.report.get_or_insert_with(|| Box::new(Report::new(breaker, ticket)));
        report.health = Some(health);
        report.breaker.name.get_or_init(|| name);
    }

    pub(crate) fn may_retry(&self, breaker: &CircuitBreaker) -> bool {
        let is_probe = self.report.as_ref().is_some_and(|report| report.ticket.probe.is_some());
        !is_probe && breaker.summary().admits_all()
    }

    /// Reports a success, unless that would change nothing.
    #[inline]
    pub fn call_succeeded(self, breaker: &CircuitBreaker) {
        if self.report.is_some() || !breaker.summary().is_quiet() {
            self.report_success(breaker);
        }
    }

    #[inline(never)]
    fn report_success(mut self, breaker: &CircuitBreaker) {
        match &mut self.report {
            Some(report) => report.health = Some(Health::Answering),
            None => breaker.shared().settle(self.ticket(), Some(Health::Answering)),
        }
    }
}
