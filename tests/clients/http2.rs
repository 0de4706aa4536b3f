//! What only an HTTP/2 server, or a proxy in front of a gRPC one, can do.

use std::net::SocketAddr;

use h2::Reason;
use h2::server::SendResponse;
use hyper::body::Bytes;
use tokio::net::TcpListener;

use crate::grpc::{class_at, endpoint};
use crate::http_clients::{Client, Request};
use crate::tries::Class;

async fn serve(reply: impl Fn(SendResponse<Bytes>) + Copy + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(async move {
                let mut connection = h2::server::handshake(socket).await.unwrap();
                // Dropping a request would reset its stream.
                let mut requests = Vec::new();
                while let Some(Ok((request, respond))) = connection.accept().await {
                    requests.push(request);
                    reply(respond);
                }
            });
        }
    });
    address
}

async fn grpc_class_of_page(status: u16, body: &'static [u8]) -> Class {
    let address = serve(move |mut respond| {
        let head = hyper::Response::builder().status(status).body(()).unwrap();
        respond.send_response(head, false).unwrap().send_data(body.into(), true).unwrap();
    });
    class_at(endpoint(address.await)).await
}

#[tokio::test]
async fn of_all_resets_only_a_refused_stream_was_not_applied() {
    for (reason, class) in [
        (Reason::REFUSED_STREAM, Class::NotApplied),
        (Reason::INTERNAL_ERROR, Class::Transient),
        (Reason::CANCEL, Class::Transient),
    ] {
        let address = serve(move |mut respond| respond.send_reset(reason)).await;
        let request = Request { is_http2: true, ..Request::to(format!("http://{address}")) };
        for client in Client::ALL.into_iter().filter(|client| *client != Client::Ureq) {
            assert_eq!(client.class_of(&request).await, class, "{client:?}: {reason:?}");
        }
        assert_eq!(class_at(endpoint(address)).await, class, "tonic: {reason:?}");
    }
}

#[tokio::test]
async fn a_proxys_page_in_place_of_grpc_counts_as_its_status_whatever_its_body() {
    for body in [&b""[..], b"<html>sorry</html>"] {
        for status in [429, 500, 502, 503, 504] {
            assert_eq!(grpc_class_of_page(status, body).await, Class::Transient, "{status}");
        }
        for status in [400, 403, 404] {
            assert_eq!(grpc_class_of_page(status, body).await, Class::Permanent, "{status}");
        }
    }
    assert_eq!(grpc_class_of_page(200, b"<html>welcome</html>").await, Class::Unknown);
}

#[tokio::test]
async fn a_grpc_reply_cut_inside_a_message_or_before_its_trailers_is_transient() {
    for body in [&b"\0\0\0\0\x09a"[..], b"\0\0\0\0\0"] {
        assert_eq!(grpc_class_of_page(200, body).await, Class::Transient, "{body:?}");
    }
}
