//! Running one test through each loop that a function can expand to.

/// Expands tests as sync and async code, on tokio and outside it.
///
/// Inside, `retried!` defines functions that take no waits, `case!` defines tests, and `ended!`
/// gives a call's result.
macro_rules! in_each_loop {
    ($($tests:tt)*) => {
        in_one_loop!(($) blocking [] [] [] [std::convert::identity] { $($tests)* });
        in_one_loop!(($) in_a_task [async] [.await] [] [on_tokio] { $($tests)* });
        in_one_loop!(($) hooked_outside_tokio [async] [.await] [on_retry = |_, _| {},] [block_on] { $($tests)* });
    };
}

macro_rules! in_one_loop {
    (($d:tt) $module:ident [$($async:tt)?] [$($await:tt)*] [$($hook:tt)*] [$run:path] { $($tests:tt)* }) => {
        mod $module {
            use super::*;

            macro_rules! retried {
                (#[retry($d($d option:tt)*)] fn $d($d rest:tt)*) => {
                    #[retry(backoff = "none", $($hook)* $d($d option)*)]
                    $($async)? fn $d($d rest)*
                };
            }
            macro_rules! case {
                (fn $d name:ident() $d body:block) => {
                    #[test]
                    fn $d name() {
                        $run($($async)? { $d body });
                    }
                };
            }
            macro_rules! ended {
                ($d call:expr) => { $d call $($await)* };
            }

            $($tests)*
        }
    };
}
