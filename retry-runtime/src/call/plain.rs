//! Calls with a policy and a filter, and nothing else. Most are, and keeping their loop here gives
//! the compiler much less to check for each function.
#![expect(clippy::needless_pass_by_value, reason = "a shape has no size")]

use core::borrow::BorrowMut;
use core::ops::ControlFlow::{self, Break, Continue};
use core::time::Duration;

use super::{Call, Failure, Plan, Progress};
use crate::__private::outcome::Shape;

/// Takes an attempt's outcome, and gives the call's own, or the wait before the next attempt.
#[inline]
pub fn settle<S: Shape, Slot: BorrowMut<Progress> + From<Progress>>(
    outcome: S::Outcome,
    shape: S,
    call: &mut Call<Slot>,
    judge: impl FnOnce(&S::Error) -> (Plan, Failure),
) -> ControlFlow<S::Outcome, Duration> {
    let result = shape.split(outcome);
    if let Some(wait) = result.as_ref().err().and_then(|error| wait_after(call, || judge(error))) {
        return Continue(wait);
    }
    call.finish();
    Break(shape.join(result))
}

#[cold]
#[inline(never)]
fn wait_after<Slot: BorrowMut<Progress> + From<Progress>>(
    call: &mut Call<Slot>,
    judge: impl FnOnce() -> (Plan, Failure),
) -> Option<Duration> {
    let (plan, failure) = judge();
    call.failed(plan, failure, None).announce(None)
}

/// The whole of a sync call.
#[inline]
pub fn run_plain<S: Shape>(
    shape: S,
    mut attempt: impl FnMut() -> S::Outcome,
    judge: impl Fn(&S::Error) -> (Plan, Failure),
    sleep: impl FnMut(Duration),
) -> S::Outcome {
    match shape.split(attempt()) {
        Ok(value) => shape.join(Ok(value)),
        Err(error) => keep_trying(shape, error, attempt, judge, sleep),
    }
}

#[cold]
#[inline(never)]
fn keep_trying<S: Shape>(
    shape: S,
    mut error: S::Error,
    mut attempt: impl FnMut() -> S::Outcome,
    judge: impl Fn(&S::Error) -> (Plan, Failure),
    mut sleep: impl FnMut(Duration),
) -> S::Outcome {
    let mut call = Call::<Progress>::new();
    let result = loop {
        let (plan, failure) = judge(&error);
        let Some(wait) = call.failed(plan, failure, None).announce(None) else {
            break Err(error);
        };
        drop(error);
        sleep(wait);
        match shape.split(attempt()) {
            Err(next) => error = next,
            success => break success,
        }
    };
    call.finish();
    shape.join(result)
}
