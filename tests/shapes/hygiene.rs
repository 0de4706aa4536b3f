use super::{Flaky, in_both_forms, io, retry, run};

in_both_forms! {
    #[test]
    fn arguments_may_have_the_names_of_the_loops_locals() {
        maybe_async! {
            #[retry(max_attempts = attempt, on_retry = |_, _| assert_eq!(result, 20))]
            fn named(flaky: &Flaky, attempt: u32, result: u32, __error: u32, __call: u32) -> io::Result<u32> {
                Ok(attempt + result + __error + __call + flaky.call()?)
            }
        }
        assert_eq!(finish!(named(&Flaky::failing(2), 10, 20, 30, 40)).unwrap(), 103);
    }
}

macro_rules! endpoint {
    ($name:ident($argument:ident: $ty:ty) -> $returns:ty, $attempts:expr, $delay:literal, $on:ty, $body:block) => {
        #[retry(max_attempts = $attempts, base_delay = $delay, on = $on)]
        async fn $name($argument: $ty) -> $returns $body
    };
}

endpoint!(generated(request: (&Flaky, String)) -> io::Result<u32>, 2 + 2, "1s", io::Error, {
    let (flaky, _text) = request;
    flaky.call()
});

#[test]
fn a_function_written_by_macro_rules() {
    assert_eq!(run(generated((&Flaky::failing(3), String::new()))).unwrap(), 4);
}

mod no_prelude {
    #![no_implicit_prelude]
    #![allow(dead_code, non_camel_case_types)]

    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Option;
    struct Result;
    struct Box;
    struct Clone;
    struct bool;
    struct str;
    mod core {}
    mod std {}

    type Outcome = ::std::io::Result<u32>;
    static BREAKER: ::retry_runtime::CircuitBreaker =
        ::retry_runtime::CircuitBreaker::consecutive(9, ::std::time::Duration::ZERO);

    #[derive(::retry_runtime::Classify)]
    enum Derived {
        #[classify(transient)]
        Busy,
        Io(::std::io::Error),
    }

    #[::retry_runtime::retry(on = ::retry_runtime::TransientError, name = "sync", log_error, until = |_| true)]
    pub fn blocking(flaky: &super::Flaky, text: ::std::string::String) -> Outcome {
        ::std::hint::black_box(text);
        flaky.call()
    }

    #[::retry_runtime::retry(breaker = BREAKER, total_timeout = "1m", on_retry = async |_, _| {}, when = |_| true)]
    pub async fn awaiting(flaky: &super::Flaky) -> Outcome {
        flaky.call()
    }
}

#[test]
fn a_shadowed_and_absent_prelude() {
    assert_eq!(run(async { no_prelude::blocking(&Flaky::failing(2), String::new()) }).unwrap(), 3);
    assert_eq!(run(no_prelude::awaiting(&Flaky::failing(2))).unwrap(), 3);
}

#[deny(clippy::implicit_return)]
#[allow(clippy::needless_return, reason = "the two lints are opposites")]
mod explicit_returns {
    use super::{Flaky, io, retry};

    #[retry]
    pub fn blocking(flaky: &Flaky) -> io::Result<u32> {
        return flaky.call();
    }

    #[retry(on_retry = |_, _| {})]
    pub async fn awaiting(flaky: &Flaky) -> io::Result<u32> {
        return flaky.call();
    }
}

#[test]
fn a_crate_that_asks_for_explicit_returns() {
    assert_eq!(run(async { explicit_returns::blocking(&Flaky::failing(2)) }).unwrap(), 3);
    assert_eq!(run(explicit_returns::awaiting(&Flaky::failing(2))).unwrap(), 3);
}
