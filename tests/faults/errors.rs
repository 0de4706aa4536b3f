//! How a fault becomes an error of the function's own type.

use std::cell::Cell;
use std::error::Error;

use retry_runtime::Classify;

use super::*;

#[derive(Debug, PartialEq, thiserror::Error, Classify)]
enum ApiError {
    #[error("busy")]
    #[classify(not_applied)]
    Busy,
    #[error("no reply")]
    #[classify(transient)]
    NoReply,
}

fn api_error(fault: Fault) -> ApiError {
    if fault == Fault::ReplyLost { ApiError::NoReply } else { ApiError::Busy }
}

#[retry(on = NotApplied)]
fn order(bank: &Bank) -> Result<u32, ApiError> {
    bank.charge().or(Err(ApiError::NoReply))
}

#[test]
fn every_convertible_type_carries_the_faults_verdict_and_hint() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error(transparent)]
    struct HoldsIo(#[from] io::Error);
    #[derive(Debug, thiserror::Error, Classify)]
    #[error(transparent)]
    struct HoldsRetry(#[from] RetryError);

    macro_rules! check {
        ($($error:ty),*) => {$({
            #[retry(on = NotApplied, max_attempts = 9, backoff = "none")]
            fn write(bank: &Bank) -> Result<(), $error> {
                bank.charge().unwrap();
                Ok(())
            }
            let faults = [Fault::Refused, Fault::Throttled(secs(10)), Fault::ReplyLost];
            let (time, bank) = (injecting("write", faults), Bank::default());
            assert!(time.run(|| write(&bank)).is_err(), stringify!($error));
            assert_eq!(bank.charges(), 1, stringify!($error));
            assert!(time.elapsed() >= secs(10), stringify!($error));
        })*};
    }
    check!(io::Error, anyhow::Error, Box<dyn Error>, Box<dyn Error + Send + Sync>);
    check!(HoldsIo, HoldsRetry, RetryError);
    #[cfg(feature = "sqlite")]
    check!(sqlx::Error);
}

#[test]
fn types_with_no_verdict_are_made_too() {
    let time = VirtualTime::new();
    time.inject("types_with_no_verdict_are_made_too", std::iter::repeat(Fault::ReplyLost));
    time.run(|| {
        assert_eq!(retrying!(Some(1)), None);
        assert_eq!(retrying!(Ok::<_, ()>(1)), Err(()));
        assert!(retrying!(Ok::<_, String>(1)).unwrap_err().contains("injected fault: ReplyLost"));
    });
}

#[test]
fn an_expression_whose_type_comes_later_gets_its_error() {
    let time = injecting("late", [Fault::Refused]);
    let result: anyhow::Result<u8> = time.run(|| retrying!(name = "late", max_attempts = 1, Ok(1)));
    assert!(result.unwrap_err().is::<io::Error>());
}

#[test]
fn a_supplied_error_serves_every_function_of_its_type_and_no_other() {
    let (time, bank) = (injecting("order", [Fault::Refused, Fault::ReplyLost]), Bank::default());
    time.supply_errors(api_error);
    time.supply_errors(|_| -> u8 { unreachable!("no function has this error") });
    assert_eq!(time.run(|| order(&bank)), Err(ApiError::NoReply));

    time.inject("expression", [Fault::Refused]);
    let result = time.run(|| retrying!(name = "expression", max_attempts = 1, order(&bank)));
    assert_eq!((result, bank.charges()), (Err(ApiError::Busy), 1));
}

#[test]
fn an_error_supplied_by_name_comes_first_and_a_conversion_last() {
    #[retry(max_attempts = 1, name = name)]
    fn fetch(name: &'static str) -> Result<(), Box<dyn Error>> {
        Ok(())
    }
    let time = injecting("special", [Fault::Refused]);
    time.inject("plain", [Fault::Refused]);
    time.supply_errors_for("special", |_| Box::<dyn Error>::from("by name"));
    time.supply_errors(|_| Box::<dyn Error>::from("by type"));
    let texts = time.run(|| ["special", "plain"].map(|name| fetch(name).unwrap_err().to_string()));
    assert_eq!(texts, ["by name", "by type"]);
}

#[test]
fn an_error_that_cannot_be_made_fails_the_test() {
    let parts = ["errors::order`", "ApiError`", "Fault::Refused", "supply_errors"];
    assert_panics(&parts, || injecting("order", [Fault::Refused]).run(|| order(&Bank::default())));
}

#[test]
fn it_fails_the_test_though_a_thread_swallows_the_panic() {
    assert_panics(&["none can be made"], || {
        let time = injecting("order", [Fault::Refused]);
        let clone = time.clone();
        let _ = std::thread::spawn(move || clone.run(|| order(&Bank::default()))).join();
    });
}

#[test]
fn an_error_of_the_wrong_type_is_not_passed_over() {
    assert_panics(&["`supply_errors_for` gives a `faults::errors::ApiError`"], || {
        let time = injecting("read", [Fault::Refused]);
        time.supply_errors_for("read", api_error);
        time.run(|| retrying!(name = "read", Bank::default().charge()))
    });
}

#[test]
fn a_static_type_parameter_is_supplied_or_turns_out_to_be_a_common_type() {
    #[retry(max_attempts = 1)]
    fn generic<E: 'static>() -> Result<(), E> {
        Ok(())
    }
    let time = injecting("generic", [Fault::Refused; 3]);
    time.supply_errors(api_error);
    assert_eq!(time.run(generic), Err(ApiError::Busy));
    assert_eq!(
        time.run(generic::<io::Error>).unwrap_err().kind(),
        io::ErrorKind::ConnectionRefused
    );
    assert!(time.run(generic::<anyhow::Error>).unwrap_err().is::<io::Error>());
}

/// Only a `'static` error can be supplied, and `test-util` must not ask that of these.
#[test]
fn errors_that_borrow_still_compile() {
    #[derive(Debug, PartialEq)]
    struct Rest<'a>(&'a str);
    type Parsed<'a> = Result<(), Rest<'a>>;
    struct Holder<Item>(Item);

    impl<Item: Clone + Send + Sync> Holder<Item> {
        #[retry(max_attempts = 1)]
        fn hidden_parameter(&self) -> Result<(), Option<Item>> {
            Err(Some(self.0.clone()))
        }
    }
    #[retry(max_attempts = 1)]
    fn hidden_borrow(text: &str) -> Parsed<'_> {
        Err(Rest(text))
    }
    #[retry(max_attempts = 1)]
    fn invariant(text: &str) -> Result<(), fn(&str) -> Cell<&str>> {
        if text.is_empty() { Ok(()) } else { Err(|text| Cell::new(text)) }
    }
    #[retry(max_attempts = 1)]
    fn boxed<T: Copy + Send + Sync>(item: T) -> Result<(), Box<T>> {
        Err(Box::new(item))
    }

    let text = String::from("local");
    assert_eq!(Holder(&text).hidden_parameter(), Err(Some(&text)));
    assert_eq!(hidden_borrow(&text), Err(Rest("local")));
    assert!(invariant(&text).is_err() && boxed(&text).is_err());
    assert_eq!(retrying!(max_attempts = 1, Err::<(), _>(Rest(&text))), Err(Rest("local")));
    assert_eq!(retrying!(max_attempts = 1, Err::<(), _>(&*text)), Err("local"));
}
