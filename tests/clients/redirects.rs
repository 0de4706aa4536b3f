//! A write that is applied and then redirected must not be repeated for the second request's fault.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::sync::mpsc;

use hyper::Method;
use retry_runtime::http::RequestExt;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::{refusing_address, secs};

use crate::http_clients::{Client, Request};
use crate::tries::{Class, class_of};

/// hyper follows no redirects.
pub fn following_clients() -> impl Iterator<Item = Client> {
    Client::ALL.into_iter().filter(|client| *client != Client::Hyper)
}

fn reqwest_clients() -> impl Iterator<Item = Client> {
    following_clients().filter(|client| *client != Client::Ureq)
}

async fn redirecting(status: u16, location: &str) -> Server {
    Server::replying([Reply::status(status, &[("location", location)])]).await.unwrap()
}

#[retry(max_attempts = 3, on = NotApplied)]
async fn write(client: Client, request: &Request) -> anyhow::Result<Vec<u32>> {
    client.post(request.clone()).await
}

/// `send_write` watches a different part of each.
pub fn posts_to(url: &str) -> [Request; 3] {
    let order = Request { body: "order".into(), ..Request::to(url) };
    [Request::to(url), order.clone(), Request { content_type: Some("text/x-order"), ..order }]
}

fn posts_received(server: &Server) -> usize {
    server.received().iter().filter(|request| request.method() == "POST").count()
}

#[tokio::test]
async fn a_write_is_sent_once_whatever_it_is_redirected_to() {
    let (_socket, refusing) = refusing_address().unwrap();
    for location in [&format!("http://{refusing}"), "http://receipts.invalid", "/receipt", "/"] {
        for (status, client) in following_clients().flat_map(|it| [(301, it), (302, it), (303, it)])
        {
            let redirect = Reply::status(status, &[("location", location)]);
            let server = Server::start(move |request, _| match request.method().as_str() {
                "POST" => redirect.clone(),
                _ => Reply::status(429, &[]),
            });
            let server = server.await.unwrap();
            for (request, is_bare) in
                posts_to(&server.url).into_iter().flat_map(|it| [(it.clone(), true), (it, false)])
            {
                let request = Request { is_bare, ..request };
                assert!(VirtualTime::new().run_async(write(client, &request)).await.is_err());
            }
            assert_eq!(posts_received(&server), 6, "{client:?}: {status} to {location}");
        }
    }
}

#[tokio::test]
async fn a_write_is_sent_once_when_its_redirect_comes_before_its_body_is_read() {
    for client in reqwest_clients() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let (report, connections) = mpsc::channel();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take(6) {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let is_post = head[0].starts_with("POST");
                let status = if is_post { "303 See Other\r\nlocation: /" } else { "429 Busy" };
                let reply = format!("HTTP/1.1 {status}\r\ncontent-length: 0\r\n\r\n");
                // The connection stays open, with the upload unread.
                report.send((is_post, stream.try_clone().unwrap())).unwrap();
                stream.write_all(reply.as_bytes()).unwrap();
            }
        });
        let request =
            Request { body: vec![0; 16 << 20], timeout: Some(secs(10)), ..Request::to(url) };
        let error = VirtualTime::new().run_async(write(client, &request)).await.unwrap_err();
        assert_eq!(error.to_string(), "HTTP status 429 Too Many Requests", "{client:?}");
        assert_eq!(connections.try_iter().filter(|(is_post, _)| *is_post).count(), 1, "{client:?}");
    }
}

#[cfg(feature = "grpc")]
#[tokio::test]
async fn http2_hides_no_redirect_and_loses_no_proof() {
    let reply = |redirects: bool| {
        let mut has_redirected = !redirects;
        move |mut respond: h2::server::SendResponse<_>| {
            let status = if std::mem::replace(&mut has_redirected, true) { 429 } else { 303 };
            let head = hyper::Response::builder().status(status).header("location", "/");
            respond.send_response(head.body(()).unwrap(), true).unwrap();
        }
    };
    for (redirects, class) in [(true, Class::Transient), (false, Class::NotApplied)] {
        let address = crate::http2::serve(reply(redirects)).await;
        for request in posts_to(&format!("http://{address}")) {
            let request = Request { is_http2: true, ..request };
            for client in reqwest_clients() {
                assert_eq!(client.class_of(&request).await, class, "{client:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_write_follows_307_and_308_and_is_retried_there() {
    // Beneath a middleware, no redirect can be told from a 303.
    let clients = reqwest_clients().filter(|client| *client != Client::Middleware);
    for (status, client) in clients.flat_map(|client| [(307, client), (308, client)]) {
        let moved = Server::replying([Reply::status(429, &[]), Reply::ok("[7]")]).await.unwrap();
        let server = redirecting(status, &moved.url).await;
        let request = Request { body: "order".into(), ..Request::to(&server.url) };
        assert_eq!(VirtualTime::new().run_async(write(client, &request)).await.unwrap(), [7]);
        let bodies: Vec<_> = moved.received().iter().map(|got| got.body().clone()).collect();
        assert_eq!(bodies, ["order", "order"], "{client:?}: {status}");
    }
}

/// The class of a write to `service.invalid`, whose URL has no port or address to compare, by each
/// async client.
async fn classes_by_name(method: &Method, address: SocketAddr) -> [Class; 3] {
    macro_rules! client {
        ($reqwest:ident) => {
            $reqwest::Client::builder()
                .no_proxy()
                .resolve("service.invalid", address)
                .build()
                .unwrap()
        };
    }
    macro_rules! class {
        ($client:expr) => {{
            let client = $client;
            let write = || client.request(method.clone(), "http://service.invalid").body("edit");
            class_of(async || Ok(write().send_write().await?)).await
        }};
    }
    [
        class!(client!(reqwest)),
        class!(client!(reqwest_0_12)),
        class!(reqwest_middleware::ClientBuilder::new(client!(reqwest)).build()),
    ]
}

fn address_of(server: &Server) -> SocketAddr {
    server.url.trim_start_matches("http://").trim_end_matches('/').parse().unwrap()
}

/// It redirects every other request to the same URL, and turns the rest away.
async fn redirecting_to_itself(status: u16) -> Server {
    let replies = [Reply::status(status, &[("location", "/")]), Reply::status(429, &[])];
    Server::start(move |_, number| replies[number % 2].clone()).await.unwrap()
}

#[tokio::test]
async fn a_write_that_keeps_its_body_through_a_redirect_has_proof_only_without_one() {
    let (_socket, refusing) = refusing_address().unwrap();
    let limited = Server::replying([Reply::status(429, &[])]).await.unwrap();
    for method in [Method::PUT, Method::PATCH, Method::DELETE] {
        for address in [refusing, address_of(&limited)] {
            assert_eq!(classes_by_name(&method, address).await, [Class::NotApplied; 3], "{method}");
        }
        for status in [301, 302] {
            for server in [
                redirecting(status, &format!("http://{refusing}")).await,
                redirecting(status, &limited.url).await,
                redirecting_to_itself(status).await,
            ] {
                let classes = classes_by_name(&method, address_of(&server)).await;
                assert_eq!(classes, [Class::Transient; 3], "{method}: {status}");
            }
        }
    }
}

#[tokio::test]
async fn a_blocking_patch_that_is_redirected_gives_no_proof() {
    let (_socket, refusing) = refusing_address().unwrap();
    for server in
        [redirecting(302, &format!("http://{refusing}")).await, redirecting_to_itself(302).await]
    {
        let address = address_of(&server);
        let patch = move || {
            let client = reqwest::blocking::Client::builder().no_proxy();
            let client = client.resolve("service.invalid", address).build()?;
            Ok(client.patch("http://service.invalid").body("edit").send_write().map(drop)?)
        };
        let class = class_of(async || tokio::task::spawn_blocking(patch).await?).await;
        assert_eq!(class, Class::Transient);
    }
}

#[tokio::test]
async fn write_redirects_follows_no_301_302_or_303() {
    let target = Server::replying([Reply::ok("[]")]).await.unwrap();
    for (status, client) in reqwest_clients().flat_map(|it| [(301, it), (302, it), (303, it)]) {
        let server = redirecting(status, &target.url).await;
        let request = Request { uses_write_redirects: true, ..Request::to(&server.url) };
        // The redirect is the response, and it holds no JSON.
        assert!(client.post(request).await.is_err(), "{client:?}: {status}");
    }
    assert!(target.received().is_empty());
}

#[tokio::test]
async fn a_redirect_loop_is_permanent() {
    for (status, is_bare) in [(302, true), (307, false)] {
        let server = redirecting(status, "/").await;
        let request =
            Request { is_bare, uses_write_redirects: !is_bare, ..Request::to(&server.url) };
        for client in following_clients() {
            assert_eq!(client.class_of(&request).await, Class::Permanent, "{client:?}: {status}");
        }
    }
}

#[tokio::test]
async fn a_port_that_the_resolver_chose_is_no_sign_of_a_redirect() {
    let (_socket, refusing) = refusing_address().unwrap();
    let client = reqwest::Client::builder().no_proxy().resolve("service.invalid", refusing);
    let client = client.build().unwrap();
    for url in ["http://service.invalid", &format!("http://service.invalid:{}", refusing.port())] {
        let class = class_of(async || Ok(client.post(url).send_write().await?)).await;
        assert_eq!(class, Class::NotApplied, "{url}");
    }
}

#[tokio::test]
async fn a_proxys_address_is_no_sign_of_a_redirect_where_reqwest_names_the_proxy() {
    let ((_proxy, proxy), (_server, server)) =
        (refusing_address().unwrap(), refusing_address().unwrap());
    let proxy = Some(format!("http://{proxy}"));
    let request = Request { proxy, ..Request::to(format!("http://{server}")) };
    assert_eq!(Client::Reqwest.class_of(&request).await, Class::NotApplied);
    assert_eq!(Client::Reqwest012.class_of(&request).await, Class::Transient);
}
