//! Telling that reqwest has followed a redirect, where a [`Witness`](super::witness::Witness) cannot:
//! the blocking client polls on a thread of its own, and 0.12 keeps a spare copy of the headers.
//!
//! The order in which the request is dropped tells instead. At its end, reqwest's task drops the
//! headers in order, and then the body. To follow a 301, 302 or 303 with a `GET`, it lets go early of
//! the body and the headers that describe it. Those are then dropped before the other headers, or by
//! the task of a connection that is still sending the body.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::vec::Vec;

use bytes::Bytes;
use http::header::CONNECTION;
use http::{HeaderMap, HeaderValue};
use tokio::task;

use super::witness::{body_header, insert_shared};

#[derive(Clone, Copy)]
enum Part {
    OtherHeaders,
    Body,
}

type Dropped = (Part, Option<task::Id>);

/// Bytes that report when their last owner drops them.
struct Reporting {
    bytes: Vec<u8>,
    part: Part,
    report: Sender<Dropped>,
}

impl Reporting {
    fn copy_of(bytes: &[u8], part: Part, report: Sender<Dropped>) -> Bytes {
        Bytes::from_owner(Self { bytes: bytes.into(), part, report })
    }
}

impl AsRef<[u8]> for Reporting {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Reporting {
    fn drop(&mut self) {
        _ = self.report.send((self.part, task::try_id()));
    }
}

pub(super) struct DropOrder(Receiver<Dropped>);

impl DropOrder {
    /// Watches a header that describes the body.
    pub fn of_header(headers: &mut HeaderMap, body_size: Option<u64>) -> Self {
        let (name, text) = body_header(headers, body_size);
        // It has to come after the other header.
        headers.remove(&name);
        let (order, text) = Self::of_body(headers, &text);
        insert_shared(headers, name, text);
        order
    }

    /// Watches the bytes that it gives, which are to be sent in place of `body`.
    pub fn of_body(headers: &mut HeaderMap, body: &[u8]) -> (Self, Bytes) {
        let (report, reports) = mpsc::channel();
        // This header stands for the others. It only restates HTTP/1.1's default, and HTTP/2 omits it.
        let text = headers.get(CONNECTION).map_or(&b"keep-alive"[..], HeaderValue::as_bytes);
        let text = Reporting::copy_of(text, Part::OtherHeaders, report.clone());
        insert_shared(headers, CONNECTION, text);
        (Self(reports), Reporting::copy_of(body, Part::Body, report))
    }

    /// To be asked once the request has ended. It blocks for up to `patience` until that is dropped.
    pub fn body_lasted(&self, patience: Duration) -> bool {
        let next = || self.0.recv_timeout(patience);
        let Ok((Part::OtherHeaders, task)) = next() else { return false };
        matches!(next(), Ok((Part::Body, same)) if same == task)
    }
}
