//! A write that is applied and then redirected must not be repeated for the second request's fault.

use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;

use hyper::Method;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::{refusing_address, secs};

use crate::http_clients::{Client, Request};
use crate::tries::Class;

/// Those that have a `send_write`.
pub fn writing_clients() -> impl Iterator<Item = Client> {
    reqwest_clients().chain([Client::Ureq])
}

fn reqwest_clients() -> impl Iterator<Item = Client> {
    use Client::{Reqwest, Reqwest012, Reqwest012Blocking, ReqwestBlocking};
    [Reqwest, ReqwestBlocking, Reqwest012, Reqwest012Blocking].into_iter()
}

async fn redirecting(status: u16, location: &str) -> Server {
    Server::replying([Reply::status(status, &[("location", location)])]).await.unwrap()
}

#[retry(max_attempts = 3, on = NotApplied)]
async fn write(client: Client, request: &Request) -> anyhow::Result<Vec<u32>> {
    client.post(request.clone()).await
}

const WRITES: [Method; 4] = [Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

#[tokio::test]
async fn a_write_is_sent_once_whatever_it_is_redirected_to() {
    let (_socket, refusing) = refusing_address().unwrap();
    for location in [&format!("http://{refusing}"), "http://receipts.invalid", "/receipt", "/"] {
        for status in [301, 302, 303, 307, 308] {
            let cases = reqwest_clients().flat_map(|client| WRITES.map(|method| (client, method)));
            for (client, method) in cases.chain([(Client::Ureq, Method::POST)]) {
                let redirect = Reply::status(status, &[("location", location)]);
                let server = Server::replying([redirect, Reply::status(429, &[])]).await.unwrap();
                let case = format!("{client:?}: {method}, {status} to {location}");
                let request = Request { method: Some(method), ..Request::to(&server.url) };
                let time = VirtualTime::new();
                assert!(time.run_async(write(client, &request)).await.is_err(), "{case}");
                assert!(time.waits().is_empty(), "{case}");
            }
        }
    }
}

#[tokio::test]
async fn a_write_of_any_method_that_is_turned_away_with_no_redirect_is_sent_again() {
    for (client, method) in reqwest_clients().flat_map(|it| WRITES.map(|method| (it, method))) {
        let server = Server::replying([Reply::status(429, &[]), Reply::ok("[7]")]).await.unwrap();
        let request = Request { method: Some(method), ..Request::to(&server.url) };
        assert_eq!(VirtualTime::new().run_async(write(client, &request)).await.unwrap(), [7]);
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
        assert_eq!(error.to_string(), "HTTP status 429", "{client:?}");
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
        let request = Request { is_http2: true, ..Request::to(format!("http://{address}")) };
        for client in reqwest_clients() {
            assert_eq!(client.class_of(&request).await, class, "{client:?}");
        }
    }
}

#[tokio::test]
async fn a_write_follows_307_and_308_with_its_body() {
    for (status, client) in reqwest_clients().flat_map(|client| [(307, client), (308, client)]) {
        let moved = Server::replying([Reply::ok("[7]")]).await.unwrap();
        let server = redirecting(status, &moved.url).await;
        let request = Request { body: "order".into(), ..Request::to(&server.url) };
        assert_eq!(client.post(request).await.unwrap(), [7]);
        assert_eq!(moved.received()[0].body(), "order", "{client:?}: {status}");
    }
}

#[tokio::test]
async fn a_redirect_loop_is_permanent() {
    for (status, is_bare) in [(302, true), (307, false)] {
        let server = redirecting(status, "/").await;
        let request = Request { is_bare, ..Request::to(&server.url) };
        for client in writing_clients() {
            assert_eq!(client.class_of(&request).await, Class::Permanent, "{client:?}: {status}");
        }
    }
}

#[tokio::test]
async fn a_proxy_that_refuses_a_plain_request_applied_nothing() {
    let ((_proxy, proxy), (_server, server)) =
        (refusing_address().unwrap(), refusing_address().unwrap());
    let proxy = Some(format!("http://{proxy}"));
    let request = Request { proxy, ..Request::to(format!("http://{server}")) };
    for client in reqwest_clients() {
        assert_eq!(client.class_of(&request).await, Class::NotApplied, "{client:?}");
    }
}
