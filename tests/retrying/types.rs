//! Where the code's type comes from.

use std::error::Error;
use std::fmt::Display;

use retry_runtime::{Classify, PermanentError, Verdict};

use super::{Flaky, TransientError, awaited, io, later, retrying, timed};

#[test]
fn a_let_gives_the_type() {
    let flaky = Flaky::down();
    timed(|| {
        let result: anyhow::Result<_> = retrying!(on = TransientError, Ok(flaky.call()? + 1));
        assert!(result.unwrap_err().is::<io::Error>());
    });
    awaited(async {
        let result: Result<_, Box<dyn Error>> =
            retrying!(on = TransientError, Ok(later(flaky.call()).await?));
        assert!(result.unwrap_err().is::<io::Error>());
    });
    assert_eq!(flaky.calls(), 6);
}

#[test]
fn a_functions_tail_a_return_and_an_argument_give_the_type() {
    fn tail(flaky: &Flaky) -> anyhow::Result<u32> {
        retrying!(when = |error| error.is::<io::Error>(), Ok(flaky.call()? + 1))
    }
    async fn early(flaky: &Flaky) -> anyhow::Result<u32> {
        if flaky.calls() == 0 {
            return retrying!(
                when = |error| error.is::<io::Error>(),
                Ok(later(flaky.call()).await?)
            );
        }
        retrying!(attempt_timeout = "1s", Ok(later(flaky.call()).await?))
    }
    fn unwrap(result: anyhow::Result<u32>) -> u32 {
        result.unwrap()
    }
    assert_eq!(timed(|| tail(&Flaky::failing(2))).0.unwrap(), 4);
    assert_eq!(awaited(early(&Flaky::failing(2))).0.unwrap(), 3);
    let flaky = Flaky::failing(1);
    assert_eq!(timed(|| unwrap(retrying!(Ok(flaky.call()? + 1)))).0, 3);
}

#[test]
fn a_future_can_be_returned() {
    fn call(flaky: Flaky) -> impl Future<Output = anyhow::Result<u32>> + Send + 'static {
        retrying!(on = TransientError, async move || -> anyhow::Result<_> { Ok(flaky.call()? + 1) })
    }
    assert_eq!(awaited(call(Flaky::failing(2))).0.unwrap(), 4);
}

#[test]
fn the_expected_type_coerces_the_value() {
    let flaky = Flaky::failing(1);
    timed(|| {
        let shown: io::Result<Box<dyn Display>> = retrying!(Ok(Box::new(flaky.call()?)));
        assert_eq!(shown.unwrap().to_string(), "2");
    });
    awaited(async {
        let shown: io::Result<Box<dyn Display>> =
            retrying!(Ok(Box::new(later(flaky.call()).await?)));
        assert_eq!(shown.unwrap().to_string(), "3");
    });
}

#[test]
fn the_value_may_be_inferred_later() {
    fn load<T: From<u32>>(flaky: &Flaky) -> io::Result<T> {
        flaky.call().map(T::from)
    }
    let flaky = Flaky::failing(1);
    let (result, _) = timed(|| -> anyhow::Result<u64> {
        let number = retrying!(on = TransientError, load(&flaky))?;
        Ok(number)
    });
    assert_eq!(result.unwrap(), 2);
}

#[test]
fn a_turbofish_gives_the_type_and_an_option_needs_none() {
    let flaky = Flaky::down();
    timed(|| {
        assert!(retrying!(Ok::<_, anyhow::Error>(flaky.call()? + 1)).is_err());
        assert!(retrying!(Some(flaky.call().ok()? + 1)).is_none());
    });
    assert_eq!(flaky.calls(), 6);
}

#[test]
fn code_that_only_ends_by_failing_has_a_type() {
    fn serve(flaky: &Flaky) -> io::Result<std::convert::Infallible> {
        retrying!(loop {
            flaky.call()?;
        })
    }
    let flaky = Flaky::down();
    assert!(timed(|| serve(&flaky)).0.is_err());
    assert_eq!(flaky.calls(), 3);
}

#[test]
fn a_result_may_borrow() {
    fn first_word<'a>(flaky: &Flaky, text: &'a str) -> io::Result<&'a str> {
        retrying!(flaky.call().map(|_| text.split(' ').next().unwrap_or_default()))
    }
    assert_eq!(timed(|| first_word(&Flaky::failing(1), "a b")).0.unwrap(), "a");

    let (flaky, text, lock) = (Flaky::failing(1), String::from("c d"), std::sync::Mutex::new(1));
    let (word, _) = awaited(async { retrying!(later(flaky.call()).await.map(|_| &text[..1])) });
    assert_eq!(word.unwrap(), "c");
    *retrying!(lock.try_lock()).unwrap() += 1;
    assert_eq!(lock.into_inner().unwrap(), 2);
}

#[test]
fn an_error_may_borrow() {
    #[derive(Debug, PartialEq, thiserror::Error)]
    #[error("{0}")]
    struct Rejected<'a>(&'a str);

    let (text, mut runs) = (String::from("no"), 0);
    let (result, _) = timed(|| {
        retrying!({
            runs += 1;
            Err::<(), _>(Rejected(&text))
        })
    });
    assert_eq!((result, runs), (Err(Rejected("no")), 3));
}

#[test]
fn a_generic_error_is_read_as_its_bounds_allow() {
    fn unbounded<T, E>(mut operation: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        retrying!(operation())
    }
    fn classified<T, E: Classify>(mut operation: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        retrying!(on = TransientError, operation())
    }
    async fn any_error<T, E: Error + 'static>(
        mut operation: impl AsyncFnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        retrying!(on = TransientError, classify = |error| Verdict::of(error), operation().await)
    }
    let flaky = Flaky::down();
    assert!(timed(|| unbounded(|| flaky.call_or(|| ()))).0.is_err());
    assert!(timed(|| classified(|| flaky.call())).0.is_err());
    assert!(awaited(any_error(async || flaky.call())).0.is_err());
    assert_eq!(flaky.calls(), 9);

    let refuse = || flaky.call_or(|| PermanentError::new("no"));
    assert!(timed(|| classified(refuse)).0.is_err());
    assert!(awaited(any_error(async || refuse())).0.is_err());
    assert_eq!(flaky.calls(), 11);
}

#[test]
fn a_permanent_error_stops_a_generic_call_with_no_filter() {
    fn inferred<T, E: Error + 'static>(operation: impl Fn() -> Result<T, E>) -> Result<T, E> {
        retrying!(operation())
    }
    fn stated<T, E: Error + 'static>(operation: impl Fn() -> Result<T, E>) -> Result<T, E> {
        retrying!(|| -> Result<T, E> { operation() })
    }
    let flaky = Flaky::down();
    let refuse = || flaky.call_or(|| PermanentError::new("no"));
    assert!(timed(|| inferred(refuse).or_else(|_| stated(refuse))).0.is_err());
    assert_eq!(flaky.calls(), 2);
}

#[test]
fn the_type_may_come_from_around_a_closure() {
    let (time, flaky) = (retry_runtime::test_util::VirtualTime::new(), Flaky::failing(1));
    let plain: io::Result<u32> = time.run(|| retrying!(max_attempts = 2, Ok(1)));
    let filtered: anyhow::Result<u32> =
        time.run(|| retrying!(on = TransientError, Ok(flaky.call()?)));
    let boxed: Result<u32, Box<dyn Error>> = time.run(|| retrying!(Err("no".into())));
    assert_eq!((plain.unwrap(), filtered.unwrap(), boxed.is_err()), (1, 2, true));
}

#[test]
fn a_returned_future_takes_the_functions_type() {
    fn call(flaky: Flaky) -> impl Future<Output = io::Result<u32>> {
        retrying!(async move { Ok(flaky.call()? + 1) })
    }
    assert_eq!(awaited(call(Flaky::failing(2))).0.unwrap(), 4);
}
