//! A middleware between `HttpRetry` and reqwest hides no redirect, costs no retry, and is obeyed.

use futures::future::BoxFuture;
use hyper::http::Extensions;
use hyper::{Method, Version};
use reqwest::{Request, Response};
use reqwest_middleware::{Next, Result};
use retry_runtime::http::HttpRetry;
use retry_runtime::test_util::VirtualTime;

use crate::client::reqwest_client;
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

fn yields<'a>(request: Request, extensions: &'a mut Extensions, next: Next<'a>) -> Sending<'a> {
    Box::pin(async move {
        tokio::task::yield_now().await;
        next.run(request, extensions).await
    })
}

fn moves<'a>(mut request: Request, extensions: &'a mut Extensions, next: Next<'a>) -> Sending<'a> {
    request.url_mut().set_path("/signed");
    next.run(request, extensions)
}

fn wraps<'a>(mut request: Request, extensions: &'a mut Extensions, next: Next<'a>) -> Sending<'a> {
    let body = String::from_utf8_lossy(request.body().unwrap().as_bytes().unwrap());
    *request.body_mut() = Some(format!("<envelope>{body}</envelope>").into());
    next.run(request, extensions)
}

/// Neither the request's URL nor the outcome's is then one that the client saw.
fn moves_and_hides<'a>(
    request: Request,
    extensions: &'a mut Extensions,
    next: Next<'a>,
) -> Sending<'a> {
    Box::pin(async move {
        let outcome = moves(request, extensions, next).await;
        let response = outcome.map_err(reqwest_middleware::Error::without_url)?;
        Ok(hyper::Response::<reqwest::Body>::from(response).into())
    })
}

const ALL: [Later; 6] = [passes_on, keeps_a_clone, yields, moves, wraps, moves_and_hides];

async fn is_retried(later: Later, version: Version, method: &Method, server: &Server) -> bool {
    let client = reqwest_client(version, HttpRetry::default()).with(later).build();
    let time = VirtualTime::new();
    _ = time.run_async(client.request(method.clone(), server.url()).body("order").send()).await;
    !time.waits().is_empty()
}

#[tokio::test]
async fn a_redirected_write_is_not_repeated() {
    for (index, later) in ALL.into_iter().enumerate() {
        for (method, script) in [
            (Method::POST, vec![with_header(303, "location", "/"), status(429)]),
            (Method::POST, vec![with_header(307, "location", "/next"), status(429)]),
            (Method::POST, vec![Act::RedirectAndStop]),
            (Method::PATCH, vec![with_header(302, "location", "/"), status(429)]),
        ] {
            let server = Server::running(&script);
            let is_retried = is_retried(later, Version::HTTP_11, &method, &server).await;
            assert!(!is_retried, "middleware {index}: {:?}", server.lines());
        }
    }
}

#[tokio::test]
async fn a_write_that_was_refused_or_turned_away_is_still_retried() {
    for (index, later) in ALL.into_iter().enumerate() {
        for version in [Version::HTTP_11, Version::HTTP_2] {
            for server in [Server::stopped(&[]), Server::running(&[status(429)])] {
                let is_retried = is_retried(later, version, &Method::PATCH, &server).await;
                assert!(is_retried, "middleware {index}: {version:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_body_that_it_rewrites_arrives_whole() {
    let server = Server::running(&[status(429), status(200)]);
    assert!(is_retried(wraps, Version::HTTP_11, &Method::POST, &server).await);
    assert_eq!(server.bodies(), vec![Some("<envelope>order</envelope>".into()); 2]);
}

#[tokio::test]
async fn another_requests_redirect_costs_a_write_its_retry_only_if_its_url_was_changed() {
    /// Fetches a token through the same client first, and is redirected on the way.
    fn logs_in<'a>(
        request: Request,
        extensions: &'a mut Extensions,
        next: Next<'a>,
    ) -> Sending<'a> {
        Box::pin(async move {
            let login = Server::running(&[with_header(302, "location", "/token"), status(200)]);
            extensions.get::<reqwest::Client>().unwrap().get(login.url()).send().await?;
            next.run(request, extensions).await
        })
    }
    for (later, is_retried) in [(passes_on as Later, true), (moves, false)] {
        for server in [Server::stopped(&[]), Server::running(&[status(429)])] {
            let plain = crate::client::write_client(Version::HTTP_11);
            let client = reqwest_middleware::ClientBuilder::new((*plain).clone());
            let client = client.with(HttpRetry::default().for_client(&plain)).with(logs_in);
            let post = client.with(later).build().post(server.url() + "orders#part");
            let time = VirtualTime::new();
            _ = time.run_async(post.with_extension(plain.into_inner()).send()).await;
            assert_eq!(!time.waits().is_empty(), is_retried);
        }
    }
}
