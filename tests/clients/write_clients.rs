//! What `WriteClient` does with each of reqwest's four clients.

use hyper::header::{CONNECTION, HeaderMap, HeaderValue};
use retry_runtime::Verdict;
use retry_runtime::http::{ResponseExt, StatusError, WriteClient};
use retry_tests::http_server::{Reply, Server};
use tokio::runtime::Runtime;

fn is_proven(error: &(dyn std::error::Error + 'static)) -> bool {
    assert_eq!(StatusError::find(error).unwrap().status(), 429);
    Verdict::of(error).is_not_applied()
}

/// `$finish` turns what a client's method gives into its result, and `$stream` is a body that cannot
/// be sent twice.
macro_rules! tests {
    ($name:ident, $reqwest:ident $(::$blocking:ident)?, $finish:ident, $stream:expr) => {
        mod $name {
            use $reqwest::redirect::Policy;
            use $reqwest$(::$blocking)?::{Body, Client};

            use super::*;

            fn client() -> WriteClient<Client> {
                WriteClient::new(Client::builder().no_proxy()).unwrap()
            }

            #[test]
            fn the_request_goes_out_as_send_would_send_it() {
                let runtime = Runtime::new().unwrap();
                let server = runtime.block_on(Server::replying([Reply::ok("")])).unwrap();
                let defaults = HeaderMap::from_iter([(CONNECTION, HeaderValue::from_static("close"))]);
                let builder = Client::builder().no_proxy().default_headers(defaults);
                let client = WriteClient::new(builder).unwrap();
                let posts = || [client.post(&server.url), client.post(&server.url).body("pizza")];
                for (plain, write) in posts().into_iter().zip(posts()) {
                    $finish!(runtime, plain.send()).unwrap();
                    $finish!(runtime, client.send_write(write)).unwrap();
                    let seen: Vec<_> = server.received().drain(..).map(|it| format!("{it:?}")).collect();
                    assert_eq!(seen[0], seen[1]);
                }
            }

            #[test]
            fn a_307_or_308_that_is_not_followed_is_a_permanent_error() {
                let (runtime, client) = (Runtime::new().unwrap(), client());
                for status in [307, 308] {
                    let moved = Reply::status(status, &[("location", "/moved")]);
                    let server = runtime.block_on(Server::replying([moved])).unwrap();
                    let upload = client.post(&server.url).body($stream);
                    let error = $finish!(runtime, client.send_write(upload)).unwrap_err();
                    assert!(Verdict::of(&error).is_permanent());
                    assert_eq!(StatusError::find(&error).unwrap().headers()["location"], "/moved");
                }
            }

            #[test]
            fn the_users_redirect_policy_decides() {
                let runtime = Runtime::new().unwrap();
                let builder = Client::builder().no_proxy();
                let client = WriteClient::with_redirect(builder, Policy::none()).unwrap();
                let replies = [303, 307].map(|status| Reply::status(status, &[("location", "/")]));
                let server = runtime.block_on(Server::replying(replies)).unwrap();
                let write = || $finish!(runtime, client.send_write(client.post(&server.url)));
                assert_eq!(write().unwrap().status(), 303);
                assert_eq!(write().unwrap_err().status().unwrap(), 307);
                assert_eq!(server.received().len(), 2);
            }

            #[test]
            fn a_redirect_is_seen_however_the_request_was_made() {
                let (runtime, client) = (Runtime::new().unwrap(), client());
                let replies = [Reply::status(303, &[("location", "/b")]), Reply::status(429, &[])];
                let server = Server::start(move |_, number| replies[number % 2].clone());
                let server = runtime.block_on(server).unwrap();
                let address = server.url.trim_start_matches("http://");
                let other = Client::builder().no_proxy().build().unwrap();
                for request in [
                    other.post(&server.url),
                    client.post(format!("HTTP://user:password@{address}/a/../é ^|?#part")),
                    client.post(format!("http://{address}?q='é' ^|")),
                ] {
                    assert!(!is_proven(&$finish!(runtime, client.send_write(request)).unwrap_err()));
                }
            }

            #[test]
            fn an_earlier_redirect_costs_no_proof() {
                let (runtime, client) = (Runtime::new().unwrap(), client());
                let replies = [Reply::status(303, &[("location", "/")]), Reply::status(429, &[])];
                let server = runtime.block_on(Server::replying(replies)).unwrap();
                let write = || $finish!(runtime, client.send_write(client.post(&server.url)));
                assert_eq!([(); 2].map(|()| is_proven(&write().unwrap_err())), [false, true]);
            }

            #[test]
            fn check_status_and_body_keeps_the_body_and_proves_nothing() {
                let (runtime, client) = (Runtime::new().unwrap(), client());
                let busy = Reply::CloseAfter("HTTP/1.1 429 \r\nconnection: close\r\n\r\nspent");
                let server = runtime.block_on(Server::replying([busy, Reply::ok("fine")])).unwrap();
                let get = || {
                    let response = $finish!(runtime, client.get(&server.url).send()).unwrap();
                    $finish!(runtime, response.check_status_and_body())
                };
                let error = get().unwrap_err();
                assert_eq!((error.body(), is_proven(&error)), (&b"spent"[..], false));
                assert_eq!($finish!(runtime, get().unwrap().text()).unwrap(), "fine");
            }
        }
    };
}

macro_rules! awaited {
    ($runtime:ident, $future:expr) => {{
        let future = $future;
        $runtime.block_on(future)
    }};
}

macro_rules! returned {
    ($runtime:ident, $result:expr) => {
        $result
    };
}

tests!(async_0_13, reqwest, awaited, Body::wrap(String::from("report")));
tests!(async_0_12, reqwest_0_12, awaited, Body::wrap(String::from("report")));
tests!(blocking_0_13, reqwest::blocking, returned, Body::new(&b"report"[..]));
tests!(blocking_0_12, reqwest_0_12::blocking, returned, Body::new(&b"report"[..]));

/// Whether a write keeps its proof when, while it runs, the client follows this many redirects from
/// `path`.
async fn keeps_proof_beside(path: &str, redirects: usize) -> bool {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let builder = reqwest::Client::builder().no_proxy();
    let client = WriteClient::with_redirect(builder, reqwest::redirect::Policy::none()).unwrap();
    let others = async {
        let (mut writes, _) = listener.accept().await.unwrap();
        for _ in 0..redirects {
            let answer = async {
                let (mut socket, _) = listener.accept().await.unwrap();
                assert!(socket.read(&mut [0; 1024]).await.unwrap() > 0);
                let moved = b"HTTP/1.1 302 \r\nlocation: /next\r\nconnection: close\r\n\r\n";
                socket.write_all(moved).await.unwrap();
            };
            tokio::join!(client.get(format!("{url}{path}")).send(), answer).0.unwrap();
        }
        assert!(writes.read(&mut [0; 1024]).await.unwrap() > 0);
        writes.write_all(b"HTTP/1.1 429 \r\ncontent-length: 0\r\n\r\n").await.unwrap();
    };
    let (sent, ()) = tokio::join!(client.send_write(client.post(format!("{url}/orders"))), others);
    is_proven(&sent.unwrap_err())
}

#[tokio::test]
async fn only_a_redirect_of_its_own_url_or_a_flood_of_others_costs_a_write_its_proof() {
    assert!(keeps_proof_beside("/menu", 100).await);
    assert!(keeps_proof_beside("/orders?page=2", 1).await);
    assert!(!keeps_proof_beside("/orders", 1).await);
    assert!(!keeps_proof_beside("/menu", 2049).await);
}
