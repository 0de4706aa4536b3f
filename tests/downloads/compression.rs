//! A client that decompresses counts other bytes than the server does.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::file_server::Framing::{Chunked, Length};
use crate::file_server::{ETAG, File, WEAK_ETAG, contents, file, serve};
use crate::{get, read, read_until_error, sent};

/// It is sent as gzip whatever the request accepts, as an object store sends what it was given.
fn zipped(plain: &[u8], level: Compression, validator: &str) -> File {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(plain).unwrap();
    let headers = format!("{validator}content-encoding: gzip\r\n");
    File { bytes: encoder.finish().unwrap(), headers, ..file() }
}

#[tokio::test]
async fn no_compression_is_asked_for_unless_the_request_says_otherwise() {
    let server = serve([file().cut_at(60)]).await;
    read(get(&server)).await.unwrap();
    read(get(&server).header("accept-encoding", "gzip")).await.unwrap();
    assert_eq!(sent(&server, "accept-encoding"), ["identity", "identity", "gzip", "gzip"]);
}

#[tokio::test]
async fn a_decompressed_body_is_whole_after_a_cut_at_any_offset() {
    let plain = contents().repeat(2);
    for level in [Compression::none(), Compression::best()] {
        for (framing, validator) in [(Length, ETAG), (Chunked, ETAG), (Length, WEAK_ETAG)] {
            let file = zipped(&plain, level, validator).framed(framing);
            for offset in 0..=file.bytes.len() {
                let server = serve([file.cut_at(offset), file.clone()]).await;
                let body = read(get(&server)).await.map_err(|error| format!("{error:?}"));
                assert_eq!(body.as_ref(), Ok(&plain), "{level:?} {framing:?} {validator} {offset}");
            }
        }
    }
}

/// RFC 9110 lets a 206 leave out `Content-Encoding`, and then the client gives it as it is.
#[tokio::test]
async fn compressed_bytes_are_never_joined_to_decompressed_ones() {
    let file = zipped(&contents(), Compression::none(), ETAG);
    for offset in 20..file.bytes.len() {
        let server = serve([file.cut_at(offset), file.with(ETAG), file.clone()]).await;
        assert_eq!(read(get(&server)).await.unwrap(), contents(), "{offset}");
    }
}

#[tokio::test]
async fn a_client_that_does_not_decompress_resumes_by_range() {
    let file = zipped(&contents(), Compression::best(), ETAG);
    let server = serve([file.cut_at(40), file.clone()]).await;
    let client = reqwest::Client::builder().no_proxy().no_gzip().build().unwrap();
    assert_eq!(read(client.get(&server.url)).await.unwrap(), file.bytes);
    assert_eq!(sent(&server, "range"), ["", &format!("bytes=40-{}", file.bytes.len() - 1)]);
}

#[tokio::test]
async fn corrupt_gzip_ends_the_download() {
    let good = zipped(&contents(), Compression::best(), ETAG);
    let (mut wrong_sum, mut truncated) = (good.clone(), good.clone());
    wrong_sum.bytes[good.bytes.len() - 6] ^= 1;
    truncated.bytes.truncate(60);
    for (corrupt, most_requests) in [(wrong_sum, 1), (truncated, 4)] {
        let server = serve([corrupt]).await;
        let (bytes, _) = read_until_error(get(&server)).await;
        assert!(contents().starts_with(&bytes));
        assert!(server.received().len() <= most_requests, "{:?}", sent(&server, "range"));
    }
}
