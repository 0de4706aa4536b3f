//! Running the body and the hooks, each in a scope of its own.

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
    note = "in `on_retry`, add `?` to end the call with the hook's error; handle any other value inside the hook, or end it with `;`",
    note = "a named function is called without `.await`; for an async one write `|error, attempt| hook(error, attempt).await`"
)]
pub trait Nothing {}
#[diagnostic::do_not_recommend]
impl Nothing for () {}

#[inline]
pub fn hook_ran(_: impl Nothing) {}

/// The last value of an `on_retry` that uses `?`.
#[diagnostic::on_unimplemented(
    message = "this hook ends in a `{Self}`, which nothing would look at",
    label = "expected `()` or `Ok(())`",
    note = "end it with `;`"
)]
pub trait HookOutput<Gives> {
    fn into_output(self) -> Gives;
}

macro_rules! hook_outputs {
    ($(<$($error:ident)?> $output:ty => $gives:ty, |$value:pat_param| $conversion:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($error)?> HookOutput<$gives> for $output {
            #[inline]
            fn into_output(self) -> $gives {
                (|$value| $conversion)(self)
            }
        }
    )*};
}

hook_outputs! {
    <> () => Option<()>, |()| Some(());
    <E> () => Result<(), E>, |()| Ok(());
    <> Option<()> => Option<()>, |checked| checked;
    <E> Result<(), E> => Result<(), E>, |checked| checked;
}

#[inline]
pub fn hook_output<Gives>(output: impl HookOutput<Gives>) -> Gives {
    output.into_output()
}
