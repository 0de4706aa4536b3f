//! What may surround the macro.

use std::cell::Cell;
use std::rc::Rc;

use retry_runtime::{CircuitBreaker, PerKey, RetryError, TransientError, retry};
use retry_tests::logs::Logs;

use super::{Flaky, awaited, io, later, retrying, secs, timed};

struct Client {
    flaky: Flaky,
    breaker: CircuitBreaker,
    log: Vec<&'static str>,
    /// Makes it `Send` and not `Sync`, as many connections are.
    sent: Cell<u32>,
}

impl Client {
    fn new(flaky: Flaky) -> Self {
        let breaker = CircuitBreaker::consecutive(1, secs(60));
        Self { flaky, breaker, log: Vec::new(), sent: Cell::new(0) }
    }

    fn send(&mut self) -> io::Result<u32> {
        self.log.push("send");
        self.sent.set(self.sent.get() + 1);
        self.flaky.call()
    }

    fn reconnect(&mut self) {
        self.log.push("reconnect");
    }

    fn blocking(&mut self) -> io::Result<u32> {
        let count =
            retrying!(breaker = self.breaker, on_retry = |_, _| self.reconnect(), self.send())?;
        self.log.push("done");
        Ok(count)
    }

    async fn awaiting(&mut self) -> io::Result<u32> {
        let count = retrying!(
            breaker = self.breaker,
            on_retry = |_, _| later(&mut *self).await.reconnect(),
            later(self.send()).await
        )?;
        self.log.push("done");
        Ok(count)
    }
}

fn sendable<F: Future + Send>(future: F) -> F {
    future
}

#[test]
fn a_guard_a_hook_and_the_code_share_mut_self() {
    let [mut first, mut second] = [1, 1].map(|failures| Client::new(Flaky::failing(failures)));
    assert_eq!(timed(|| first.blocking()).0.unwrap(), 2);
    assert_eq!(awaited(sendable(second.awaiting())).0.unwrap(), 2);
    assert_eq!([first.log, second.log], [["send", "reconnect", "send", "done"]; 2]);
}

#[test]
fn a_future_is_send_though_its_error_and_value_are_not() {
    async fn call(flaky: &Flaky) -> Result<Rc<u32>, Box<dyn std::error::Error>> {
        retrying!(attempt = attempt, on_retry = |_, _| {}, {
            later(attempt.number()).await;
            Ok(Rc::new(flaky.call()?))
        })
    }
    assert_eq!(*awaited(sendable(call(&Flaky::failing(2)))).0.unwrap(), 3);
}

#[test]
fn it_is_an_expression_like_any_other() {
    let flaky = Flaky::failing(5);
    timed(|| {
        match retrying!(flaky.call()) {
            Ok(_) => panic!("it is still down"),
            Err(error) => assert_eq!(error.kind(), io::ErrorKind::ConnectionReset),
        }
        retrying!(flaky.call()).unwrap();
        let Ok(7) = retrying!(flaky.call()) else { panic!("it is up") };
        if retrying!(flaky.call()).is_ok() {
            let sum: io::Result<u32> = (0..2).map(|_| retrying!(flaky.call())).sum();
            assert_eq!(sum.unwrap(), 9 + 10);
        }
    });
    assert_eq!(flaky.calls(), 10);
}

#[test]
fn a_macro_can_pass_it_options_and_code() {
    macro_rules! persistently {
        ($attempts:expr, $wait:literal, $filter:path, $code:expr) => {
            retrying!(
                max_attempts = $attempts,
                backoff = "fixed",
                base_delay = $wait,
                on = $filter,
                $code
            )
        };
    }
    macro_rules! numbered {
        ($attempt:ident, $code:block) => {
            retrying!(attempt = $attempt, $code)
        };
    }
    let flaky = Flaky::down();
    let (_, waits) =
        timed(|| persistently!(1 + 1, "1s", io::ErrorKind::ConnectionReset, flaky.call()));
    assert_eq!(waits, [secs(1)]);
    let (_, waits) =
        awaited(async { persistently!(2, "2s", io::Error, later(flaky.call()).await) });
    assert_eq!(waits, [secs(2)]);
    let (_, waits) = awaited(persistently!(2, "3s", io::Error, async || flaky.call()));
    assert_eq!(waits, [secs(3)]);
    assert_eq!(timed(|| numbered!(this, { Some(this.number()).filter(|it| *it > 1) })).0, Some(2));
}

#[test]
fn one_can_stand_in_another() {
    let flaky = Flaky::failing(2);
    let mut seen = Vec::new();
    let (result, _) = awaited(async {
        retrying!(
            attempt = outer,
            retrying!(max_attempts = 2, attempt = inner, {
                seen.push((outer.number(), inner.number()));
                later(flaky.call()).await
            })
        )
    });
    assert_eq!((result.unwrap(), seen), (3, vec![(1, 1), (1, 2), (2, 1)]));
}

#[test]
fn an_inner_future_does_not_make_the_outer_call_async() {
    let flaky = Flaky::failing(1);
    let (result, _) = timed(|| {
        retrying!(futures::executor::block_on(retrying!(max_attempts = 1, async || {
            later(flaky.call()).await
        })))
    });
    assert_eq!(result.unwrap(), 2);
}

#[test]
fn two_in_one_retried_function_each_get_all_their_attempts() {
    #[retry(max_attempts = 2)]
    fn call(cache: &Flaky, store: &Flaky) -> io::Result<u32> {
        retrying!(cache.call()).or_else(|_| retrying!(max_attempts = 4, store.call()))
    }
    let (cache, store) = (Flaky::down(), Flaky::down());
    assert!(timed(|| call(&cache, &store)).0.is_err());
    assert_eq!((cache.calls(), store.calls()), (2 * 3, 2 * 4));
}

#[test]
fn the_label_is_the_enclosing_functions_path() {
    async fn deep<T>(flaky: &Flaky, _: T) {
        let call =
            || retrying!(max_attempts = 2, async { retrying!(max_attempts = 1, flaky.call()) });
        call().await.unwrap();
    }
    let ((), logs) = Logs::capture(|| {
        timed(|| Client::new(Flaky::failing(1)).blocking().unwrap());
        awaited(deep(&Flaky::failing(1), 0));
        let flaky = Flaky::failing(1);
        timed(|| retrying!(name = "chosen", flaky.call()).unwrap());
    });
    for label in [
        "\"retrying::places::Client::blocking\"",
        "\"retrying::places::the_label_is_the_enclosing_functions_path::deep\"",
        "\"chosen\"",
    ] {
        assert!(!logs.matching(label).is_empty(), "{label} in {logs:#?}");
    }
}

#[test]
fn its_own_names_hide_none_of_the_users() {
    #![allow(clippy::used_underscore_binding)]
    let (__call, __error, __outcome, __attempt) = (1, 2, 3, 4);
    let sum = retrying!(on_retry = |_, _| {}, Some(__call + __error + __outcome + __attempt));
    assert_eq!(sum, Some(10));
}

#[test]
fn an_inner_breaker_passes_over_a_replica_that_is_down() {
    let breakers = PerKey::new(|| CircuitBreaker::consecutive(3, secs(30)));
    let replicas = [Flaky::down(), Flaky::failing(0)];
    let connect = || -> io::Result<u32> {
        let mut turns = replicas.iter().enumerate().cycle();
        retrying!(max_attempts = 4, on = TransientError | RetryError::CircuitOpen, {
            let (key, replica) = turns.next().ok_or(io::ErrorKind::InvalidInput)?;
            retrying!(max_attempts = 1, breaker = breakers.get(key), replica.call())
        })
    };
    let (served, _) = timed(|| [(); 5].map(|()| connect().unwrap()));
    assert_eq!((served, replicas[0].calls()), ([1, 2, 3, 4, 5], 3));
}
