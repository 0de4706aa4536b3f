//! An attempt of a generated call that gets a second copy if it is slow.

use std::future::poll_fn;
use std::pin::pin;

use super::awaiting::Running;
use super::race::{Copies, Race};
use super::{Call, Fallible, Records, Settings, Tried};
use crate::engine::{Attempt, Judgement};
use crate::guards::Hedge;

/// The parts that the macros give.
struct Generated<'a, Make, Judge> {
    attempt: Option<&'a Attempt>,
    make: Make,
    judge: Judge,
}

impl<F: Fallible, Call, Body, Make, Judge> Copies<F, Call> for Generated<'_, Make, Judge>
where
    Body: Future<Output = F::Outcome>,
    Make: Fn() -> Body,
    Judge: FnMut(&mut Call, &F::Error) -> Judgement,
{
    type Copy = Body;

    fn make(&mut self) -> Body {
        (self.make)()
    }

    fn receive(&mut self, outcome: F::Outcome) -> Tried<F> {
        F::split(outcome)
    }

    fn attempt(&self) -> Option<&Attempt> {
        self.attempt
    }

    fn judge(&mut self, call: &mut Call, error: &F::Error) -> Judgement {
        (self.judge)(call, error)
    }
}

impl<F: Fallible, R: Records, S: Settings, Run: Running> Call<F, R, S, Run> {
    /// Like `attempt`. `judge` is asked about the error of one copy while the other still runs.
    pub async fn hedged_attempt<Body: Future<Output = F::Outcome>>(
        &mut self,
        hedge: Option<&Hedge>,
        attempt: Option<&Attempt>,
        make: impl Fn() -> Body,
        judge: impl FnMut(&mut Self, &F::Error) -> Judgement,
    ) -> Tried<F> {
        if let Some(hedge) = hedge.filter(|_| self.records.record().is_none()) {
            hedge.begin_call();
        }
        let mut running = self.begin_first();
        let (mut race, mut copies) = (pin!(Race::new(hedge)), Generated { attempt, make, judge });
        poll_fn(|context| {
            self.poll_attempt(&mut running, context, |call, context| {
                race.as_mut().poll(call, context, &mut copies)
            })
        })
        .await
    }
}
