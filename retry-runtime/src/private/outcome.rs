//! `Result` and `Option` as one kind of return type, and the scopes that produce it.

use core::fmt;
use core::marker::PhantomData;

use crate::RetryError;

#[diagnostic::on_unimplemented(
    message = "`#[retry]` cannot tell when a `{Self}` is a failure",
    label = "expected a `Result` or an `Option`",
    note = "to repeat a call until its value is ready, return `Ok(value)` and add `until = |value| ..`",
    note = "a function that returns a future must be `async`, or end in an `async` block"
)]
pub trait Outcome<Shape> {
    const SHAPE: Shape;
}

#[diagnostic::do_not_recommend]
impl<T, E> Outcome<ResultShape<T, E>> for Result<T, E> {
    const SHAPE: ResultShape<T, E> = ResultShape(PhantomData);
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<OptionShape<T>> for Option<T> {
    const SHAPE: OptionShape<T> = OptionShape(PhantomData);
}

/// Something to take the return type apart and put it together with. The loop asks for the trait
/// only here, so that a wrong return type is only one error.
#[inline]
pub fn shape<Returns: Outcome<Shape>, Shape>() -> Shape {
    Returns::SHAPE
}

pub trait Shape: Sized {
    type Outcome;
    type Value;
    type Error;

    fn split(&self, outcome: Self::Outcome) -> Result<Self::Value, Self::Error>;
    fn join(&self, result: Result<Self::Value, Self::Error>) -> Self::Outcome;
}

pub struct ResultShape<T, E>(PhantomData<fn() -> (T, E)>);

impl<T, E> Shape for ResultShape<T, E> {
    type Outcome = Result<T, E>;
    type Value = T;
    type Error = E;

    #[inline]
    fn split(&self, outcome: Result<T, E>) -> Result<T, E> {
        outcome
    }

    #[inline]
    fn join(&self, result: Result<T, E>) -> Result<T, E> {
        result
    }
}

pub struct OptionShape<T>(PhantomData<fn() -> T>);

impl<T> Shape for OptionShape<T> {
    type Outcome = Option<T>;
    type Value = T;
    type Error = NoValue;

    #[inline]
    fn split(&self, outcome: Option<T>) -> Result<T, NoValue> {
        outcome.ok_or(NoValue)
    }

    #[inline]
    fn join(&self, result: Result<T, NoValue>) -> Option<T> {
        result.ok()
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

/// Calls a closure as `FnOnce`, so that its result may borrow from what it captured.
#[inline]
pub fn once<R>(scope: impl FnOnce() -> R) -> R {
    scope()
}

/// The operand of the never-taken `return` that gives an async block its type.
pub fn never<R>() -> R {
    unreachable!("only ever under `if false`")
}

#[diagnostic::on_unimplemented(
    message = "this hook gives a `{Self}`, which nothing would look at",
    label = "expected `()`",
    note = "a named function is called without `.await`; for an async one write `|error, attempt| hook(error, attempt).await`",
    note = "handle any other value inside the hook, or end it with `;`"
)]
pub trait HookOutput {}
#[diagnostic::do_not_recommend]
impl HookOutput for () {}

#[inline]
pub fn hook_ran(_: impl HookOutput) {}
