//! The requests and replies of one download, taken one wait for the server at a time.

use std::boxed::Box;
use std::error::Error;
use std::format;
use std::iter::successors;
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
use crate::classify::{Classify, Verdict};
use crate::decision::StopReason;
use crate::guards::Pacer;
use crate::http::{BoxError, BoxedBody, Url, error_body};
use crate::observe::Target;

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

pub(super) struct Reply {
    pub head: Head,
    pub body: BoxedBody,
}

/// Something from the server.
pub(super) enum Input {
    Reply(Box<Reply>),
    /// A 4xx or 5xx, with the start of its body.
    Refusal(Box<Head>, Vec<u8>),
    Chunk(Result<Option<Bytes>, BoxError>),
}

/// Something for the reader.
pub(super) enum Output {
    Head(Box<Head>),
    Chunk(Bytes),
}

enum Stage {
    Unanswered,
    Resumable(Box<Cursor>),
    /// The body is passed on as it comes, since no other request can continue it.
    NotResumable {
        has_ended: bool,
    },
}

pub(super) struct Transfer {
    request: Request,
    pacer: Option<Pacer>,
    stage: Stage,
    /// Whether a request that cannot be copied has been sent.
    is_spent: bool,
    /// `None` while a request is due.
    body: Option<BoxedBody>,
    received: u64,
}

impl Transfer {
    pub fn new(request: Request, pacer: Option<Pacer>) -> Self {
        Self { request, pacer, stage: Stage::Unanswered, is_spent: false, body: None, received: 0 }
    }

    /// How much of the body the reader has been given. `None` until it has the head.
    pub fn received(&self) -> Option<u64> {
        (!matches!(self.stage, Stage::Unanswered)).then_some(self.received)
    }

    pub fn is_complete(&self) -> bool {
        match &self.stage {
            Stage::Resumable(cursor) => cursor.is_complete(),
            stage => matches!(stage, Stage::NotResumable { has_ended: true }),
        }
    }

    /// What events say of the request.
    pub fn target(&self) -> Target {
        let Request { method, url, .. } = &self.request;
        let address = url.host_str().zip(url.port_or_known_default());
        let host = address.map(|(host, port)| format!("{host}:{port}"));
        Target { method: method.as_str().into(), host }
    }

    /// Why no other request can be sent, whatever the failure.
    pub fn reason_to_stop(&self) -> Option<StopReason> {
        match self.stage {
            Stage::NotResumable { .. } => Some(StopReason::Applied),
            _ => self.is_spent.then_some(StopReason::BodyNotKept),
        }
    }

    pub fn disconnect(&mut self) {
        self.body = None;
    }

    /// Waits for the server once.
    pub async fn wait(&mut self) -> Result<Input, Failure> {
        if let Some(body) = &mut self.body {
            return Ok(Input::Chunk(next_chunk(body).await));
        }
        // A request for the rest may be due with no failure in between.
        if self.reason_to_stop().is_some() {
            return Err(BadReply::EndedEarly.into());
        }
        self.is_spent = !self.request.can_be_copied;
        let range = self.cursor().map(|cursor| cursor.range_headers()).unwrap_or_default();
        let reply = (self.request.send)(range).await.map_err(Failure::Error)?;
        if let Some(pacer) = &self.pacer {
            pacer.read_quota(&reply.head.parts.headers);
        }
        if StatusError::is_failure(reply.head.parts.status) {
            let body = error_body::read(reply.body).await;
            return Ok(Input::Refusal(reply.head.into(), body));
        }
        Ok(Input::Reply(reply.into()))
    }

    /// Gives what `input` holds for the reader, if anything.
    pub fn take(&mut self, input: Input) -> Result<Option<Output>, Failure> {
        let outcome = match input {
            Input::Reply(reply) => self.take_reply(*reply),
            Input::Refusal(head, body) => self.take_refusal(*head, body).map(|()| None),
            Input::Chunk(read) => self.take_chunk(read),
        };
        let is_useless =
            matches!(outcome, Err(Failure::BadReply(BadReply::Unproven | BadReply::WrongRange)));
        if is_useless && self.cursor().is_some_and(Cursor::give_up_ranges) {
            self.disconnect();
            return Ok(None);
        }
        outcome
    }

    fn cursor(&mut self) -> Option<&mut Cursor> {
        if let Stage::Resumable(cursor) = &mut self.stage { Some(cursor) } else { None }
    }

    fn take_reply(&mut self, Reply { mut head, body }: Reply) -> Result<Option<Output>, Failure> {
        self.body = Some(body);
        if let Some(cursor) = self.cursor() {
            cursor.accept(&head)?;
            return Ok(None);
        }
        let Request { method, headers, .. } = &self.request;
        // HTTP defines ranges for no other method.
        self.stage = if method == Method::GET && head.can_resume(headers.get(RANGE)) {
            Stage::Resumable(Cursor::new(&mut head, headers)?.into())
        } else {
            Stage::NotResumable { has_ended: head.length == Some(0) }
        };
        Ok(Some(Output::Head(head.into())))
    }

    fn take_refusal(&mut self, head: Head, body: Vec<u8>) -> Result<(), Failure> {
        let status = head.parts.status;
        if let Some(cursor) = self.cursor().filter(|_| status == StatusCode::RANGE_NOT_SATISFIABLE)
        {
            return Ok(cursor.accept_unsatisfiable(&head)?);
        }
        let error = StatusError::new(status, head.parts.headers, body, true);
        // The range itself may be what is refused, as when a signature covers the headers.
        let is_final = status.is_client_error() && !error.classify().is_transient();
        if is_final && self.cursor().is_some_and(Cursor::give_up_ranges) {
            return Ok(());
        }
        Err(Failure::Error(error.into()))
    }

    fn take_chunk(
        &mut self,
        read: Result<Option<Bytes>, BoxError>,
    ) -> Result<Option<Output>, Failure> {
        let chunk = match (read, &mut self.stage) {
            (Err(error), Stage::Resumable(cursor))
                if cursor.may_be_undecodable() && !is_from_the_connection(&*error) =>
            {
                cursor.accept_undecodable()?;
                Bytes::new()
            }
            (Err(error), _) => return Err(Failure::Error(error)),
            (Ok(Some(chunk)), Stage::Resumable(cursor)) => cursor.take(chunk)?,
            (Ok(Some(chunk)), _) => chunk,
            (Ok(None), Stage::Resumable(cursor)) => {
                self.body = None;
                cursor.reply_ended()?;
                Bytes::new()
            }
            (Ok(None), stage) => {
                *stage = Stage::NotResumable { has_ended: true };
                Bytes::new()
            }
        };
        self.received += chunk.len() as u64;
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

fn is_from_the_connection(error: &(dyn Error + 'static)) -> bool {
    successors(Some(error), |error| (*error).source()).any(<dyn Error>::is::<hyper::Error>)
        || Verdict::of(error).reason() == Some("timed out")
}
