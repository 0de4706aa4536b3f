//! What only an HTTP/2 server, or a proxy in front of a gRPC one, can do.

use std::net::SocketAddr;

use h2::Reason;
use h2::server::SendResponse;
use hyper::body::Bytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::grpc::{class_at, endpoint};
use crate::http_clients::{Client, Request};
use crate::tries::Class;

/// Each connection gets its own copy of `reply`.
pub async fn serve(
    mut reply: impl FnMut(SendResponse<Bytes>) + Copy + Send + 'static,
) -> SocketAddr {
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
        assert_class(address, class, &format!("{reason:?}")).await;
    }
}

async fn assert_class(address: SocketAddr, class: Class, case: &str) {
    let request = Request { is_http2: true, ..Request::to(format!("http://{address}")) };
    for client in Client::ALL.into_iter().filter(|client| *client != Client::Ureq) {
        assert_eq!(client.class_of(&request).await, client.sees(class), "{client:?}: {case}");
    }
    assert_eq!(class_at(endpoint(address)).await, class, "tonic: {case}");
}

/// Answers the first request's headers with `frames`, and closes. h2's own server cannot be made to
/// leave out a stream that it has seen.
async fn answer_with(mut socket: TcpStream, frames: Vec<u8>) -> std::io::Result<()> {
    const SETTINGS: [u8; 9] = [0, 0, 0, 4, 0, 0, 0, 0, 0];
    const HEADERS: u8 = 1;

    socket.write_all(&SETTINGS).await?;
    let (mut preface, mut head) = ([0; 24], [0; 9]);
    socket.read_exact(&mut preface).await?;
    while head[3] != HEADERS {
        socket.read_exact(&mut head).await?;
        socket.read_exact(&mut vec![0; u16::from_be_bytes([head[1], head[2]]).into()]).await?;
    }
    socket.write_all(&frames).await?;
    socket.shutdown().await?;
    socket.read_to_end(&mut Vec::new()).await.map(drop)
}

#[tokio::test]
async fn only_a_stream_that_a_graceful_goaway_leaves_out_was_not_applied() {
    const STATUS_200: [u8; 10] = [0, 0, 1, 1, 4, 0, 0, 0, 1, 0x88];
    let goaway = |last, code| vec![0, 0, 8, 7, 0, 0, 0, 0, 0, 0, 0, 0, last, 0, 0, 0, code];
    for (case, frames, class) in [
        ("left out", goaway(0, 0), Class::NotApplied),
        ("included", goaway(1, 0), Class::Transient),
        ("included, with an error", goaway(1, 2), Class::Transient),
        ("answered, then left out", [&STATUS_200[..], &goaway(0, 0)].concat(), Class::Transient),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(answer_with(socket, frames.clone()));
            }
        });
        assert_class(address, class, case).await;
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
