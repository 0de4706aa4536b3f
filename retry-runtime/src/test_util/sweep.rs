//! Running a scenario once for each fault that each of its calls can have.

use std::collections::BTreeMap;
use std::format;
use std::pin::pin;
use std::string::String;
use std::task::{Context, Poll, Waker};

use super::record::Record;
use super::report::Findings;
use super::run::Run;
use super::trial::{Extent, Target};
use super::{Fault, Report, VirtualTime};
use crate::decision::StopReason::{NoFilterMatched, Permanent, Unclassified};

/// Finds out whether the retried calls in a scenario are safe to repeat.
///
/// It runs the scenario clean, and then again for each retried call that it saw inside
/// [`run`](VirtualTime::run), with [`Fault::Refused`] and with [`Fault::ReplyLost`]. A nested call is
/// also refused until it gives up, so that the call around it starts again. Last, each function fails
/// for a whole run, for the [`Report`].
///
/// The scenario makes its own state afresh, and asserts what must hold whatever fails.
///
/// ```should_panic
/// use retry_runtime::{retry, test_util::sweep};
///
/// #[retry]
/// fn charge(charges: &mut u32) -> std::io::Result<()> {
///     *charges += 1;
///     Ok(())
/// }
///
/// sweep(|time| {
///     let mut charges = 0;
///     let _ = time.run(|| charge(&mut charges));
///     assert!(charges <= 1);
/// });
/// ```
///
/// # Panics
/// If the scenario does, with the function, the call and the fault. A run in which a call is made to
/// give up counts only if an enclosing call recovers from that. It also panics if it has tested less
/// than it seems to: there was no retried call, a function's error cannot be made, its filter retries
/// neither fault, or a later run does not make the same calls.
#[track_caller]
pub fn sweep(mut scenario: impl FnMut(&VirtualTime)) -> Report {
    let scenario = |time| {
        scenario(&time);
        std::future::ready(())
    };
    match pin!(Sweep { scenario, runs: 0 }.all()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Ok(report)) => report,
        Poll::Ready(Err(finding)) => panic!("{finding}"),
        Poll::Pending => unreachable!("a sync scenario never waits"),
    }
}

/// [`sweep`] for async code, under any executor: `sweep_async(async |time| ..).await`. The
/// [tutorial](crate::manual::tutorial#test-it) has an example.
///
/// # Panics
/// As [`sweep`] does.
pub async fn sweep_async<F: Future<Output = ()>>(scenario: impl FnMut(VirtualTime) -> F) -> Report {
    Sweep { scenario, runs: 0 }.all().await.unwrap_or_else(|finding| panic!("{finding}"))
}

struct Sweep<Scenario> {
    scenario: Scenario,
    runs: usize,
}

impl<F: Future<Output = ()>, Scenario: FnMut(VirtualTime) -> F> Sweep<Scenario> {
    async fn all(mut self) -> Result<Report, String> {
        let clean = Run::new(&mut self.scenario, None).await;
        self.runs += 1;
        if let Some(cause) = clean.panic.as_ref().or(clean.problem.as_ref()) {
            return Err(format!(
                "the sweep's scenario failed with no fault of the sweep's: {cause}"
            ));
        }

        let mut retried = BTreeMap::new();
        for call in &clean.calls {
            if call.attempts > 0 && !clean.exempt.contains(&call.name) {
                let (target, retries_lost_reply) = self.fail_once(call).await?;
                if call.parent.is_some() {
                    self.exhaust(call, &target, &clean).await?;
                }
                retried.entry(&call.name).or_insert((call, target, false)).2 |= retries_lost_reply;
            }
        }
        if retried.is_empty() {
            return Err(
                "the sweep has nothing to test: no retried call, other than an exempt one, \
                        ran inside `time.run` or `time.run_async`"
                    .into(),
            );
        }

        let mut findings = BTreeMap::new();
        for (name, (call, target, retries_lost_reply)) in retried {
            let run = self.reach(&Target { extent: Extent::Always, ..target }).await?;
            let most_attempts = run.most_attempts(call);
            findings.insert(name.clone(), Findings { most_attempts, retries_lost_reply });
        }
        Ok(Report { runs: self.runs, findings })
    }

    /// Tries each fault on one attempt of the call. Gives the first that its filter accepts, and
    /// whether the call went on after a lost reply.
    async fn fail_once(&mut self, call: &Record) -> Result<(Target, bool), String> {
        let refused = self.fail_attempt(call, 1, Fault::Refused, false).await?;
        // The last attempt is the one that had the effect.
        let mut lost = self.fail_attempt(call, call.attempts, Fault::ReplyLost, false).await?;
        if lost.is_none() {
            lost = self.fail_attempt(call, call.attempts, Fault::ReplyLost, true).await?;
        }
        let retries_lost_reply = matches!(lost, Some((_, true)));
        refused.or(lost).map(|(target, _)| (target, retries_lost_reply)).ok_or_else(|| {
            format!(
                "the sweep cannot test `{}`: its filter retries neither `Fault::Refused` nor \
                 `Fault::ReplyLost`. Give it errors that it does retry with \
                 `time.supply_errors_for(..)`, or leave it out with `time.exempt(..)`",
                call.name
            )
        })
    }

    /// Gives the fault, and whether the call went on after it. `None` if its filter rules the fault out.
    async fn fail_attempt(
        &mut self,
        call: &Record,
        mut attempt: u32,
        fault: Fault,
        is_timeout: bool,
    ) -> Result<Option<(Target, bool)>, String> {
        let (name, number, extent) = (call.name.clone(), call.number, Extent::Attempt(attempt));
        let mut target = Target { name, number, extent, fault, is_timeout };
        let mut run = self.run(&target).await?;
        // Against a real server, or on other threads, it may need fewer attempts this time.
        if !run.was_faulted {
            (attempt, target.extent) = (1, Extent::Attempt(1));
            run = self.reach(&target).await?;
        }
        passed(&run, &target)?;
        Ok(match run.stop_after(call, attempt) {
            Some(NoFilterMatched | Permanent | Unclassified) => None,
            stop => Some((target, stop.is_none())),
        })
    }

    /// Makes a nested call give up, so that what came before it may be repeated.
    async fn exhaust(
        &mut self,
        call: &Record,
        retried: &Target,
        clean: &Run,
    ) -> Result<(), String> {
        let target = &Target { extent: Extent::Call, ..retried.clone() };
        let run = self.reach(target).await?;
        // A scenario that expects success is right to panic when there is none.
        let has_recovered =
            run.attempts_around(call) > clean.attempts_around(call) && !run.scenario_saw_failure();
        if has_recovered { passed(&run, target) } else { Ok(()) }
    }

    /// A run in which the fault did happen.
    async fn reach(&mut self, target: &Target) -> Result<Run, String> {
        let run = self.run(target).await?;
        if run.was_faulted {
            return Ok(run);
        }
        let panic = run.panic.map(|panic| format!(". It panicked: {panic}")).unwrap_or_default();
        Err(format!(
            "the sweep could not put {target}, since this run of the scenario did not get there. \
             Each run must start afresh, and make the same calls{panic}"
        ))
    }

    async fn run(&mut self, target: &Target) -> Result<Run, String> {
        self.runs += 1;
        let run = Run::new(&mut self.scenario, Some(target)).await;
        match &run.problem {
            Some(problem) => Err(format!("the sweep could not go on with {target}: {problem}")),
            None => Ok(run),
        }
    }
}

fn passed(run: &Run, target: &Target) -> Result<(), String> {
    run.panic
        .as_ref()
        .map_or(Ok(()), |panic| Err(format!("the scenario failed with {target}: {panic}")))
}
