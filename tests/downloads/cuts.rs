//! A body that breaks off is whole in the end, however it is framed and read.

use futures::TryStreamExt;
use retry_runtime::http::{RequestExt, StatusError};
use retry_runtime::{Backoff, Policy, Verdict};
use retry_tests::http_server::{Reply, Server};

use crate::file_server::Framing::{Chunked, Length, UntilClosed};
use crate::file_server::{ETAG, File, OLD_DATE, WEAK_ETAG, contents, file, serve};
use crate::{AT_ONCE, cause, get, read, read_until_error, sent};

#[tokio::test]
async fn a_cut_at_any_offset_is_resumed_from_there() {
    for offset in 0..100 {
        let server = serve([file().cut_at(offset), file()]).await;
        assert_eq!(read(get(&server)).await.unwrap(), contents());
        assert_eq!(sent(&server, "range"), ["", &format!("bytes={offset}-99")]);
        assert_eq!(sent(&server, "if-range"), ["", "\"1\""]);
    }
}

#[tokio::test]
async fn two_cuts_at_any_offset_under_any_framing_and_validator() {
    let kinds = [Length, Chunked, UntilClosed]
        .into_iter()
        .flat_map(|framing| [ETAG, OLD_DATE, WEAK_ETAG, ""].map(|headers| (framing, headers)))
        // Nothing can show that such a body was cut.
        .filter(|kind| !matches!(kind, (UntilClosed, WEAK_ETAG | "")));
    for (framing, headers) in kinds {
        for offset in 0..=100 {
            let file = file().framed(framing).with(headers);
            let server = serve([file.cut_at(offset), file.cut_at(offset * 7 % 101), file]).await;
            let body = read(get(&server)).await;
            assert_eq!(body.ok(), Some(contents()), "{framing:?} {headers:?} {offset}");
        }
    }
}

#[tokio::test]
async fn a_chunked_body_resumes_by_range() {
    let chunked = file().framed(Chunked);
    let server = serve([chunked.cut_at(50), chunked.cut_at(40), chunked]).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    // The first range overlaps, to show that the client was not decompressing.
    assert_eq!(sent(&server, "range"), ["", "bytes=18-", "bytes=58-99"]);
}

#[tokio::test]
async fn the_end_of_a_body_with_no_framing_is_confirmed_once() {
    for ignores_range in [false, true] {
        let server = serve([File { ignores_range, ..file().framed(UntilClosed) }]).await;
        assert_eq!(read(get(&server)).await.unwrap(), contents());
        assert_eq!(sent(&server, "range"), ["", "bytes=68-"]);
    }
}

#[tokio::test]
async fn a_cut_in_a_body_with_no_framing_shows_even_if_the_range_is_of_no_use() {
    let unframed = file().framed(UntilClosed);
    let gap = File { bend: |asked| asked.start + 1..asked.end, ..unframed.clone() };
    for later in [File { ignores_range: true, ..unframed.clone() }, gap] {
        let server = serve([unframed.cut_at(40), later]).await;
        assert_eq!(read(get(&server)).await.unwrap(), contents());
    }
}

#[tokio::test]
async fn a_body_with_no_framing_that_is_always_cut_early_is_an_error() {
    for offset in [0, 1, 32] {
        let server = serve([file().framed(UntilClosed).cut_at(offset)]).await;
        assert_eq!(read_until_error(get(&server)).await.0, contents()[..offset]);
    }
}

#[tokio::test]
async fn an_empty_file_is_whole() {
    for framing in [Length, Chunked, UntilClosed] {
        let server = serve([File { bytes: Vec::new(), ..file().framed(framing) }]).await;
        assert_eq!(read(get(&server)).await.unwrap(), b"");
    }
}

#[tokio::test]
async fn new_bytes_are_progress() {
    let server = serve([file().cut_at(1)]).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    assert_eq!(server.received().len(), 100);
}

#[tokio::test]
async fn bytes_that_come_again_are_not_progress() {
    let server = serve([File { ignores_range: true, ..file().cut_at(40) }]).await;
    let (bytes, error) = read_until_error(get(&server)).await;
    assert_eq!(bytes, contents()[..40]);
    assert_eq!(error, "the download failed after 40 bytes: connection lost");
    assert_eq!(server.received().len(), 3);
}

#[tokio::test]
async fn an_error_is_never_followed_by_the_end() {
    let server = serve([file().cut_at(0)]).await;
    let mut response = get(&server).send_resumable(AT_ONCE).await.unwrap();
    for _ in 0..3 {
        assert!(Verdict::of(&response.chunk().await.unwrap_err()).is_transient());
    }
    assert_eq!(server.received().len(), 3);
}

#[tokio::test]
async fn every_way_of_reading_resumes() {
    let text = r#"["one", "two", "three"]"#;
    let server = serve([File { bytes: text.into(), ..file().cut_at(5) }]).await;
    let response = async || get(&server).send_resumable(AT_ONCE).await.unwrap();

    assert_eq!(response().await.bytes().await.unwrap(), text);
    assert_eq!(response().await.text().await.unwrap(), text);
    assert_eq!(response().await.json::<Vec<String>>().await.unwrap(), ["one", "two", "three"]);
    let chunks: Vec<_> = response().await.bytes_stream().try_collect().await.unwrap();
    assert_eq!(chunks.concat(), text.as_bytes());
    let (mut by_chunk, mut bytes) = (response().await, Vec::new());
    while let Some(chunk) = by_chunk.chunk().await.unwrap() {
        bytes.extend(chunk);
        assert_eq!(by_chunk.content_length(), Some((text.len() - bytes.len()) as u64));
    }
    assert_eq!(bytes, text.as_bytes());
}

#[tokio::test]
async fn the_response_keeps_its_head() {
    let server = serve([file().cut_at(10)]).await;
    let plain = get(&server).send().await.unwrap();
    let response = get(&server).send_resumable(AT_ONCE).await.unwrap();
    assert_eq!(response.url(), plain.url());
    assert_eq!((response.status(), response.version()), (plain.status(), plain.version()));
    assert_eq!(response.headers(), plain.headers());
    assert_eq!(response.content_length(), Some(100));
    assert_eq!(response.remote_addr().unwrap(), plain.remote_addr().unwrap());
}

#[tokio::test]
async fn nothing_is_fetched_ahead_of_the_reader() {
    let server = serve([file().cut_at(10)]).await;
    let mut response = get(&server).send_resumable(AT_ONCE).await.unwrap();
    response.chunk().await.unwrap();
    // A whole exchange gives anything in the background its chance.
    get(&server).send().await.unwrap();
    assert_eq!(sent(&server, "range"), ["", ""]);
}

/// Cuts the first reply, gives `status` to the second request, and is well after that.
async fn interrupted_by(status: Reply) -> Server {
    let reply = move |request: &_, earlier| match earlier {
        0 => file().cut_at(40).reply(request),
        1 => status.clone(),
        _ => file().reply(request),
    };
    Server::start(reply).await.unwrap()
}

#[tokio::test]
async fn a_status_on_the_way_is_judged_as_usual() {
    let server = interrupted_by(Reply::status(503, &[])).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());

    let gone = Server::start(|request, earlier| match earlier {
        0 => file().cut_at(40).reply(request),
        _ => Reply::status(404, &[]),
    });
    let server = gone.await.unwrap();
    let error = read(get(&server)).await.unwrap_err();
    assert_eq!(cause(&error).status().unwrap(), 404);
    assert_eq!(StatusError::find(&error).unwrap().status(), 404);
    assert!(Verdict::of(&error).is_permanent());
    assert_eq!(sent(&server, "range"), ["", "bytes=40-99", ""]);
    assert_eq!(format!("{:#}", anyhow::Error::new(error)).matches("404").count(), 1);

    let server = interrupted_by(Reply::status(429, &[("retry-after", "86400")])).await;
    let error = read(get(&server)).await.unwrap_err();
    assert_eq!(Verdict::of(&error).retry_after().unwrap().as_secs(), 86400);
    assert_eq!(server.received().len(), 2);
}

#[tokio::test]
async fn progress_restarts_the_schedule() {
    let policy =
        Policy::new().backoff(Backoff::Exponential).base_delay(std::time::Duration::from_secs(1));
    let server = serve([0, 0, 10, 0, 100].map(|offset| file().cut_at(offset))).await;
    let time = retry_runtime::test_util::VirtualTime::new();
    let body = time.run_async(async {
        get(&server).send_resumable(policy.max_attempts(4)).await.unwrap().bytes().await
    });
    assert_eq!(body.await.unwrap(), contents());
    assert_eq!(time.waits(), [1, 2, 1, 2].map(std::time::Duration::from_secs));
}
