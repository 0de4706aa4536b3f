//! A middleware between `HttpRetry` and reqwest must hide no redirect.

use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use hyper::http::Extensions;
use hyper::{Method, Version};
use reqwest::{Request, Response};
use reqwest_middleware::{ClientBuilder, Middleware, Next, Result};
use retry_runtime::Verdict;
use retry_runtime::http::{HttpRetry, RequestExt};
use retry_runtime::test_util::VirtualTime;

use crate::server::{Act, Server, status, with_header};

type Sending<'a> = BoxFuture<'a, Result<Response>>;
type Later = for<'a> fn(Request, &'a mut Extensions, Next<'a>) -> Sending<'a>;

fn passes_on<'a>(request: Request, extensions: &'a mut Extensions, next: Next<'a>) -> Sending<'a> {
    next.run(request, extensions)
}

/// As one does that would send it again with a fresh token.
fn keeps_a_clone<'a>(
    request: Request,
    extensions: &'a mut Extensions,
    next: Next<'a>,
) -> Sending<'a> {
    Box::pin(async move { next.run(request.try_clone().unwrap(), extensions).await })
}

fn has_its_own_waker<'a>(
    request: Request,
    extensions: &'a mut Extensions,
    next: Next<'a>,
) -> Sending<'a> {
    let mut copies = FuturesUnordered::from_iter([keeps_a_clone(request, extensions, next)]);
    Box::pin(async move { copies.next().await.unwrap() })
}

fn spawns<'a>(request: Request, _: &'a mut Extensions, _: Next<'a>) -> Sending<'a> {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    Box::pin(async move { Ok(tokio::spawn(client.execute(request)).await.unwrap()?) })
}

/// Whether `HttpRetry` retries the write, and whether `send_write` alone calls it not applied.
async fn is_repeated(
    later: impl Middleware + Copy,
    version: Version,
    method: &Method,
    server: impl Fn() -> Server,
) -> [bool; 2] {
    let write = |client: ClientBuilder, server: &Server| {
        client.with(later).build().request(method.clone(), server.url()).body("order")
    };
    let client = || crate::client::reqwest_client(version);
    let (time, first, second) = (VirtualTime::new(), server(), server());
    _ = time.run_async(write(client().with(HttpRetry::default()), &first).send()).await;
    let error = write(client(), &second).send_write().await.unwrap_err();
    [!time.waits().is_empty(), Verdict::of(&error).is_not_applied()]
}

#[tokio::test]
async fn a_redirected_write_is_not_repeated() {
    for (index, later) in
        [passes_on as Later, keeps_a_clone, has_its_own_waker, spawns].into_iter().enumerate()
    {
        for (method, script) in [
            (Method::POST, vec![with_header(303, "location", "/"), status(429)]),
            (Method::POST, vec![Act::RedirectAndStop]),
            (Method::PATCH, vec![with_header(302, "location", "/"), status(429)]),
        ] {
            let seen = is_repeated(later, Version::HTTP_11, &method, || Server::running(&script));
            assert_eq!(seen.await, [false; 2], "middleware {index}: {method}");
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_write_that_was_refused_or_turned_away_is_still_retried() {
    for later in [passes_on as Later, keeps_a_clone] {
        for version in [Version::HTTP_11, Version::HTTP_2] {
            for method in [Method::POST, Method::PATCH] {
                for server in [|| Server::stopped(&[]), || Server::running(&[status(429)])] {
                    let seen = is_repeated(later, version, &method, server).await;
                    assert_eq!(seen, [true; 2], "{version:?}: {method}");
                }
            }
        }
    }
}
