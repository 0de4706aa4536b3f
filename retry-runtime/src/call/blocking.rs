//! The loop of a sync function that has hooks or guards.
//!
//! It is here, and not generated, so that the first attempt can stand alone. Inside a loop, the
//! success path would save registers and set up state that only retries need.

use super::{Call, Progress};

/// The two things that the loop asks for. They share one closure so that the body and the hooks can
/// borrow the same arguments.
pub enum Step<'a, Failed> {
    Attempt,
    /// Decide what follows this failure, and take the wait if there is one.
    Recover(&'a mut Call<Progress>, Failed),
}

pub enum Next<Failed, Output> {
    Attempt,
    Recover(Failed),
    Finish(Output),
}

/// `held` is what the call holds of its guards. It is dropped before this returns.
#[inline]
pub fn run_blocking<Held, Failed, Output>(
    mut held: Held,
    mut step: impl FnMut(&mut Held, Step<'_, Failed>) -> Next<Failed, Output>,
) -> Output {
    match step(&mut held, Step::Attempt) {
        Next::Finish(output) => output,
        next => keep_trying(held, step, next),
    }
}

#[cold]
#[inline(never)]
fn keep_trying<Held, Failed, Output>(
    mut held: Held,
    mut step: impl FnMut(&mut Held, Step<'_, Failed>) -> Next<Failed, Output>,
    mut next: Next<Failed, Output>,
) -> Output {
    let mut call = Call::new();
    loop {
        if let Next::Recover(failed) = next {
            next = step(&mut held, Step::Recover(&mut call, failed));
        }
        if let Next::Attempt = next {
            next = step(&mut held, Step::Attempt);
        }
        if let Next::Finish(output) = next {
            call.finish();
            return output;
        }
    }
}

/// Keeps a recovery out of the step's own code, which is inlined into the function.
#[cold]
#[inline(never)]
pub fn out_of_line<R>(scope: impl FnOnce() -> R) -> R {
    scope()
}
