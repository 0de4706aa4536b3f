//! A file server that follows RFC 9110, but for the faults that it is given.

use std::fmt::Write;
use std::ops::Range;

use retry_tests::http_server::{Reply, Request, Server};

pub const ETAG: &str = "etag: \"1\"\r\n";
pub const WEAK_ETAG: &str = "etag: W/\"1\"\r\n";
pub const OLD_DATE: &str =
    "last-modified: Mon, 01 Jan 2024 00:00:00 GMT\r\ndate: Tue, 02 Jan 2024 00:00:00 GMT\r\n";
pub const FRESH_DATE: &str =
    "last-modified: Mon, 01 Jan 2024 00:00:00 GMT\r\ndate: Mon, 01 Jan 2024 00:00:00 GMT\r\n";

/// A hundred bytes, all different.
pub fn contents() -> Vec<u8> {
    (20..120).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    Length,
    Chunked,
    UntilClosed,
}

/// How to answer one request.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fault")]
pub struct File {
    pub bytes: Vec<u8>,
    pub headers: String,
    pub framing: Framing,
    pub ignores_range: bool,
    pub ignores_if_range: bool,
    /// Gives `*` as the size in `Content-Range`.
    pub hides_size: bool,
    /// Turns the range that was asked for into the one that is sent.
    pub bend: fn(Range<usize>) -> Range<usize>,
    /// Breaks off after this many bytes of the body.
    pub cut: Option<usize>,
    /// Leaves the connection open at the cut.
    pub stalls: bool,
}

pub fn file() -> File {
    File {
        bytes: contents(),
        headers: ETAG.into(),
        framing: Framing::Length,
        ignores_range: false,
        ignores_if_range: false,
        hides_size: false,
        bend: |range| range,
        cut: None,
        stalls: false,
    }
}

/// Answers with each in turn, and then with the last for ever.
pub async fn serve<const N: usize>(files: [File; N]) -> Server {
    Server::start(move |request, earlier| files[earlier.min(N - 1)].reply(request)).await.unwrap()
}

impl File {
    pub fn with(&self, headers: &str) -> Self {
        Self { headers: headers.into(), ..self.clone() }
    }

    pub fn framed(&self, framing: Framing) -> Self {
        Self { framing, ..self.clone() }
    }

    pub fn cut_at(&self, offset: usize) -> Self {
        Self { cut: Some(offset), ..self.clone() }
    }

    pub fn stalled_at(&self, offset: usize) -> Self {
        Self { stalls: true, ..self.cut_at(offset) }
    }

    pub fn reply(&self, request: &Request) -> Reply {
        let size = self.bytes.len();
        let (status, body) = match self.range_asked(request) {
            None => ("200 OK".into(), &self.bytes[..]),
            Some(range) if range.start >= size => {
                (format!("416 Range Not Satisfiable\r\ncontent-range: bytes */{size}"), &[][..])
            }
            Some(range) => {
                let Range { start, end } = (self.bend)(range);
                let size = if self.hides_size { "*".into() } else { size.to_string() };
                let range = format!("bytes {start}-{}/{size}", end - 1);
                (format!("206 Partial Content\r\ncontent-range: {range}"), &self.bytes[start..end])
            }
        };
        let mut head = format!("HTTP/1.1 {status}\r\nconnection: close\r\n{}", self.headers);
        match self.framing {
            Framing::Length => write!(head, "content-length: {}\r\n", body.len()).unwrap(),
            Framing::Chunked => head += "transfer-encoding: chunked\r\n",
            Framing::UntilClosed => {}
        }
        let mut bytes = (head + "\r\n").into_bytes();
        let body = &body[..body.len().min(self.cut.unwrap_or(usize::MAX))];
        if self.framing == Framing::Chunked {
            for chunk in body.chunks(7).chain(self.cut.is_none().then_some(&[][..])) {
                bytes
                    .extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
            }
        } else {
            bytes.extend(body);
        }
        Reply::Raw { bytes, stalls: self.stalls }
    }

    fn range_asked(&self, request: &Request) -> Option<Range<usize>> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap());
        let is_current = header("if-range").is_none_or(|known| self.headers.contains(known));
        if self.ignores_range || !(is_current || self.ignores_if_range) {
            return None;
        }
        let (size, number) = (self.bytes.len(), |text: &str| text.parse::<usize>().unwrap());
        Some(match header("range")?.strip_prefix("bytes=")?.split_once('-')? {
            ("", count) => size - number(count)..size,
            (first, "") => number(first)..size,
            (first, last) => number(first)..size.min(number(last) + 1),
        })
    }
}
