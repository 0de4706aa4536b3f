//! One call's standing with a breaker.

use std::sync::Arc;

use super::circuit::Pass;
use super::shared::{Shared, Summary};
use super::{CircuitBreaker, Health, Rule};
use crate::name::Name;

/// Whether the breaker let a call in, and in which epoch. It is all that a healthy call keeps, and is
/// packed so that the call's flags fit in the same word.
#[derive(Clone, Copy)]
#[repr(Rust, packed)]
pub struct Admission {
    epoch: u32,
    is_granted: bool,
}

/// For a probe, or a call that has failed. It reports the call's outcome when dropped, so that
/// cancellation and panics report it too.
pub struct Permit {
    admission: Admission,
    report: Option<Report>,
}

struct Report {
    breaker: Arc<Shared>,
    pass: Pass,
    health: Option<Health>,
}

impl Report {
    fn new(breaker: &CircuitBreaker, pass: Pass) -> Self {
        Self { breaker: Arc::clone(breaker.shared()), pass, health: None }
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        self.breaker.settle(self.pass, self.health);
    }
}

impl CircuitBreaker {
    /// With no state yet, only a run of failures can do without counting the successes before it.
    #[inline]
    fn summary(&self) -> Summary {
        let counts_successes = !matches!(self.rule, Rule::Consecutive { .. });
        let unused = Summary { epoch: 0, admits_all: true, counts_successes };
        self.shared.get().map_or(unused, |shared| shared.summary())
    }
}

impl Admission {
    pub const NONE: Self = Self { epoch: 0, is_granted: false };
    pub const WITHOUT_BREAKER: Self = Self { epoch: 0, is_granted: true };

    /// What the breaker gives without being asked under its lock.
    #[inline]
    pub(crate) fn offered_by(breaker: &CircuitBreaker) -> Self {
        let summary = breaker.summary();
        Self { epoch: summary.epoch, is_granted: summary.admits_all }
    }

    #[inline]
    pub(crate) fn is_granted(self) -> bool {
        self.is_granted
    }

    /// Reports a success, unless that would change nothing.
    #[inline]
    pub(crate) fn report_success(self, breaker: &CircuitBreaker) {
        if breaker.summary().counts_successes {
            let pass = Pass { epoch: self.epoch, probe: None };
            breaker.shared().settle(pass, Some(Health::Answering));
        }
    }
}

impl Permit {
    pub(crate) fn new(admission: Admission) -> Self {
        Self { admission, report: None }
    }

    /// Whether the next attempt may run. A call that has yet to be admitted may become the probe.
    pub(crate) fn admit(&mut self, breaker: &CircuitBreaker) -> bool {
        let offered = Admission::offered_by(breaker);
        if self.admission.is_granted() {
            return offered.is_granted();
        }
        if offered.is_granted() {
            self.admission = offered;
        } else if let Some(pass) = breaker.shared().admit() {
            self.admission = Admission { epoch: pass.epoch, is_granted: true };
            self.report = pass.probe.map(|_| Report::new(breaker, pass));
        }
        self.admission.is_granted()
    }

    /// Notes how an attempt ended. The last note is the call's outcome.
    pub(crate) fn observe(&mut self, breaker: &CircuitBreaker, name: Name, health: Health) {
        if self.admission.is_granted() {
            let pass = Pass { epoch: self.admission.epoch, probe: None };
            let report = self.report.get_or_insert_with(|| Report::new(breaker, pass));
            report.health = Some(health);
            report.breaker.name.get_or_init(|| name);
        }
    }

    pub(crate) fn is_probe(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.pass.probe.is_some())
    }

    /// Reports the outcome so far, and goes on as a new call, if the breaker admits all.
    pub(crate) fn renew(&mut self, breaker: &CircuitBreaker) {
        self.report = None;
        self.admission = Admission::offered_by(breaker);
    }

    pub(crate) fn report_success(&mut self, breaker: &CircuitBreaker) {
        match self.report.take() {
            Some(mut report) => report.health = Some(Health::Answering),
            None if self.admission.is_granted() => self.admission.report_success(breaker),
            None => {}
        }
    }
}
