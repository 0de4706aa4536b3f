//! A write that is applied and then redirected must not be repeated for the second request's fault.

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::refusing_address;

use crate::http_clients::{Client, Request};
use crate::tries::Class;

/// hyper follows no redirects.
fn following_clients() -> impl Iterator<Item = Client> {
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

#[tokio::test]
async fn a_guarded_write_is_sent_once_whatever_it_is_redirected_to() {
    let (_socket, refusing) = refusing_address().unwrap();
    let limited = Server::replying([Reply::status(429, &[])]).await.unwrap();
    for location in [&format!("http://{refusing}"), &limited.url] {
        for status in [301, 302, 303] {
            for client in following_clients() {
                let server = redirecting(status, location).await;
                let request = Request { guards_writes: true, ..Request::to(&server.url) };
                // The redirect is the response, and it holds no JSON.
                assert!(VirtualTime::new().run_async(write(client, &request)).await.is_err());
                assert_eq!(server.received().len(), 1, "{client:?}: {status}");
            }
        }
    }
    assert!(limited.received().is_empty());
}

#[tokio::test]
async fn a_guarded_write_follows_307_and_308_and_is_retried_there() {
    for status in [307, 308] {
        for client in reqwest_clients() {
            let moved =
                Server::replying([Reply::status(429, &[]), Reply::ok("[7]")]).await.unwrap();
            let server = redirecting(status, &moved.url).await;
            let request = Request { guards_writes: true, ..Request::to(&server.url) };
            assert_eq!(VirtualTime::new().run_async(write(client, &request)).await.unwrap(), [7]);
            let methods: Vec<_> = moved.received().iter().map(|got| got.method().clone()).collect();
            assert_eq!(methods, ["POST", "POST"], "{client:?}: {status}");
        }
    }
}

#[tokio::test]
async fn a_redirect_loop_is_permanent() {
    for (status, guards_writes) in [(302, false), (307, true)] {
        let server = redirecting(status, "/").await;
        let request = Request { guards_writes, ..Request::to(&server.url) };
        for client in reqwest_clients() {
            assert_eq!(client.class_of(&request).await, Class::Permanent, "{client:?}: {status}");
        }
    }
    let server = redirecting(302, "/").await;
    assert_eq!(Client::Ureq.class_of(&Request::to(&server.url)).await, Class::Permanent);
}

#[tokio::test]
async fn a_default_reqwest_shows_a_failed_connection_to_somewhere_else() {
    let (_socket, refusing) = refusing_address().unwrap();
    for location in [&format!("http://{refusing}"), "http://receipts.invalid"] {
        let server = redirecting(303, location).await;
        for client in reqwest_clients() {
            let class = client.class_of(&Request::to(&server.url)).await;
            assert_eq!(class, Class::Transient, "{client:?}: {location}");
        }
    }
}

#[tokio::test]
async fn a_port_that_the_resolver_chose_is_no_sign_of_a_redirect() {
    let (_socket, refusing) = refusing_address().unwrap();
    let client = reqwest::Client::builder().no_proxy().resolve("service.invalid", refusing);
    let client = client.build().unwrap();
    for url in ["http://service.invalid", &format!("http://service.invalid:{}", refusing.port())] {
        let class = crate::tries::class_of(async || Ok(client.post(url).send().await?)).await;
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
