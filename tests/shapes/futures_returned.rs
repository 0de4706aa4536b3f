use std::pin::Pin;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use retry_runtime::Budget;

use super::{Flaky, io, retry, run, send};

#[test]
fn impl_future() {
    #[retry]
    fn bare(flaky: &Flaky, text: String) -> impl Future<Output = io::Result<String>> + Send {
        async { Ok(text + &flaky.call()?.to_string()) }
    }
    assert_eq!(run(bare(&Flaky::failing(2), "x".into())).unwrap(), "x3");
}

#[test]
fn boxed_futures() {
    #[retry]
    fn pinned(flaky: &Flaky) -> Pin<Box<dyn Future<Output = io::Result<u32>> + Send + '_>> {
        Box::pin(async move { flaky.call() })
    }

    #[retry]
    fn boxed(flaky: &Flaky) -> BoxFuture<'_, anyhow::Result<u32>> {
        async move { Ok(flaky.call()?) }.boxed()
    }
    assert_eq!(run(pinned(&Flaky::failing(2))).unwrap(), 3);
    assert_eq!(run(boxed(&Flaky::failing(2))).unwrap(), 3);
}

trait Service {
    type Future;

    fn call(&mut self, request: String) -> Self::Future;
}

struct Proxy {
    flaky: Arc<Flaky>,
    prepared: u32,
    attempts: u32,
    budget: Budget,
}

impl Service for Proxy {
    type Future = BoxFuture<'static, io::Result<String>>;

    #[retry(max_attempts = self.attempts, budget = self.budget)]
    fn call(&mut self, request: String) -> Self::Future {
        self.prepared += 1;
        let flaky = Arc::clone(&self.flaky);
        let mut builder = super::Unique(0);
        builder.0 += 1;
        let mut path = "/".repeat(builder.0 as usize) + &request;
        Box::pin(async move {
            path.push('/');
            Ok(path + &flaky.call()?.to_string())
        })
    }
}

#[test]
fn code_before_the_block_runs_once_and_the_future_borrows_nothing() {
    let mut proxy = Proxy {
        flaky: Arc::new(Flaky::failing(3)),
        prepared: 0,
        attempts: 4,
        budget: Budget::new(9, 0.0),
    };
    let future = send(proxy.call("a".into()));
    assert_eq!(proxy.prepared, 1);
    assert_eq!((run(future).unwrap().as_str(), proxy.budget.available()), ("/a/4", 6));
}
