//! `Result` and `Option` as one kind of return type.

use core::fmt;
use core::marker::PhantomData;

use crate::drive::{Call, Fallible};
use crate::engine::Ending;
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
    fn is_success(outcome: &Outcome) -> bool;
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

    #[inline]
    fn is_success(outcome: &Result<T, E>) -> bool {
        outcome.is_ok()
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

    #[inline]
    fn is_success(outcome: &Option<T>) -> bool {
        outcome.is_some()
    }

    fn check(checked: Option<()>) -> Result<(), NoValue> {
        checked.ok_or(NoValue)
    }
}

/// The return type `O`. `Hold` turns a `RetryError` into its error, if any option needs that.
pub struct Returns<O, P, Hold = HoldsNothing>(Hold, PhantomData<fn(P) -> O>);

pub struct HoldsNothing;

pub trait Holds<E> {
    fn hold(&self, error: RetryError) -> E;
}

impl<E> Holds<E> for HoldsNothing {
    fn hold(&self, _: RetryError) -> E {
        unreachable!("no option of this call can refuse or cancel an attempt")
    }
}

impl<E, Hold: Fn(RetryError) -> E> Holds<E> for Hold {
    fn hold(&self, error: RetryError) -> E {
        self(error)
    }
}

impl<O, P: Parts<O>, Hold: Holds<P::Error>> Fallible for Returns<O, P, Hold> {
    type Outcome = O;
    type Value = P::Value;
    type Error = P::Error;
    const FAILURE: Ending = P::FAILURE;

    #[inline]
    fn split(outcome: O) -> Result<P::Value, P::Error> {
        P::split(outcome)
    }

    #[inline]
    fn join(result: Result<P::Value, P::Error>) -> O {
        P::join(result)
    }

    #[inline]
    fn is_success(outcome: &O) -> bool {
        P::is_success(outcome)
    }

    fn hold(&self, error: RetryError) -> P::Error {
        self.0.hold(error)
    }
}

impl<O, P> Returns<O, P> {
    pub(super) const NEW: Self = Self(HoldsNothing, PhantomData);
}

impl<O, P: Parts<O>> Returns<O, P> {
    #[inline]
    pub fn split(&self, outcome: O) -> Result<P::Value, P::Error> {
        P::split(outcome)
    }

    #[inline]
    pub fn join(&self, result: Result<P::Value, P::Error>) -> O {
        P::join(result)
    }
}

impl<O, P: Parts<O>, Hold, R, S, Run> Call<Returns<O, P, Hold>, R, S, Run> {
    /// For the last hooks, which outlive a sync call.
    #[inline]
    pub fn returns(&self) -> Returns<O, P> {
        Returns::NEW
    }

    /// For the options that can end a call with no error from the body.
    #[inline]
    pub fn holding<New>(self, hold: New) -> Call<Returns<O, P, New>, R, S, Run>
    where
        New: Fn(RetryError) -> P::Error,
    {
        self.map_fallible(|_| Returns(hold, PhantomData))
    }

    /// Takes what an `on_retry` that uses `?` gave, and gives the error to go on with.
    pub fn after_hook(&mut self, checked: P::Checked, error: P::Error) -> P::Error
    where
        R: crate::drive::Records,
    {
        P::check(checked).inspect_err(|_| self.call_retry_off()).err().unwrap_or(error)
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
    note = "add a variant for it: `#[error(transparent)] Retry(#[from] retry_runtime::RetryError)`",
    note = "without thiserror, write `impl From<retry_runtime::RetryError> for {Self}`"
)]
pub trait HoldsRetryError {
    fn hold(error: RetryError) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: From<RetryError>> HoldsRetryError for E {
    fn hold(error: RetryError) -> Self {
        error.into()
    }
}
