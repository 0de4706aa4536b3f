//! A body is never spliced from two versions of a file.

use retry_runtime::http::RequestExt;
use retry_runtime::{TransientError, retrying};
use retry_tests::http_server::{Reply, Server};

use crate::file_server::Framing::{Chunked, Length};
use crate::file_server::{ETAG, FRESH_DATE, File, OLD_DATE, WEAK_ETAG, contents, file, serve};
use crate::{AT_ONCE, client, get, read, read_until_error, sent};

const CHANGED: &str = "the download failed after 40 bytes: file changed";

/// Another file of the same size.
fn replaced() -> File {
    File { bytes: contents().into_iter().rev().collect(), ..file() }
}

#[tokio::test]
async fn a_file_that_changes_is_an_error_even_if_if_range_is_ignored() {
    let new_date = OLD_DATE.replacen("00:00:00", "00:00:01", 1);
    for (old, new) in [(ETAG, "etag: \"2\"\r\n"), (OLD_DATE, &new_date)] {
        for ignores_if_range in [false, true] {
            let new = File { ignores_if_range, ..replaced().with(new) };
            let server = serve([file().with(old).cut_at(40), new]).await;
            assert_eq!(
                read_until_error(get(&server)).await,
                (contents()[..40].into(), CHANGED.into())
            );
            assert_eq!(server.received().len(), 2);
        }
    }
}

#[tokio::test]
async fn a_new_size_under_the_same_tag_is_a_change() {
    let server = serve([file().cut_at(40), File { bytes: contents().repeat(2), ..file() }]).await;
    assert_eq!(read_until_error(get(&server)).await.1, CHANGED);
}

#[tokio::test]
async fn a_reply_that_has_lost_its_tag_is_not_trusted() {
    let untagged = File { ignores_if_range: true, ..replaced().with("") };
    let server = serve([file().cut_at(40), untagged]).await;
    let (bytes, error) = read_until_error(get(&server)).await;
    assert_eq!(bytes, contents()[..40]);
    assert_eq!(error, "the download failed after 40 bytes: unknown version");
}

#[tokio::test]
async fn an_old_date_serves_as_a_validator() {
    let server = serve([file().with(OLD_DATE).cut_at(40), file().with(OLD_DATE)]).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    assert_eq!(sent(&server, "if-range"), ["", "Mon, 01 Jan 2024 00:00:00 GMT"]);
}

#[tokio::test]
async fn with_no_strong_validator_the_bytes_are_fetched_again_and_compared() {
    let (weak_and_old, strong_and_fresh) =
        (WEAK_ETAG.to_owned() + OLD_DATE, ETAG.to_owned() + FRESH_DATE);
    // With no `Date`, this is judged by our own clock.
    let undated = format!("{ETAG}last-modified: Fri, 01 Jan 2100 00:00:00 GMT\r\n");
    for headers in ["", WEAK_ETAG, FRESH_DATE, &weak_and_old, &strong_and_fresh, &undated] {
        for framing in [Length, Chunked] {
            let old = file().with(headers).framed(framing);
            let server = serve([old.cut_at(40), old.clone()]).await;
            assert_eq!(read(get(&server)).await.unwrap(), contents());
            assert_eq!([sent(&server, "range"), sent(&server, "if-range")], [["", ""]; 2]);

            let (mut first, mut last, mut shorter) = (old.clone(), old.clone(), old.clone());
            (first.bytes[0], last.bytes[39]) = (0, 0);
            shorter.bytes.truncate(39);
            for new in [first, last, shorter] {
                let server = serve([old.cut_at(40), new]).await;
                let outcome = read_until_error(get(&server)).await;
                assert_eq!(outcome, (contents()[..40].into(), CHANGED.into()));
            }
        }
    }
}

#[tokio::test]
async fn a_longer_file_with_the_same_start_is_not_cut_to_the_old_length() {
    for framing in [Length, Chunked] {
        let longer = File { bytes: contents().repeat(2), ..file().with("").framed(framing) };
        let server = serve([file().with("").cut_at(40), longer]).await;
        assert_eq!(read_until_error(get(&server)).await.0, contents()[..40]);
    }
}

#[tokio::test]
async fn an_enclosing_call_starts_over_when_the_file_changes() {
    let server = serve([file().cut_at(40), replaced().with("etag: \"2\"\r\n")]).await;
    let body = retrying!(on = TransientError, policy = AT_ONCE, async || -> anyhow::Result<_> {
        Ok(get(&server).send_resumable(AT_ONCE).await?.bytes().await?)
    });
    assert_eq!(body.await.unwrap(), replaced().bytes);
    assert_eq!(sent(&server, "range"), ["", "bytes=40-99", ""]);
}

/// Redirects first to one place, and from then on to another.
async fn redirecting(first: String, later: String) -> Server {
    let to = |place: &str| Reply::status(302, &[("location", place)]);
    Server::replying([to(&first), to(&later)]).await.unwrap()
}

#[tokio::test]
async fn a_redirect_is_followed_afresh_and_keeps_credentials_from_its_target() {
    let store = serve([file().cut_at(40), file()]).await;
    let signed = |signature| format!("{}/file?signature={signature}", store.url);
    let front = redirecting(signed(1), signed(2)).await;

    let request = client().get(&front.url).bearer_auth("secret");
    let response = request.send_resumable(AT_ONCE).await.unwrap();
    assert_eq!(response.url().as_str(), signed(1));
    assert_eq!(response.bytes().await.unwrap(), contents());
    assert_eq!(store.received()[1].uri(), "/file?signature=2");
    assert_eq!(sent(&store, "range"), ["", "bytes=40-99"]);
    assert_eq!(sent(&front, "authorization"), ["Bearer secret"; 2]);
    assert_eq!(sent(&store, "authorization"), [""; 2]);
}

#[tokio::test]
async fn a_redirect_to_another_path_is_the_same_file_if_its_tag_and_size_are() {
    let store = serve([file().cut_at(40), file()]).await;
    let front = redirecting(store.url.clone() + "/token1/a", store.url.clone() + "/token2/a").await;
    assert_eq!(read(get(&front)).await.unwrap(), contents());
    assert_eq!(sent(&store, "range"), ["", "bytes=40-99"]);
}

#[tokio::test]
async fn a_redirect_elsewhere_with_only_a_date_or_no_size_to_go_by_is_a_change() {
    for (headers, framing, first, later) in
        [(ETAG, Chunked, "/v1", "/v2"), (OLD_DATE, Length, "/?v=1", "/?v=2")]
    {
        let old = file().with(headers).framed(framing);
        let store = serve([old.cut_at(40), replaced().with(headers)]).await;
        let front = redirecting(store.url.clone() + first, store.url.clone() + later).await;
        assert_eq!(read_until_error(get(&front)).await.1, CHANGED);
    }
}
