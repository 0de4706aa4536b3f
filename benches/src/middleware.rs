//! A request that succeeds, through each middleware, to a stub in the same process.

use std::cell::RefCell;
use std::convert::Infallible;
use std::future::{Ready, ready};
use std::sync::Arc;
use std::task::{Context, Waker};
use std::time::Duration;

use http::{Extensions, HeaderMap, HeaderValue, Method, Request, Response, Uri, header};
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware, Middleware, Next};
use reqwest_retry::RetryTransientMiddleware;
use reqwest_retry::policies::ExponentialBackoff;
use retry_runtime::http::{HttpRetry, WriteClient};
use retry_runtime::{Hedge, Policy};
use tower::retry::budget::{Budget, TpsBudget};
use tower::retry::{Retry, RetryLayer};
use tower::{Layer, Service, service_fn};

use crate::cases::{Case, future};

/// Nothing is sent to it.
const URL: &str = "https://api.example.com/v1/orders/1234?expand=items";

fn headers() -> HeaderMap {
    HeaderMap::from_iter([
        (header::ACCEPT, HeaderValue::from_static("application/json")),
        (header::AUTHORIZATION, HeaderValue::from_str("Bearer 0123456789abcdef").unwrap()),
    ])
}

fn answer() -> Response<String> {
    let mut response = Response::new(String::new());
    let json = HeaderValue::from_static("application/json");
    response.headers_mut().insert(header::CONTENT_TYPE, json);
    response
}

struct Stub;

#[async_trait::async_trait]
impl Middleware for Stub {
    async fn handle(
        &self,
        _: reqwest::Request,
        _: &mut Extensions,
        _: Next<'_>,
    ) -> reqwest_middleware::Result<reqwest::Response> {
        Ok(answer().into())
    }
}

/// What any middleware costs.
struct Idle;

#[async_trait::async_trait]
impl Middleware for Idle {
    async fn handle(
        &self,
        request: reqwest::Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> reqwest_middleware::Result<reqwest::Response> {
        next.run(request, extensions).await
    }
}

fn through_reqwest(
    name: &'static str,
    over: Option<&'static str>,
    method: Method,
    add: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Case {
    let client = add(ClientBuilder::new(reqwest::Client::new())).with(Stub).build();
    let client: &ClientWithMiddleware = Box::leak(Box::new(client));
    let mut request = reqwest::Request::new(method, URL.parse().unwrap());
    *request.headers_mut() = headers();
    *request.body_mut() = (request.method() == Method::POST).then(|| "{}".into());
    future(name, over, move |_| client.execute(request.try_clone().unwrap()))
}

fn through_tower<S>(name: &'static str, over: Option<&'static str>, service: S) -> Case
where
    S: Service<Request<String>> + 'static,
{
    let mut request = Request::new(String::new());
    (*request.uri_mut(), *request.headers_mut()) = (Uri::try_from(URL).unwrap(), headers());
    let service = RefCell::new(service);
    future(name, over, move |_| {
        let mut service = service.borrow_mut();
        assert!(service.poll_ready(&mut Context::from_waker(Waker::noop())).is_ready());
        service.call(request.clone())
    })
}

#[inline(never)]
fn stub(_: Request<String>) -> Ready<Result<Response<String>, Infallible>> {
    ready(Ok(answer()))
}

/// The least that retries a 5xx: no backoff, no hints and no look at the method.
#[derive(Clone)]
struct Attempts(u32, Option<Arc<TpsBudget>>);

impl<B, E> tower::retry::Policy<Request<String>, Response<B>, E> for Attempts {
    type Future = Ready<()>;

    fn retry(
        &mut self,
        _: &mut Request<String>,
        outcome: &mut Result<Response<B>, E>,
    ) -> Option<Ready<()>> {
        if outcome.as_ref().is_ok_and(|response| !response.status().is_server_error()) {
            self.1.iter().for_each(|budget| budget.deposit());
            return None;
        }
        self.0 = self.0.checked_sub(1)?;
        self.1.as_ref().is_none_or(|budget| budget.withdraw()).then(|| ready(()))
    }

    fn clone_request(&mut self, request: &Request<String>) -> Option<Request<String>> {
        Some(request.clone())
    }
}

fn ours() -> HttpRetry {
    HttpRetry::new(Policy::new().max_attempts(5))
}

fn reqwest_retry() -> impl Middleware {
    RetryTransientMiddleware::new_with_policy(
        ExponentialBackoff::builder().build_with_max_retries(4),
    )
}

fn tower_retry<S>(budget: Option<TpsBudget>, service: S) -> Retry<Attempts, S> {
    RetryLayer::new(Attempts(4, budget.map(Arc::new))).layer(service)
}

pub fn cases() -> Vec<Case> {
    const GET: &str = "reqwest GET: bare";
    const POST: &str = "reqwest POST: bare";
    const TOWER: &str = "tower: bare";
    let get = |name, add: fn(_) -> _| through_reqwest(name, Some(GET), Method::GET, add);
    let post = |name, add: fn(_) -> _| through_reqwest(name, Some(POST), Method::POST, add);
    let client = WriteClient::new(reqwest::Client::builder()).unwrap();
    // The stub answers before any client is reached, so this one's only part is to be asked for proof.
    let proving = ours().for_client(&client);
    let (bare, stub) = (Some(TOWER), service_fn(stub));
    let hedged = ours().hedge(Hedge::after(Duration::from_secs(1)));
    vec![
        through_reqwest(GET, None, Method::GET, |client| client),
        get("reqwest GET: a middleware that does nothing", |client| client.with(Idle)),
        get("reqwest GET: reqwest-retry", |client| client.with(reqwest_retry())),
        get("reqwest GET: `HttpRetry`", |client| client.with(ours()))
            .instructions_over("reqwest GET: reqwest-retry", 0.0),
        through_reqwest(POST, None, Method::POST, |client| client),
        post("reqwest POST: reqwest-retry", |client| client.with(reqwest_retry())),
        through_reqwest("reqwest POST: `HttpRetry`", Some(POST), Method::POST, |client| {
            client.with(proving)
        })
        .instructions_over("reqwest POST: reqwest-retry", 0.0),
        through_tower(TOWER, None, stub),
        through_tower("tower: `tower::retry`", bare, tower_retry(None, stub)),
        through_tower(
            "tower: `tower::retry`, budget",
            bare,
            tower_retry(Some(TpsBudget::default()), stub),
        ),
        through_tower("tower: `HttpRetry`", bare, ours().layer(stub))
            .instructions_over(TOWER, 3200.0),
        through_tower(
            "tower: `HttpRetry`, a budget looked up",
            bare,
            ours().budget(retry_runtime::Budget::standard()).layer(stub),
        ),
        through_tower("tower: `HttpRetry`, hedged", bare, hedged.layer(stub)),
    ]
}
