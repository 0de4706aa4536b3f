//! One call's standing with a breaker.

use std::boxed::Box;
use std::sync::Arc;

use super::circuit::Ticket;
use super::shared::Shared;
use super::summary::Summary;
use super::{CircuitBreaker, Health};
use crate::site::Name;

/// Reports the call's outcome when dropped, so that cancellation and panics report it too.
pub struct Permit {
    /// Gives the epoch in which the call was admitted. It admits none if the call was not.
    admitted_under: Summary,
    /// Set only for a probe or after a failure, so a healthy call writes nothing shared.
    report: Option<Box<Report>>,
}

struct Report {
    breaker: Arc<Shared>,
    ticket: Ticket,
    health: Option<Health>,
}

impl Report {
    fn new(breaker: &CircuitBreaker, ticket: Ticket) -> Self {
        Self { breaker: Arc::clone(breaker.shared()), ticket, health: None }
    }

    #[cold]
    #[expect(clippy::boxed_local, reason = "so that the box is freed out of line")]
    fn succeeded(mut self: Box<Self>) {
        self.health = Some(Health::Answering);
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
        self.shared.get().map_or(self.unused, |shared| shared.summary())
    }
}

impl Permit {
    /// A call that has yet to ask.
    pub const NONE: Self = Self { admitted_under: Summary(0), report: None };

    /// Whether the next attempt may run: the first, or one that follows a wait.
    #[inline]
    pub fn admit(&mut self, breaker: &CircuitBreaker) -> bool {
        let summary = breaker.summary();
        if self.admitted_under.admits_all() {
            return summary.admits_all();
        }
        if summary.admits_all() {
            self.admitted_under = summary;
            return true;
        }
        *self = Self::ask(breaker);
        self.admitted_under.admits_all()
    }

    #[cold]
    fn ask(breaker: &CircuitBreaker) -> Self {
        breaker.shared().admit().map_or(Self::NONE, |ticket| Self {
            admitted_under: Summary::new(ticket.epoch, true, None),
            report: ticket.probe.map(|_| Box::new(Report::new(breaker, ticket))),
        })
    }

    fn ticket(&self) -> Ticket {
        Ticket { epoch: self.admitted_under.epoch(), probe: None }
    }

    /// Notes how an attempt ended. The last note is the call's outcome.
    pub(crate) fn observe(&mut self, breaker: &CircuitBreaker, name: Name, health: Health) {
        if !self.admitted_under.admits_all() {
            return;
        }
        let ticket = self.ticket();
        let report = self.report.get_or_insert_with(|| Box::new(Report::new(breaker, ticket)));
        report.health = Some(health);
        report.breaker.name.get_or_init(|| name);
    }

    pub(crate) fn is_probe(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.ticket.probe.is_some())
    }

    pub(crate) fn may_retry(&self, breaker: &CircuitBreaker) -> bool {
        !self.is_probe() && breaker.summary().admits_all()
    }

    /// Reports the outcome so far, and goes on as a new call, if the breaker admits all.
    pub(crate) fn renew(&mut self, breaker: &CircuitBreaker) {
        self.report = None;
        self.admitted_under = breaker.summary();
    }

    /// Reports a success, unless that would change nothing.
    #[inline]
    pub fn call_succeeded(&mut self, breaker: &CircuitBreaker) {
        match self.report.take() {
            Some(report) => report.succeeded(),
            None if breaker.summary().is_quiet() => {}
            None => count_success(breaker, self.admitted_under),
        }
    }
}

#[cold]
fn count_success(breaker: &CircuitBreaker, admitted_under: Summary) {
    breaker.shared().succeeded(admitted_under.epoch());
}
