//! The requests and replies of one download, taken one wait for the server at a time.

use std::boxed::Box;
use std::pin::Pin;
use std::vec::Vec;

use bytes::Bytes;
use http::header::RANGE;
use http::{HeaderMap, Method, StatusCode};
use http_body_util::BodyExt;

use super::cursor::Cursor;
use super::error::{BadReply, Failure};
use super::head::Head;
use crate::classify::status_error::StatusError;
use crate::classify::{Chain, Classify, Link, Verdict};
use crate::decision::StopReason;
use crate::guards::Pacer;
use crate::http::{BoxError, BoxedBody, Url, address, error_body};
use crate::observe::Target;

pub(super) type Reply = (Head, BoxedBody);
pub(super) type Sending = Pin<Box<dyn Future<Output = Result<Reply, BoxError>> + Send>>;

pub(super) struct Request {
    /// Sends a copy, with these headers in place of its own of the same names.
    pub send: Box<dyn FnMut(HeaderMap) -> Sending + Send>,
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    /// False if its body is a stream.
    pub can_be_copied: bool,
}

/// Something from the server.
pub(super) enum Input {
    Reply(Box<Head>, BoxedBody),
    /// A 4xx or 5xx, with the start of its body.
    Refusal(Box<Head>, Vec<u8>),
    Chunk(Result<Option<Bytes>, BoxError>),
}

/// Something for the reader.
pub(super) enum Output {
    Head(Box<Head>),
    Chunk(Bytes),
}

pub(super) struct Transfer {
    request: Request,
    pacer: Option<Pacer>,
    /// `None` before the first reply, and for a body that no other request can continue.
    cursor: Option<Cursor>,
    /// Whether a body with no cursor has ended.
    has_ended: bool,
    /// `None` while a request is due.
    pub body: Option<BoxedBody>,
    /// How much of the body the reader has been given. `None` until it has the head.
    pub received: Option<u64>,
    /// Why no other request can be sent, whatever the failure.
    pub reason_to_stop: Option<StopReason>,
}

impl Transfer {
    pub fn new(request: Request, pacer: Option<Pacer>) -> Self {
        let (cursor, body, received, reason_to_stop) = Default::default();
        Self { request, pacer, cursor, has_ended: false, body, received, reason_to_stop }
    }

    pub fn is_complete(&self) -> bool {
        self.cursor.as_ref().map_or(self.has_ended, Cursor::is_complete)
    }

    /// What events say of the request.
    pub fn target(&self) -> Target {
        let Request { method, url, .. } = &self.request;
        let host = url.host_str().map(|host| address(host, url.port_or_known_default()));
        Target { method: method.as_str().into(), host }
    }

    /// Waits for the server once.
    pub async fn wait(&mut self) -> Result<Input, Failure> {
        if let Some(body) = &mut self.body {
            return Ok(Input::Chunk(next_chunk(body).await));
        }
        // A request for the rest may be due with no failure in between.
        if self.reason_to_stop.is_some() {
            return Err(BadReply::EndedEarly.into());
        }
        self.reason_to_stop = (!self.request.can_be_copied).then_some(StopReason::BodyNotKept);
        let range = self.cursor.as_ref().map(Cursor::range_headers).unwrap_or_default();
        let (head, body) = (self.request.send)(range).await.map_err(Failure::Error)?;
        if let Some(pacer) = &self.pacer {
            pacer.read_quota(&head.parts.headers);
        }
        if StatusError::is_failure(head.parts.status) {
            return Ok(Input::Refusal(head.into(), error_body::read(body).await));
        }
        Ok(Input::Reply(head.into(), body))
    }

    /// Gives what `input` holds for the reader, if anything.
    pub fn take(&mut self, input: Input) -> Result<Option<Output>, Failure> {
        let outcome = match input {
            Input::Reply(head, body) => self.take_reply(head, body),
            Input::Refusal(head, body) => self.take_refusal(*head, body).map(|()| None),
            Input::Chunk(read) => self.take_chunk(read),
        };
        let is_useless =
            matches!(outcome, Err(Failure::BadReply(BadReply::Unproven | BadReply::WrongRange)));
        if is_useless && self.cursor.as_mut().is_some_and(Cursor::give_up_ranges) {
            self.body = None;
            return Ok(None);
        }
        outcome
    }

    fn take_reply(
        &mut self,
        mut head: Box<Head>,
        body: BoxedBody,
    ) -> Result<Option<Output>, Failure> {
        self.body = Some(body);
        if let Some(cursor) = self.cursor.as_mut() {
            cursor.accept(&head)?;
            return Ok(None);
        }
        let Request { method, headers, .. } = &self.request;
        // HTTP defines ranges for no other method.
        if method == Method::GET && head.can_resume(headers.get(RANGE)) {
            self.cursor = Some(Cursor::new(&mut head, headers)?);
        } else {
            self.has_ended = head.length == Some(0);
            self.reason_to_stop = Some(StopReason::Applied);
        }
        self.received = Some(0);
        Ok(Some(Output::Head(head)))
    }

    fn take_refusal(&mut self, head: Head, body: Vec<u8>) -> Result<(), Failure> {
        let status = head.parts.status;
        if let Some(cursor) =
            self.cursor.as_mut().filter(|_| status == StatusCode::RANGE_NOT_SATISFIABLE)
        {
            return Ok(cursor.accept_unsatisfiable(&head)?);
        }
        let error = StatusError::new(status, head.parts.headers, body, true);
        // The range itself may be what is refused, as when a signature covers the headers.
        let is_final = status.is_client_error() && !error.classify().is_transient();
        if is_final && self.cursor.as_mut().is_some_and(Cursor::give_up_ranges) {
            return Ok(());
        }
        Err(Failure::Error(error.into()))
    }

    fn take_chunk(
        &mut self,
        read: Result<Option<Bytes>, BoxError>,
    ) -> Result<Option<Output>, Failure> {
        let chunk = match (read, &mut self.cursor) {
            (Err(error), Some(cursor))
                if cursor.may_be_undecodable() && !is_from_the_connection(&*error) =>
            {
                cursor.accept_undecodable()?;
                Bytes::new()
            }
            (Err(error), _) => return Err(Failure::Error(error)),
            (Ok(Some(chunk)), Some(cursor)) => cursor.take(chunk)?,
            (Ok(Some(chunk)), None) => chunk,
            (Ok(None), Some(cursor)) => {
                self.body = None;
                cursor.reply_ended()?;
                Bytes::new()
            }
            (Ok(None), None) => {
                self.has_ended = true;
                Bytes::new()
            }
        };
        self.received = self.received.map(|count| count + chunk.len() as u64);
        Ok((!chunk.is_empty()).then_some(Output::Chunk(chunk)))
    }
}

async fn next_chunk(body: &mut BoxedBody) -> Result<Option<Bytes>, BoxError> {
    while let Some(frame) = body.frame().await {
        if let Some(chunk) = frame?.into_data().ok().filter(|chunk| !chunk.is_empty()) {
            return Ok(Some(chunk));
        }
    }
    Ok(None)
}

fn is_from_the_connection(error: Link<'_>) -> bool {
    Chain::starting_at(Some(error)).any(|_: &hyper::Error| true)
        || Verdict::of(error).reason() == Some("timed out")
}
