//! `Result` and `Option` as one kind of return type.

use core::fmt;
use core::marker::PhantomData;

use crate::decision::StopReason;
use crate::engine::{Call, Ending};
use crate::error::RetryError;

/// Asked for only where a call is made, so that a wrong return type is only one error. Everything
/// else asks the `Parts`, which is then unknown.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be retried, since nothing says when it is a failure",
    label = "expected a `Result` or an `Option`",
    note = "to repeat a call until its value is ready, give `Ok(value)` and add `until = |value| ..`",
    note = "a function that returns a future must be `async`, or end in an `async` block",
    note = "in `retrying!`, end the code with its result and no `;`, and await inside: `retrying!(fetch(url).await)`"
)]
pub trait Outcome<Parts> {}
#[diagnostic::do_not_recommend]
impl<T, E> Outcome<ResultParts> for Result<T, E> {}
#[diagnostic::do_not_recommend]
impl<T> Outcome<OptionParts> for Option<T> {}

pub enum ResultParts {}
pub enum OptionParts {}

pub trait Parts<Outcome> {
    type Value;
    type Error;
    /// What a hook that uses `?` gives.
    type Checked;
    const FAILURE: Ending;

    fn split(outcome: Outcome) -> Result<Self::Value, Self::Error>;
    fn join(result: Result<Self::Value, Self::Error>) -> Outcome;
    fn check(checked: Self::Checked) -> Result<(), Self::Error>;
}

impl<T, E> Parts<Result<T, E>> for ResultParts {
    type Value = T;
    type Error = E;
    type Checked = Result<(), E>;
    const FAILURE: Ending = Ending::Error;

    #[inline]
    fn split(outcome: Result<T, E>) -> Result<T, E> {
        outcome
    }

    #[inline]
    fn join(result: Result<T, E>) -> Result<T, E> {
        result
    }

    fn check(checked: Result<(), E>) -> Result<(), E> {
        checked
    }
}

impl<T> Parts<Option<T>> for OptionParts {
    type Value = T;
    type Error = NoValue;
    type Checked = Option<()>;
    const FAILURE: Ending = Ending::NoValue;

    #[inline]
    fn split(outcome: Option<T>) -> Result<T, NoValue> {
        outcome.ok_or(NoValue)
    }

    #[inline]
    fn join(result: Result<T, NoValue>) -> Option<T> {
        result.ok()
    }

    fn check(checked: Option<()>) -> Result<(), NoValue> {
        checked.ok_or(NoValue)
    }
}

/// The return type `O`, for code that does not spell it as a `Result`.
pub struct Returns<O, P>(PhantomData<fn(P) -> O>);

impl<O, P> Clone for Returns<O, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O, P> Copy for Returns<O, P> {}

#[inline]
pub fn returns<O: Outcome<P>, P>() -> Returns<O, P> {
    Returns(PhantomData)
}

impl<O, P: Parts<O>> Returns<O, P> {
    /// Makes a `Result` of an attempt's outcome, and records it if it failed.
    #[inline]
    pub fn split(self, outcome: O, call: &mut Call<'_>) -> Result<P::Value, P::Error> {
        let result = P::split(outcome);
        if result.is_err() {
            call.fail(P::FAILURE);
        }
        result
    }

    #[inline]
    pub fn join(self, result: Result<P::Value, P::Error>) -> O {
        P::join(result)
    }

    /// Takes what an `on_retry` that uses `?` gave, and gives the error to go on with.
    pub fn after_hook(self, checked: P::Checked, error: P::Error, call: &mut Call<'_>) -> P::Error {
        P::check(checked).inspect_err(|_| call.stop(StopReason::HookFailed)).err().unwrap_or(error)
    }
}

/// The error that hooks see when the function returns an `Option`.
#[derive(Clone, Copy, Debug)]
pub struct NoValue;

impl fmt::Display for NoValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("no value")
    }
}

impl From<RetryError> for NoValue {
    fn from(_: RetryError) -> Self {
        Self
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no way to hold a `RetryError`",
    label = "this option can end the call without an error from the function",
    note = "if the type is yours, give it `From<retry_runtime::RetryError>`, as with a variant `#[error(transparent)] Retry(#[from] RetryError)`",
    note = "if it is another crate's, such as `reqwest::Error`, return `anyhow::Result` or an error type of your own that wraps it, or use that client's own timeout"
)]
pub trait HoldsRetryError {
    /// The error for an attempt that the body gave none for.
    fn own_error(call: &Call<'_>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: From<RetryError>> HoldsRetryError for E {
    #[cold]
    #[inline(never)]
    fn own_error(call: &Call<'_>) -> Self {
        call.own_error().expect("the last attempt gave no error").into()
    }
}
