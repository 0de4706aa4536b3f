//! The other clients, and HTTP/2.

use hyper::Response;
use retry_runtime::http::RequestExt;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::file_server::{contents, file, serve};
use crate::{AT_ONCE, client};

#[tokio::test]
async fn reqwest_0_12_resumes() {
    let server = serve([file().cut_at(30)]).await;
    let client = reqwest_0_12::Client::builder().no_proxy().build().unwrap();
    let response = client.get(format!("{}/a", server.url)).send_resumable(AT_ONCE).await.unwrap();
    assert_eq!((response.url().path(), response.content_length()), ("/a", Some(100)));
    assert_eq!(response.bytes().await.unwrap(), contents());
}

#[tokio::test]
async fn every_request_passes_through_the_middleware_with_its_extensions() {
    fn sign<'a>(
        mut request: reqwest::Request,
        extensions: &'a mut hyper::http::Extensions,
        next: reqwest_middleware::Next<'a>,
    ) -> futures::future::BoxFuture<'a, reqwest_middleware::Result<reqwest::Response>> {
        request.headers_mut().insert("key", extensions.remove::<u32>().unwrap().into());
        next.run(request, extensions)
    }

    let server = serve([file().cut_at(60)]).await;
    let client = reqwest_middleware::ClientBuilder::new(client()).with(sign).build();
    let request = client.get(&server.url).with_extension(7_u32);
    assert_eq!(request.send_resumable(AT_ONCE).await.unwrap().bytes().await.unwrap(), contents());
    assert_eq!(crate::sent(&server, "key"), ["7", "7"]);
}

#[tokio::test]
async fn a_stream_that_is_reset_resumes() {
    // With `NO_ERROR` a reset can pass for the end of the body.
    for reason in [h2::Reason::INTERNAL_ERROR, h2::Reason::NO_ERROR] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (streams, mut opened) = mpsc::unbounded_channel();
        let server = tokio::spawn(async move {
            let socket = listener.accept().await.unwrap().0;
            let mut connection = h2::server::handshake(socket).await.unwrap();
            while let Some(Ok((request, mut respond))) = connection.accept().await {
                let head = Response::builder().header("etag", "\"1\"");
                let is_resumed = request.headers().get("range").is_some_and(|it| it == "bytes=3-5");
                let (head, part) = if is_resumed {
                    (head.status(206).header("content-range", "bytes 3-5/6"), "def")
                } else {
                    (head.header("content-length", 6), "abc")
                };
                let mut stream = respond.send_response(head.body(()).unwrap(), false).unwrap();
                stream.send_data(part.into(), is_resumed).unwrap();
                streams.send(stream).unwrap();
            }
        });

        let client = reqwest::Client::builder().no_proxy().http2_prior_knowledge().build().unwrap();
        let mut response = client.get(url).send_resumable(AT_ONCE).await.unwrap();
        assert_eq!(response.chunk().await.unwrap().unwrap(), "abc");
        opened.recv().await.unwrap().send_reset(reason);
        assert_eq!(response.text().await.unwrap(), "def");
        server.abort();
    }
}
