//! Each fault against each HTTP client.

use std::time::Duration;

use futures::future::join_all;
use retry_runtime::http::ResponseExt;
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::{millis, refusing_address, secs};

use crate::http::HALF_A_BODY;
use crate::http_clients::{Client, Request};
use crate::tries::Class;

const HALF_A_CHUNK: &str = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\na\r\n[1, 2";
/// Only the JSON shows that this one is not whole.
const HALF_WITH_NO_LENGTH: &str = "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n[1, 2";

/// The class of a reply, checked against the requests that the server received.
async fn class_of_reply(client: Client, reply: &Reply, timeout: Option<Duration>) -> Class {
    let server = Server::replying([reply.clone()]).await.unwrap();
    let class = client.class_of(&Request { timeout, ..Request::to(&server.url) }).await;
    assert_eq!(server.received().len(), class.runs(), "{client:?}");
    class
}

async fn assert_every_client(request: &Request, class: Class) {
    for client in Client::ALL {
        assert_eq!(client.class_of(request).await, client.sees(class), "{client:?}");
    }
}

#[tokio::test]
async fn every_client_reads_a_good_reply() {
    let server = Server::replying([Reply::ok("[1, 2]")]).await.unwrap();
    for client in Client::ALL {
        assert_eq!(client.post(Request::to(&server.url)).await.unwrap(), [1, 2], "{client:?}");
    }
}

#[tokio::test]
async fn statuses() {
    let table: [(Class, &[u16]); 4] = [
        (Class::NotApplied, &[421, 425, 429]),
        (Class::Transient, &[408, 500, 502, 503, 504, 520, 524, 529]),
        (Class::Unknown, &[507]),
        (Class::Permanent, &[400, 401, 403, 404, 409, 422, 501, 505]),
    ];
    for (class, statuses) in table {
        for &status in statuses {
            for client in Client::ALL {
                let found = class_of_reply(client, &Reply::status(status, &[]), None).await;
                assert_eq!(found, client.sees(class), "{client:?}: {status}");
            }
        }
    }
}

#[tokio::test]
async fn a_refused_connection_was_not_applied() {
    let (_socket, address) = refusing_address().unwrap();
    assert_every_client(&Request::to(format!("http://{address}")), Class::NotApplied).await;
}

#[tokio::test]
async fn a_failed_lookup_was_not_applied_whatever_the_name() {
    for url in ["http://service.invalid", "https://certificates.invalid"] {
        assert_every_client(&Request::to(url), Class::NotApplied).await;
    }
}

#[tokio::test]
async fn a_connection_closed_before_or_during_the_reply_is_transient() {
    for sent in ["", "HTTP/1.1 20", HALF_A_BODY, HALF_A_CHUNK, HALF_WITH_NO_LENGTH] {
        for client in Client::ALL {
            let class = class_of_reply(client, &Reply::CloseAfter(sent), None).await;
            assert_eq!(class, Class::Transient, "{client:?}: {sent}");
        }
    }
}

#[tokio::test]
async fn a_timeout_before_or_during_the_reply_is_transient() {
    let check = async |(client, sent)| {
        let class = class_of_reply(client, &Reply::StallAfter(sent), Some(millis(2000))).await;
        assert_eq!(class, Class::Transient, "{client:?}: {sent}");
    };
    let cases =
        ["", HALF_A_BODY, HALF_A_CHUNK].map(|sent| Client::ALL.map(|client| (client, sent)));
    join_all(cases.into_iter().flatten().map(check)).await;
}

#[tokio::test]
async fn a_whole_body_that_is_not_json_is_not_transient() {
    for body in ["<html>", "", "{}"] {
        for client in Client::ALL {
            // These two leave the parsing to their caller, so nothing says that it was a reply.
            let is_bare = matches!(client, Client::Hyper | Client::ReqwestBlocking);
            assert_eq!(
                class_of_reply(client, &Reply::ok(body), None).await,
                if is_bare { Class::Unknown } else { Class::Permanent },
                "{client:?}: {body}"
            );
        }
    }
}

#[tokio::test]
async fn a_reply_that_is_not_http_is_unknown() {
    for client in Client::ALL {
        let class =
            class_of_reply(client, &Reply::CloseAfter("220 mail ready\r\n\r\n"), None).await;
        assert_eq!(class, Class::Unknown, "{client:?}");
    }
}

#[tokio::test]
async fn a_bad_url_is_permanent() {
    let (_socket, address) = refusing_address().unwrap();
    for url in ["/no/host", &format!("ftp://{address}")] {
        assert_every_client(&Request::to(url), Class::Permanent).await;
    }
}

#[tokio::test]
async fn a_proxy_that_opens_no_tunnel() {
    for (status, client) in
        [403, 407, 502].into_iter().flat_map(|status| Client::ALL.map(|client| (status, client)))
    {
        let proxy = Server::replying([Reply::status(status, &[])]).await.unwrap();
        let url = proxy.url.replace("http:", "https:");
        let request = Request { proxy: Some(proxy.url.clone()), ..Request::to(url) };
        // hyper-util reports a 403 as it does a 502, which has to be retried.
        let is_refusal = status == 407 || (status == 403 && client == Client::Ureq);
        let class = client.sees(if is_refusal { Class::Permanent } else { Class::NotApplied });
        assert_eq!(
            (client.class_of(&request).await, proxy.received().len()),
            (class, class.runs()),
            "{client:?}: {status}"
        );
    }
}

#[tokio::test]
async fn a_proxy_that_refuses_the_connection_applied_nothing() {
    let ((_proxy, proxy), (_server, server)) =
        (refusing_address().unwrap(), refusing_address().unwrap());
    let proxy = Some(format!("http://{proxy}"));
    let request = Request { proxy, ..Request::to(format!("https://{server}")) };
    assert_every_client(&request, Class::NotApplied).await;
}

#[tokio::test]
async fn ureq_keeps_a_hint_through_check_status() {
    let server = Server::replying([Reply::status(429, &[("retry-after", "7")])]).await.unwrap();
    let url = server.url.clone();
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build();
    let get = move || config.new_agent().get(url).call().unwrap().check_status().unwrap_err();
    assert_eq!(tokio::task::spawn_blocking(get).await.unwrap().retry_after(), Some(secs(7)));
}

#[tokio::test]
async fn ureq_tells_a_compressed_body_that_was_cut_from_a_corrupt_one() {
    let cut = "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: 12\r\n\r\n";
    let corrupt =
        "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: 12\r\n\r\nthis is text";
    for (sent, class) in [(cut, Class::Transient), (corrupt, Class::Permanent)] {
        assert_eq!(class_of_reply(Client::Ureq, &Reply::CloseAfter(sent), None).await, class);
    }
}
