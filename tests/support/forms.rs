//! Running one test against both the sync and the async loop.

/// Expands tests twice: as sync code in `blocking`, and as async code in `awaiting`.
///
/// Inside, `maybe_async! { #[retry] fn .. }` makes a function async in the second form, `finish!`
/// runs a call on virtual time, `finish_on!` does so on a given clock, and `settle!` awaits a call
/// from another such function.
#[macro_export]
macro_rules! in_both_forms {
    ($($tests:tt)*) => {
        $crate::in_one_form!(($) blocking [] { $($tests)* });
        $crate::in_one_form!(($) awaiting [async] { $($tests)* });
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! in_one_form {
    (($d:tt) $module:ident [$($async:tt)?] { $($tests:tt)* }) => {
        #[allow(unused_macros, reason = "few files need all of them")]
        mod $module {
            use super::*;

            macro_rules! maybe_async {
                ($d(#[$d($d attribute:tt)*])* fn $d($d rest:tt)*) => {
                    $d(#[$d($d attribute)*])* $($async)? fn $d($d rest)*
                };
                ($d(#[$d($d attribute:tt)*])* unsafe fn $d($d rest:tt)*) => {
                    $d(#[$d($d attribute)*])* $($async)? unsafe fn $d($d rest)*
                };
            }
            macro_rules! finish_on {
                ($d time:expr, $d call:expr) => { $crate::finish_form!([$($async)?] $d time, $d call) };
            }
            macro_rules! finish {
                ($d call:expr) => { $crate::finish_form!([$($async)?] $d call) };
            }
            macro_rules! settle {
                ($d call:expr) => { $crate::settle_form!([$($async)?] $d call) };
            }

            $($tests)*
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! finish_form {
    ([] $call:expr) => {
        $crate::time::run(|| $call)
    };
    ([async] $call:expr) => {
        $crate::time::run_async($call)
    };
    ([] $time:expr, $call:expr) => {
        $time.run(|| $call)
    };
    ([async] $time:expr, $call:expr) => {
        futures::executor::block_on($time.run_async($call))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! settle_form {
    ([] $call:expr) => {
        $call
    };
    ([async] $call:expr) => {
        $call.await
    };
}
