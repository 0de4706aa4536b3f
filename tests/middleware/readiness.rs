//! tower's contract: each `call` follows a `poll_ready` on the same instance.

use std::cell::Cell;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll};

use futures::future::{BoxFuture, join_all};
use hyper::{Request, Response};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use retry_runtime::http::HttpRetry;
use retry_runtime::{Backoff, CircuitBreaker, Hedge, Policy};
use retry_tests::script::{millis, secs};
use tokio::time::{Instant, sleep};
use tower::{Service, ServiceBuilder, ServiceExt};

use crate::at_once;
use crate::server::{Server, status};

/// Answers by a script of milliseconds and statuses, and fails to become ready once that is spent.
struct Strict {
    script: &'static [(u64, u16)],
    calls: Arc<AtomicUsize>,
    is_ready: bool,
}

impl Strict {
    fn new(script: &'static [(u64, u16)]) -> Self {
        Self { script, calls: Arc::default(), is_ready: false }
    }
}

impl Clone for Strict {
    fn clone(&self) -> Self {
        Self { calls: Arc::clone(&self.calls), is_ready: false, ..*self }
    }
}

impl Service<Request<String>> for Strict {
    type Response = Response<String>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Response<String>>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.is_ready = self.calls.load(SeqCst) < self.script.len();
        Poll::Ready(if self.is_ready { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) })
    }

    fn call(&mut self, _: Request<String>) -> Self::Future {
        assert!(std::mem::take(&mut self.is_ready), "called without being ready");
        let number = self.calls.fetch_add(1, SeqCst);
        let (latency, status) = self.script[number];
        Box::pin(async move {
            sleep(millis(latency)).await;
            Ok(Response::builder().status(status).body(number.to_string()).unwrap())
        })
    }
}

fn hedged() -> HttpRetry {
    at_once().hedge(Hedge::after(millis(50)))
}

#[tokio::test(start_paused = true)]
async fn every_attempt_and_copy_is_readied_and_the_future_can_be_spawned() {
    let script = &[(10, 503), (80, 503), (80, 503), (500, 200), (10, 200)];
    let service = ServiceBuilder::new().layer(hedged()).service(Strict::new(script));
    let response = tokio::spawn(async { service.oneshot(Request::default()).await });
    assert_eq!(*response.await.unwrap().unwrap().body(), "4");
}

#[tokio::test(start_paused = true)]
async fn the_local_layer_retries_and_hedges_a_service_that_is_not_send() {
    let calls = Rc::new(Cell::new(0));
    let inner = tower::service_fn(move |_: Request<String>| {
        let calls = Rc::clone(&calls);
        async move {
            let (latency, status) =
                [(10, 503), (500, 200), (10, 200)][calls.replace(calls.get() + 1)];
            sleep(millis(latency)).await;
            Response::builder().status(status).body(calls.get().to_string())
        }
    });
    let (service, began) =
        (ServiceBuilder::new().layer(hedged().local()).service(inner), Instant::now());
    assert_eq!(*service.oneshot(Request::default()).await.unwrap().body(), "3");
    assert_eq!(began.elapsed(), millis(70));
}

#[tokio::test(start_paused = true)]
async fn a_service_that_cannot_become_ready_ends_the_call() {
    let (retry, began) = (HttpRetry::new(Policy::new().backoff(Backoff::Fixed)), Instant::now());
    let service = ServiceBuilder::new().layer(retry).service(Strict::new(&[(0, 503)]));
    let error = service.oneshot(Request::default()).await.unwrap_err();
    assert_eq!(error.downcast::<io::Error>().unwrap().kind(), io::ErrorKind::BrokenPipe);
    assert_eq!(began.elapsed(), millis(100));
}

#[tokio::test(start_paused = true)]
async fn no_place_in_a_concurrency_limit_is_held_during_a_wait() {
    let retry = HttpRetry::new(Policy::new().backoff(Backoff::Fixed).base_delay(secs(10)));
    let inner = Strict::new(&[(10, 503), (10, 200), (10, 200)]);
    let service = ServiceBuilder::new().layer(retry).concurrency_limit(1).service(inner);
    let calls = (0..2).map(|_| service.clone().oneshot(Request::default()));
    let numbers: Vec<_> =
        join_all(calls).await.into_iter().map(|it| it.unwrap().into_body()).collect();
    assert_eq!(numbers, ["2", "1"]);
}

#[tokio::test(start_paused = true)]
async fn a_copy_that_finds_no_place_is_never_sent_and_keeps_none() {
    let script = &[(500, 200), (500, 200)];
    let mut queuing =
        ServiceBuilder::new().layer(hedged()).concurrency_limit(1).service(Strict::new(script));
    let mut shedding = ServiceBuilder::new()
        .layer(hedged())
        .load_shed()
        .concurrency_limit(1)
        .service(Strict::new(script));
    // They are kept after they end, as by a caller that has pinned them.
    let mut ended = Vec::new();
    for number in 0..2 {
        let mut queued = Box::pin(queuing.ready().await.unwrap().call(Request::default()));
        assert_eq!(*queued.as_mut().await.unwrap().body(), number.to_string());
        ended.push(queued);
        let shed = shedding.ready().await.unwrap().call(Request::default());
        assert_eq!(*shed.await.unwrap().body(), number.to_string());
    }
}

#[tokio::test(start_paused = true)]
async fn a_request_that_a_breaker_refuses_or_makes_its_probe_keeps_no_place() {
    let retry = HttpRetry::new(Policy::new().max_attempts(1))
        .breaker(CircuitBreaker::consecutive(1, secs(10)));
    let inner = Strict::new(&[(1, 503), (1, 200)]);
    let mut service = ServiceBuilder::new().layer(retry).concurrency_limit(1).service(inner);
    for status in [Some(503), None, Some(200)] {
        let outcome = service.ready().await.unwrap().call(Request::default()).await;
        assert_eq!(outcome.ok().map(|response| response.status().as_u16()), status);
        sleep(secs(8)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn towers_own_timeout_beneath_is_retried_unless_the_request_is_a_write() {
    for (method, answered) in [("GET", true), ("POST", false)] {
        let inner = Strict::new(&[(500, 200), (10, 200)]);
        let service = ServiceBuilder::new().layer(at_once()).timeout(millis(50)).service(inner);
        let request = Request::builder().method(method).body(String::new()).unwrap();
        assert_eq!(service.oneshot(request).await.is_ok(), answered);
    }
}

#[tokio::test]
async fn many_requests_pass_through_a_buffer_and_a_limit_to_a_real_server() {
    let server = Server::running(&[vec![status(503); 8], vec![status(200)]].concat());
    let service = ServiceBuilder::new()
        .layer(HttpRetry::new(Policy::new().max_attempts(9).backoff(Backoff::None)))
        .buffer(2)
        .concurrency_limit(1)
        .service(Client::builder(TokioExecutor::new()).build_http());
    let get = |_| service.clone().oneshot(Request::get(server.url()).body(String::new()).unwrap());
    let responses = join_all((0..10).map(get)).await;
    assert!(responses.into_iter().all(|response| response.unwrap().status() == 200));
    assert_eq!(server.count(), 18);
}
