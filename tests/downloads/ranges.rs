//! Servers that bend or ignore a range, and requests that have their own.

use retry_runtime::http::RequestExt;
use retry_tests::http_server::{Reply, Server};

use crate::file_server::Framing::{Chunked, Length, UntilClosed};
use crate::file_server::{ETAG, File, contents, file, serve};
use crate::{AT_ONCE, get, read, read_until_error, sent};

fn in_twenties() -> File {
    File { bend: |asked| asked.start..asked.end.min(asked.start + 20), ..file() }
}

#[tokio::test]
async fn the_rest_of_a_short_range_is_asked_for_at_no_cost() {
    for framing in [Length, Chunked, UntilClosed] {
        let server = serve([file().cut_at(40), in_twenties().framed(framing)]).await;
        let budget = retry_runtime::Budget::new(1, 0.0);
        let retry = retry_runtime::Retry::new(AT_ONCE.max_attempts(2)).budget(budget);
        let response = get(&server).send_resumable(retry).await.unwrap();
        assert_eq!(response.bytes().await.unwrap(), contents());
        assert_eq!(sent(&server, "range"), ["", "bytes=40-99", "bytes=60-99", "bytes=80-99"]);
    }
}

#[tokio::test]
async fn an_overlap_is_skipped() {
    let early = File { bend: |asked| asked.start - 15..asked.end, ..file() };
    let server = serve([file().cut_at(40), early.cut_at(30), early]).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    assert_eq!(sent(&server, "range"), ["", "bytes=40-99", "bytes=55-99"]);
}

#[tokio::test]
async fn a_server_that_ignores_range_is_read_from_the_start() {
    let server = serve([file().cut_at(40), File { ignores_range: true, ..file() }]).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    assert_eq!(server.received().len(), 2);
}

#[tokio::test]
async fn after_a_useless_range_the_whole_file_is_asked_for() {
    let gap = File { bend: |asked| asked.start + 1..asked.end, ..file() };
    let nothing_new = File { bend: |asked| 0..asked.start, ..file() };
    for useless in [gap, nothing_new, File { ignores_if_range: true, ..file().with("") }] {
        let server = serve([file().cut_at(40), useless, file()]).await;
        assert_eq!(read(get(&server)).await.unwrap(), contents());
        assert_eq!(sent(&server, "range"), ["", "bytes=40-99", ""]);
    }
}

#[tokio::test]
async fn a_range_that_makes_no_sense_gives_the_reader_nothing() {
    const REST: &str = "connection: close\r\ncontent-length: 3\r\n\r\nxyz";
    let senseless = [
        "",
        "content-range: bytes 40-99/100\r\n",
        "content-range: bytes 42-40/100\r\n",
        "content-range: bytes 40-42/42\r\n",
        "content-range: items 40-42/100\r\n",
        "content-range: bytes 40-18446744073709551615/*\r\n",
    ];
    for range in senseless {
        let bytes = format!("HTTP/1.1 206 Partial\r\n{ETAG}{range}{REST}");
        let reply = move |request: &_, earlier| match earlier {
            0 => file().cut_at(40).reply(request),
            _ => Reply::Raw { bytes: bytes.clone().into(), stalls: false },
        };
        let server = Server::start(reply).await.unwrap();
        let (bytes, error) = read_until_error(get(&server)).await;
        assert_eq!(bytes, contents()[..40]);
        assert_eq!(error, "the download failed after 40 bytes: wrong range", "{range}");
    }
}

#[tokio::test]
async fn a_416_is_not_taken_for_the_end() {
    let shrunk = File { bytes: contents()[..40].into(), ..file() };
    let server = serve([file().cut_at(40), shrunk]).await;
    let (_, error) = read_until_error(get(&server)).await;
    assert_eq!(error, "the download failed after 40 bytes: file changed");
    assert_eq!(sent(&server, "range"), ["", "bytes=40-99", ""]);
}

#[tokio::test]
async fn a_416_ends_a_file_whose_size_was_never_told() {
    let file = File { hides_size: true, ..file().framed(Chunked) };
    let server = serve([file.cut_at(50), file]).await;
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    assert_eq!(sent(&server, "range"), ["", "bytes=18-", "bytes=100-"]);
}

#[tokio::test]
async fn a_416_to_the_first_request_is_its_error() {
    let server = serve([file()]).await;
    let error = get(&server).header("range", "bytes=100-").send_resumable(AT_ONCE).await;
    assert_eq!(error.unwrap_err().status().unwrap(), 416);
    assert_eq!(server.received().len(), 1);
}

#[tokio::test]
async fn a_request_with_its_own_range_resumes_within_it() {
    let cases = [
        ("bytes=10-59", 10..60, "bytes=15-59"),
        ("bytes=10-", 10..100, "bytes=15-99"),
        ("bytes=10-500", 10..100, "bytes=15-99"),
        ("bytes=-30", 70..100, "bytes=75-99"),
    ];
    for (own, expected, next) in cases {
        for later in [file(), file().framed(Chunked), File { ignores_range: true, ..file() }] {
            let server = serve([file().cut_at(5), later]).await;
            let body = read(get(&server).header("range", own)).await.unwrap();
            assert_eq!(body, contents()[expected.clone()]);
            assert_eq!(sent(&server, "range"), [own, next]);
        }
        let server = serve([file().with("").cut_at(5), file().with("")]).await;
        assert_eq!(read(get(&server).header("range", own)).await.unwrap(), contents()[expected]);
        assert_eq!(sent(&server, "range"), [own, own]);
    }
}

#[tokio::test]
async fn an_own_range_that_is_answered_in_part_is_completed() {
    let server = serve([in_twenties()]).await;
    let response = get(&server).header("range", "bytes=50-").send_resumable(AT_ONCE).await.unwrap();
    assert_eq!((response.status().as_u16(), response.content_length()), (206, Some(50)));
    assert_eq!(response.headers()["content-range"], "bytes 50-99/100");
    assert_eq!(response.headers()["content-length"], "50");
    assert_eq!(response.bytes().await.unwrap(), contents()[50..]);

    let server = serve([in_twenties().with("")]).await;
    let (_, error) = read_until_error(get(&server).header("range", "bytes=50-")).await;
    assert_eq!(error, "the download failed after 20 bytes: wrong range");
}

#[tokio::test]
async fn an_own_range_that_begins_late_is_an_error() {
    let server = serve([File { bend: |asked| asked.start + 1..asked.end, ..file() }]).await;
    let error = get(&server).header("range", "bytes=50-").send_resumable(AT_ONCE).await;
    assert_eq!(error.unwrap_err().to_string(), "the download failed: wrong range");
}

#[tokio::test]
async fn an_own_range_is_cut_out_of_a_first_reply_that_holds_more() {
    let wider = File { bend: |asked| asked.start - 7..100, ..file() };
    for first in [File { ignores_range: true, ..file() }, wider] {
        for (own, wanted) in
            [("bytes=40-", 40..100), ("bytes=40-49", 40..50), ("bytes=-9", 91..100)]
        {
            for (cut, validator) in
                [3, 12, 45, 100].into_iter().flat_map(|it| [(it, ETAG), (it, "")])
            {
                let first = first.with(validator);
                let server = serve([first.cut_at(cut), first]).await;
                let request = get(&server).header("range", own);
                let response = request.send_resumable(AT_ONCE).await.unwrap();
                let range = format!("bytes {}-{}/100", wanted.start, wanted.end - 1);
                assert_eq!(response.status(), 206);
                assert_eq!(response.headers()["content-range"], range);
                assert_eq!(response.content_length(), Some(wanted.len() as u64));
                assert_eq!(response.bytes().await.unwrap(), contents()[wanted.clone()]);
            }
        }
    }
}

#[tokio::test]
async fn an_own_range_that_a_reply_cannot_be_shown_to_hold_is_an_error() {
    let ignoring = File { ignores_range: true, ..file() };
    for (first, own) in [
        (ignoring.framed(Chunked), "bytes=40-"),
        (ignoring.clone(), "bytes=100-"),
        (ignoring, "bytes=0-1,5-6"),
        (File { hides_size: true, ..in_twenties() }, "bytes=40-"),
    ] {
        let server = serve([first]).await;
        let error = get(&server).header("range", own).send_resumable(AT_ONCE).await.unwrap_err();
        assert_eq!(error.to_string(), "the download failed: wrong range", "{own}");
    }
}

#[tokio::test]
async fn an_own_if_range_that_fails_gives_no_part_of_the_new_file() {
    for ignores_if_range in [false, true] {
        let server = serve([File { ignores_if_range, ..file() }]).await;
        let rest = |tag| get(&server).header("range", "bytes=40-").header("if-range", tag);
        assert_eq!(read(rest("\"1\"")).await.unwrap(), contents()[40..]);
        let error = rest("\"0\"").send_resumable(AT_ONCE).await.unwrap_err();
        assert_eq!(error.to_string(), "the download failed: file changed");
    }
}

#[tokio::test]
async fn a_200_with_a_content_range_is_a_range() {
    let server = Server::start(|request, _| {
        let Reply::Raw { mut bytes, stalls } = file().cut_at(30).reply(request) else { panic!() };
        bytes[9..12].copy_from_slice(b"200");
        Reply::Raw { bytes, stalls }
    });
    let server = server.await.unwrap();
    assert_eq!(read(get(&server)).await.unwrap(), contents());
    assert_eq!(read(get(&server).header("range", "bytes=45-")).await.unwrap(), contents()[45..]);
}

#[tokio::test]
async fn a_range_of_another_unit_is_passed_on() {
    let page = "HTTP/1.1 206 \r\ncontent-range: items 0-1/9\r\ncontent-length: 2\r\n\r\nab";
    let server = Server::replying([Reply::CloseAfter(page)]).await.unwrap();
    assert_eq!(read(get(&server).header("range", "items=0-1")).await.unwrap(), b"ab");
}

#[tokio::test]
async fn after_a_range_is_refused_the_file_is_fetched_from_the_start() {
    for (status, framing) in [(400, Length), (403, Length), (403, UntilClosed)] {
        let server = Server::start(move |request, earlier| match earlier {
            0 => file().framed(framing).cut_at(40).reply(request),
            _ if request.headers().contains_key("range") => Reply::status(status, &[]),
            _ => file().framed(framing).reply(request),
        });
        let server = server.await.unwrap();
        assert_eq!(read(get(&server)).await.unwrap(), contents());
        assert_eq!(sent(&server, "range").iter().filter(|it| !it.is_empty()).count(), 1);
    }
}

#[tokio::test]
async fn no_content_range_causes_a_panic() {
    const NUMBERS: [u64; 6] = [0, 2, 40, 42, u64::MAX - 1, u64::MAX];
    let client = crate::client();
    for (first, last) in NUMBERS.into_iter().flat_map(|first| NUMBERS.map(|last| (first, last))) {
        for size in ["0", "3", "100", "*", "18446744073709551615"] {
            for framing in ["content-length: 3\r\n", ""] {
                let bytes = format!(
                    "HTTP/1.1 206 \r\n{ETAG}content-range: bytes {first}-{last}/{size}\r\n\
                     {framing}connection: close\r\n\r\nxyz"
                );
                let reply = Reply::Raw { bytes: bytes.into(), stalls: false };
                let server = Server::replying([reply]).await.unwrap();
                for own in [format!("bytes={first}-"), format!("bytes=2-{last}"), "bytes=-0".into()]
                {
                    let request = client.get(&server.url).header("range", &own);
                    let Ok(response) = request.send_resumable(AT_ONCE).await else { continue };
                    let Ok(body) = response.bytes().await else { continue };
                    assert!(b"xyz".ends_with(&body), "{own}: {first}-{last}/{size} {framing}");
                }
            }
        }
    }
}

#[tokio::test]
async fn a_reply_with_several_ranges_is_not_resumed() {
    let cut = "HTTP/1.1 206 Partial\r\netag: \"1\"\r\ncontent-length: 90\r\n\
        content-type: multipart/byteranges; boundary=x\r\n\r\n--x";
    let server = Server::replying([Reply::CloseAfter(cut)]).await.unwrap();
    read(get(&server).header("range", "bytes=0-1,5-6")).await.unwrap_err();
    assert_eq!(server.received().len(), 1);
}
