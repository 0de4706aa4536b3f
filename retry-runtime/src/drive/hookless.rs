//! The review of a call that has no hooks. Most calls have none, and with their review here, the
//! compiler has much less to check for each function.

use core::pin::Pin;
use core::task::{Context, Poll};

use super::awaiting::{Attempting, Running};
use super::{Call, Fallible, Records, Reply, Settings, Step, Tried, Unrecorded};
use crate::backoff::Policy;
use crate::engine::Judgement;
use crate::error::RetryError;

pin_project_lite::pin_project! {
    pub struct Round<Attempt, Judge> {
        #[pin]
        attempt: Attempt,
        judge: Judge,
    }
}

impl<F: Fallible, R: Records, S: Settings, Run> Call<F, R, S, Run> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn review(
        &mut self,
        tried: Tried<F>,
        judge: &impl Fn(&F::Error, Option<RetryError>) -> (Policy, Judgement),
    ) -> Reply<F::Outcome> {
        match tried {
            Ok(value) => Reply::Outcome(self.succeed(value)),
            Err(error) => {
                let outcome = R::after_failure(
                    #[inline(always)]
                    || {
                        let (policy, judgement) = judge(&error, self.own_error());
                        self.engine().settle(policy.into(), &judgement, None);
                        self.commit_showing(error, None, |_| None)
                    },
                );
                outcome.map_or(Reply::Again, Reply::Outcome)
            }
        }
    }
}

impl<F: Fallible, S: Settings, Run: Running> Call<F, Unrecorded, S, Run> {
    /// The whole of a sync call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run_judged(
        self,
        mut body: impl FnMut() -> F::Outcome,
        judge: impl Fn(&F::Error, Option<RetryError>) -> (Policy, Judgement),
    ) -> F::Outcome {
        self.run(
            #[inline(always)]
            move |step| match step {
                Step::Attempt => Reply::Outcome(body()),
                Step::Review(call, tried) => call.review(tried, &judge),
            },
        )
    }
}

impl<F: Fallible, R: Records, S: Settings, Run: Running> Call<F, R, S, Run> {
    /// One attempt of an async call, and its review.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn round<Body, Judge>(
        &mut self,
        body: Body,
        judge: Judge,
    ) -> Round<Attempting<'_, Self, Run, Body>, Judge>
    where
        Body: Future<Output = F::Outcome>,
        Judge: Fn(&F::Error, Option<RetryError>) -> (Policy, Judgement),
    {
        Round { attempt: self.attempt(body), judge }
    }
}

impl<F: Fallible, R: Records, S: Settings, Run: Running, Body, Judge> Future
    for Round<Attempting<'_, Call<F, R, S, Run>, Run, Body>, Judge>
where
    Body: Future<Output = F::Outcome>,
    Judge: Fn(&F::Error, Option<RetryError>) -> (Policy, Judgement),
{
    type Output = Reply<F::Outcome>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        this.attempt.poll_then(
            context,
            #[inline(always)]
            |call, tried| call.review(tried, this.judge),
        )
    }
}
