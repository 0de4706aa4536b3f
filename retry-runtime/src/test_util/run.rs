//! One run of a sweep's scenario, and what it showed.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::string::String;
use std::task::Poll;
use std::vec::Vec;

use super::VirtualTime;
use super::record::{CallName, Record};
use super::trial::{Target, Trial};
use crate::decision::StopReason;

pub(super) struct Run {
    pub calls: Vec<Record>,
    pub exempt: Vec<CallName>,
    /// The message with which the scenario panicked.
    pub panic: Option<String>,
    /// What kept the run from being a test.
    pub problem: Option<String>,
    pub was_faulted: bool,
}

impl Run {
    pub async fn new<F: Future<Output = ()>>(
        scenario: &mut impl FnMut(VirtualTime) -> F,
        target: Option<&Target>,
    ) -> Self {
        let time = VirtualTime::new();
        time.injector.state().is_active = true;
        time.injector.state().trial = target.cloned().map(Trial::new);
        let panic = panic_of(async { scenario(time.clone()).await }).await;

        let state = &mut *time.injector.state();
        if target.is_some() {
            // A fault may well keep the scenario from a function that it names.
            state.script.unmatched.clear();
        }
        let problem = state.take_problem();
        let names = state.calls.iter().map(|call| &call.name);
        Self {
            exempt: names.filter(|name| state.script.is_exempt(name)).cloned().collect(),
            // Not moved out, since a task that the scenario left running may still use them.
            calls: state.calls.clone(),
            was_faulted: state.trial.as_ref().is_some_and(|trial| trial.delivered > 0),
            panic,
            problem,
        }
    }

    /// This run's version of a call of another.
    pub fn find(&self, other: &Record) -> Option<&Record> {
        self.calls
            .iter()
            .find(|it| it.name.function == other.name.function && it.number == other.number)
    }

    /// Why the call gave up, if it did so after this attempt.
    pub fn stop_after(&self, call: &Record, attempt: u32) -> Option<StopReason> {
        self.find(call).filter(|call| call.attempts == attempt)?.gave_up
    }

    /// The attempts of all the calls that this one is nested in.
    pub fn attempts_around(&self, call: &Record) -> u32 {
        let parent = |call: &Record| self.calls.get(call.parent?);
        let around = std::iter::successors(self.find(call).and_then(parent), |call| parent(call));
        around.map(|call| call.attempts).sum()
    }

    /// Whether a call that the scenario made itself ended in failure.
    pub fn scenario_saw_failure(&self) -> bool {
        self.calls.iter().any(|call| call.parent.is_none() && call.gave_up.is_some())
    }

    /// The most attempts that calls with the name of `like` made within one outermost call.
    pub fn most_attempts(&self, like: &Record) -> u32 {
        let name = &self.find(like).unwrap_or(like).name;
        let mut by_outermost = BTreeMap::<usize, u32>::new();
        for call in self.calls.iter().filter(|call| call.name == *name) {
            *by_outermost.entry(call.outermost).or_default() += call.attempts;
        }
        by_outermost.into_values().max().unwrap_or(0)
    }
}

async fn panic_of(future: impl Future<Output = ()>) -> Option<String> {
    let mut future = pin!(future);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context))) {
        Ok(polled) => polled.map(|()| None),
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
            Poll::Ready(Some(text.unwrap_or("a panic with no message").into()))
        }
    })
    .await
}
