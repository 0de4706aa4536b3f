//! What a `StatusError` keeps of the server's answer, how it is found, and what it prints.

use futures::future::join_all;
use retry_runtime::http::{RequestExt, ResponseExt, StatusError};
use retry_runtime::{PermanentError, Policy};
use retry_tests::http_server::{Reply, Server};

use crate::http::client;
use crate::http_clients::Request;
use crate::redirects::writing_clients;

const HEAD: &str = "HTTP/1.1 401 \r\nx-request-id: secret-7\r\nconnection: close\r\n";

async fn answering(rest: &str, stalls: bool) -> Server {
    let reply = Reply::Raw { bytes: format!("{HEAD}{rest}").into(), stalls };
    Server::replying([reply]).await.unwrap()
}

/// The error of each way to send that reads the body.
async fn errors_from(server: &Server) -> Vec<anyhow::Error> {
    let writes = writing_clients().map(|client| client.post(Request::to(&server.url)));
    let get = || client().get(&server.url);
    let (writes, download, checked) =
        tokio::join!(join_all(writes), get().send_resumable(Policy::new()), async {
            get().send().await.unwrap().check_status_and_body().await
        });
    let others = [download.unwrap_err().into(), checked.unwrap_err().into()];
    writes.into_iter().map(Result::unwrap_err).chain(others).collect()
}

#[tokio::test]
async fn the_headers_and_the_body_are_kept_and_never_printed() {
    for error in errors_from(&answering("\r\nsecret reason", false).await).await {
        let found = StatusError::find(error.as_ref()).unwrap();
        assert_eq!(found.headers()["x-request-id"], "secret-7");
        assert_eq!(found.body(), b"secret reason");
        let printed = format!("{error:#} {error:?} {error:#?} {found:?}");
        assert!(!printed.contains("secret") && !printed.contains("115"), "{printed}");
    }
}

#[tokio::test]
async fn a_body_that_is_long_cut_or_stalled_gives_its_start_and_the_status_still_decides() {
    let long = "x".repeat(100_000);
    for (rest, stalls, kept) in [
        (format!("\r\n{long}"), true, &long[..64 * 1024]),
        ("content-length: 99\r\n\r\nstart".into(), false, "start"),
        ("content-length: 99\r\n\r\nstart".into(), true, "start"),
    ] {
        for error in errors_from(&answering(&rest, stalls).await).await {
            let found = StatusError::find(error.as_ref()).unwrap();
            assert!(found.body() == kept.as_bytes(), "{error:#}: {} bytes", found.body().len());
            assert!(retry_runtime::Verdict::of(error.as_ref()).is_permanent());
        }
    }
}

#[tokio::test]
async fn a_report_says_the_status_once() {
    for error in errors_from(&answering("\r\n", false).await).await {
        let report = format!("{error:#}");
        assert_eq!(
            ["401", "Unauthorized"].map(|it| report.matches(it).count()),
            [1, 1],
            "{report}"
        );
        assert!(error.to_string().contains("HTTP status 401"));
        assert!(error.root_cause().is::<StatusError>());
    }
}

#[tokio::test]
async fn find_looks_through_every_wrapper() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Hiding(anyhow::Error);

    let wrappers: [fn(anyhow::Error) -> anyhow::Error; 4] = [
        |error| error.context("while ordering"),
        |error| Hiding(error).into(),
        |error| PermanentError::new(error).into(),
        |error| std::io::Error::other(error).into(),
    ];
    let server = answering("\r\nexpired", false).await;
    for wrap in wrappers {
        for error in errors_from(&server).await.into_iter().map(wrap) {
            let found = StatusError::find(error.as_ref()).unwrap();
            assert_eq!((&*found.to_string(), found.body()), ("HTTP status 401", &b"expired"[..]));
        }
    }
    assert!(StatusError::find(&std::io::Error::other("401")).is_none());
}
