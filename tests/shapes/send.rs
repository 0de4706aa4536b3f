use std::cell::Cell;
use std::rc::Rc;

use super::{Flaky, io, retry, run, send};

/// `Send`, but neither `Sync` nor `Clone`.
struct Session(Cell<u32>);

impl Session {
    fn number(&self) -> u32 {
        self.0.get()
    }

    #[retry]
    async fn close(self, flaky: &Flaky) -> io::Result<u32> {
        let before = self.number();
        tokio::task::yield_now().await;
        Ok(before + self.number() + flaky.call()?)
    }

    #[retry]
    async fn unique(&mut self, flaky: &Flaky) -> io::Result<u32> {
        tokio::task::yield_now().await;
        Ok(self.0.get() + flaky.call()?)
    }

    #[retry(attempt_timeout = "1s", on_retry = async |_, _| tokio::task::yield_now().await)]
    async fn owned(self, flaky: &Flaky) -> io::Result<u32> {
        tokio::task::yield_now().await;
        Ok(self.0.get() + flaky.call()?)
    }
}

#[test]
fn an_argument_that_is_not_sync_keeps_the_future_send() {
    #[retry]
    async fn free(
        flaky: &Flaky,
        session: Session,
        shown: Cell<u32>,
        (inner,): (Session,),
    ) -> io::Result<String> {
        tokio::task::yield_now().await;
        Ok(format!("{} {shown:?}", session.0.get() + inner.0.get() + flaky.call()?))
    }
    let session = || Session(Cell::new(10));
    assert_eq!(
        run(send(free(&Flaky::failing(2), session(), Cell::new(1), (session(),)))).unwrap(),
        "23 Cell { value: 1 }"
    );
    assert_eq!(run(send(session().unique(&Flaky::failing(2)))).unwrap(), 13);
    assert_eq!(run(send(session().close(&Flaky::failing(2)))).unwrap(), 23);
    assert_eq!(run(send(session().owned(&Flaky::failing(2)))).unwrap(), 13);
}

#[test]
fn a_result_that_is_not_send_keeps_the_future_send() {
    #[retry(on = retry_runtime::TransientError, until = |value| **value > 2, on_retry = |_, _| {}, max_attempts = 5)]
    async fn local(flaky: &Flaky) -> Result<Rc<u32>, Box<dyn std::error::Error>> {
        tokio::task::yield_now().await;
        Ok(Rc::new(flaky.call()?))
    }
    assert_eq!(*run(send(local(&Flaky::failing(1)))).unwrap(), 3);
}

#[test]
fn the_future_stays_sync() {
    #[retry(total_timeout = "1s")]
    async fn shared(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    fn sync<T: Sync>(value: T) -> T {
        value
    }
    assert_eq!(run(sync(shared(&Flaky::failing(1)))).unwrap(), 2);
}

#[cfg(feature = "http")]
#[test]
fn ten_layers_over_reqwest_pass_the_check_for_send() {
    macro_rules! layers {
        ($inner:ident) => {};
        ($inner:ident $outer:ident $($rest:ident)*) => {
            #[retry(max_attempts = 1)]
            async fn $outer(url: &str) -> anyhow::Result<String> { $inner(url).await }
            layers!($outer $($rest)*);
        };
    }
    async fn get(url: &str) -> anyhow::Result<String> {
        Ok(reqwest::Client::builder().no_proxy().build()?.get(url).send().await?.text().await?)
    }
    layers!(get l1 l2 l3 l4 l5 l6 l7 l8 l9 l10);
    assert!(run(send(l10("not a URL"))).is_err());
}
