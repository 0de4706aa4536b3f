//! Bodies that are streamed, large, or not yet complete.

use std::convert::Infallible;
use std::io;

use futures::channel::mpsc;
use futures::stream;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, StreamBody};
use hyper::Version;
use hyper::body::{Bytes, Frame};
use hyper::header::{HeaderMap, HeaderValue};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use retry_tests::script::millis;
use tower::{Layer, ServiceExt};

use crate::client::{Body, kinds, request};
use crate::server::{Act, Server, status};
use crate::{at_once, patient};

const LIMIT: usize = 64 * 1024;

/// A stream of this many bytes, in which a chunk that is lost or repeated shows.
fn stream_of(size: usize) -> (Body, Option<Bytes>) {
    let bytes: Vec<u8> = (0..251).cycle().take(size).collect();
    let chunks: Vec<_> = bytes.chunks(1000).map(Bytes::copy_from_slice).collect();
    (Body::of_chunks(stream::iter(chunks)), Some(bytes.into()))
}

#[tokio::test]
async fn a_stream_is_sent_again_up_to_the_limit_and_a_larger_one_once() {
    for kind in kinds() {
        for (retry, size, sent) in [
            (at_once(), LIMIT, 3),
            (at_once(), LIMIT + 1, 1),
            (at_once(), 10 * LIMIT, 1),
            (at_once().max_kept_bytes(10 * LIMIT), 10 * LIMIT, 3),
        ] {
            let (server, (body, bytes)) = (Server::running(&[status(503)]), stream_of(size));
            let answer = kind.with(retry).send(request("PUT", &server.url(), body)).await.unwrap();
            assert_eq!(answer, format!("503 {}", sent - 1));
            assert!(server.bodies() == vec![bytes; sent], "{size}");
        }
    }
}

#[tokio::test]
async fn a_body_in_memory_has_no_limit() {
    for kind in kinds() {
        let (server, bytes) = (Server::running(&[status(503)]), stream_of(10 * LIMIT).1);
        let request = request("PUT", &server.url(), Body::Bytes(bytes.clone().unwrap()));
        kind.with(at_once()).send(request).await.unwrap();
        assert!(server.bodies() == vec![bytes; 3]);
    }
}

#[tokio::test]
async fn a_large_stream_that_was_never_read_waits_for_the_server() {
    for kind in kinds() {
        let (server, (body, bytes)) = (Server::stopped(&[status(200)]), stream_of(10 * LIMIT));
        let start = async {
            tokio::time::sleep(millis(100)).await;
            server.start();
        };
        let client = kind.with(patient());
        let (answer, ()) = tokio::join!(client.send(request("POST", &server.url(), body)), start);
        assert_eq!(answer.unwrap(), "200 0");
        assert!(server.bodies() == [bytes]);
    }
}

#[tokio::test]
async fn a_stream_that_was_partly_sent_starts_again_and_the_part_is_never_completed() {
    for kind in kinds() {
        let server = Server::running(&[Act::Interrupt(503), status(200)]);
        let (client, (chunks, stream)) = (kind.with(at_once()), mpsc::unbounded());
        chunks.unbounded_send("first ").unwrap();
        let rest = async {
            while server.count() < 2 {
                tokio::time::sleep(millis(1)).await;
            }
            chunks.unbounded_send("second").unwrap();
            drop(chunks);
        };
        let request = request("PUT", &server.url(), Body::of_chunks(stream));
        assert_eq!(tokio::join!(client.send(request), rest).0.unwrap(), "200 1");
        server.idle_after(2).await;
        assert_eq!(server.bodies(), [None, Some("first second".into())]);
    }
}

#[tokio::test]
async fn a_part_is_never_completed_even_if_the_body_has_no_error_to_break_it_off() {
    for is_http2 in [false, true] {
        let server = Server::running(&[Act::Interrupt(503), status(200)]);
        let client = Client::builder(TokioExecutor::new()).http2_only(is_http2).build_http();
        let (chunks, stream) = mpsc::unbounded::<Result<_, Infallible>>();
        let send = move |chunk| chunks.unbounded_send(Ok(Frame::data(Bytes::from(chunk)))).unwrap();
        send("first ");
        let request =
            hyper::Request::put(server.url()).body(StreamBody::new(stream).boxed_unsync());
        let rest = async {
            while server.count() < 2 {
                tokio::time::sleep(millis(1)).await;
            }
            send("second");
            drop(send);
        };
        let (response, ()) = tokio::join!(at_once().layer(client).oneshot(request.unwrap()), rest);
        assert_eq!(response.unwrap().status(), 200);
        assert_eq!(server.bodies(), [None, Some("first second".into())]);
    }
}

#[tokio::test]
async fn a_stream_that_waits_for_the_response_goes_on_past_the_limit() {
    for kind in kinds().filter(|kind| kind.1 == Version::HTTP_2) {
        let server = Server::running(&[Act::Interrupt(503), Act::Echo]);
        let (chunks, stream) = mpsc::unbounded();
        chunks.unbounded_send(vec![0; 1000]).unwrap();
        let (client, request) =
            (kind.with(at_once()), request("PUT", &server.url(), Body::of_chunks(stream)));
        let mut echo = client.begin(request).await.unwrap().into_body();
        for round in 0..100 {
            let mut echoed = Vec::new();
            while echoed.len() < 1000 {
                echoed.extend(echo.frame().await.unwrap().unwrap().into_data().unwrap());
            }
            assert_eq!(echoed, [round; 1000]);
            chunks.unbounded_send(vec![round + 1; 1000]).unwrap();
        }
    }
}

#[tokio::test]
async fn trailers_are_sent_again() {
    let trailers = HeaderMap::from_iter([(hyper::header::ETAG, HeaderValue::from_static("1"))]);
    for kind in kinds().filter(|kind| kind.1 == Version::HTTP_2) {
        let server = Server::running(&[status(503), status(200)]);
        let frames = [Ok(Frame::data("text".into())), Ok(Frame::trailers(trailers.clone()))];
        let body = Body::Stream(BoxBody::new(StreamBody::new(stream::iter(frames))));
        kind.with(at_once()).send(request("PUT", &server.url(), body)).await.unwrap();
        assert_eq!(server.received()[1].trailers.as_ref(), Some(&trailers));
    }
}

#[tokio::test]
async fn a_stream_that_fails_is_not_sent_again_without_its_end() {
    for kind in kinds() {
        let server = Server::running(&[status(200)]);
        let frames = [Ok(Frame::data("half".into())), Err(io::ErrorKind::ConnectionReset.into())];
        let body = Body::Stream(BoxBody::new(StreamBody::new(stream::iter(frames))));
        kind.with(at_once()).send(request("PUT", &server.url(), body)).await.unwrap_err();
        assert!(server.count() <= 1 && server.bodies().iter().all(Option::is_none));
    }
}
