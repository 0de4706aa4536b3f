//! The requests and replies of one download, taken one wait for the server at a time.

use std::boxed::Box;
use std::error::Error;
use std::future::poll_fn;
use std::iter::successors;
use std::pin::Pin;
use std::string::String;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use http_body::Body;

use super::BoxError;
use super::cursor::Cursor;
use super::error::{Failure, Obstacle};
use super::head::Head;
use crate::classify::status_error::StatusError;
use crate::decision::StopReason;
use crate::http::safety::Safety;
use crate::observe::Target;

pub(super) type Sending = Pin<Box<dyn Future<Output = Result<Reply, BoxError>> + Send>>;

pub(super) struct Request {
    /// Sends a copy, with these headers in place of its own of the same names.
    pub send: Box<dyn FnMut(HeaderMap) -> Sending + Send>,
    pub method: Method,
    pub host: Option<String>,
    pub range: Option<HeaderValue>,
    pub safety: Safety,
    /// False if its body is a stream.
    pub can_be_copied: bool,
}

pub(super) struct Reply {
    pub head: Head,
    pub body: Box<dyn Chunks>,
}

/// The body of any client's response.
pub(super) trait Chunks: Send {
    fn poll_chunk(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Bytes>, BoxError>>;
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>> + Send + Unpin> Chunks for B {
    fn poll_chunk(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Bytes>, BoxError>> {
        while let Some(frame) = ready!(Pin::new(&mut *self).poll_frame(context)) {
            match frame.map_err(Into::into)?.into_data() {
                Ok(chunk) if !chunk.is_empty() => return Poll::Ready(Ok(Some(chunk))),
                _ => {}
            }
        }
        Poll::Ready(Ok(None))
    }
}

/// Something from the server.
pub(super) enum Arrival {
    Reply(Box<Reply>),
    Chunk(Result<Option<Bytes>, BoxError>),
}

/// Something for the reader.
pub(super) enum Piece {
    Head(Box<Head>),
    Chunk(Bytes),
}

enum Stage {
    Unsent,
    Unanswered,
    Resumable(Box<Cursor>),
    /// The body is passed on as it comes, since no other request can continue it.
    Unique {
        has_ended: bool,
    },
}

pub(super) struct Transfer {
    request: Request,
    stage: Stage,
    /// `None` while a request is due.
    body: Option<Box<dyn Chunks>>,
    received: u64,
}

impl Transfer {
    pub fn new(request: Request) -> Self {
        Self { request, stage: Stage::Unsent, body: None, received: 0 }
    }

    /// How much of the body the reader has been given. `None` until it has the head.
    pub fn received(&self) -> Option<u64> {
        (!matches!(self.stage, Stage::Unsent | Stage::Unanswered)).then_some(self.received)
    }

    pub fn is_complete(&self) -> bool {
        match &self.stage {
            Stage::Resumable(cursor) => cursor.is_complete(),
            stage => matches!(stage, Stage::Unique { has_ended: true }),
        }
    }

    /// What events say of the request.
    pub fn target(&self) -> Target {
        Target { method: self.request.method.as_str().into(), host: self.request.host.clone() }
    }

    pub fn is_safe_to_repeat(&self) -> bool {
        self.request.safety.allows_repeat()
    }

    /// Why no other request can be sent, whatever the failure.
    pub fn reason_to_stop(&self) -> Option<StopReason> {
        match self.stage {
            Stage::Unsent => None,
            Stage::Unique { .. } => Some(StopReason::Applied),
            _ => (!self.request.can_be_copied).then_some(StopReason::BodyNotKept),
        }
    }

    pub fn disconnect(&mut self) {
        self.body = None;
    }

    /// Waits for the server once.
    pub async fn wait(&mut self) -> Result<Arrival, Failure> {
        if let Some(body) = &mut self.body {
            return Ok(Arrival::Chunk(poll_fn(|context| body.poll_chunk(context)).await));
        }
        // A request for the rest may be due with no failure in between.
        if self.reason_to_stop().is_some() {
            return Err(Obstacle::EndedEarly.into());
        }
        Ok(Arrival::Reply(self.send().await.map_err(Failure::Error)?.into()))
    }

    /// Gives what `arrival` holds for the reader, if anything.
    pub fn take(&mut self, arrival: Arrival) -> Result<Option<Piece>, Failure> {
        let outcome = match arrival {
            Arrival::Reply(reply) => self.take_reply(*reply),
            Arrival::Chunk(read) => self.take_chunk(read),
        };
        if let (Err(Failure::Obstacle(obstacle)), Stage::Resumable(cursor)) =
            (&outcome, &mut self.stage)
        {
            if matches!(obstacle, Obstacle::Unproven | Obstacle::WrongRange)
                && cursor.give_up_ranges()
            {
                self.disconnect();
                return Ok(None);
            }
        }
        outcome
    }

    fn send(&mut self) -> Sending {
        if let Stage::Resumable(cursor) = &self.stage {
            return (self.request.send)(cursor.range_headers());
        }
        self.stage = Stage::Unanswered;
        (self.request.send)(HeaderMap::new())
    }

    fn take_reply(&mut self, Reply { mut head, body }: Reply) -> Result<Option<Piece>, Failure> {
        let checked = StatusError::check_reply(head.parts.status, &head.parts.headers, true)
            .map_err(|error| Failure::Error(error.into()));
        if let Stage::Resumable(cursor) = &mut self.stage {
            if head.parts.status == StatusCode::RANGE_NOT_SATISFIABLE {
                cursor.accept_refusal(&head)?;
            } else {
                checked?;
                cursor.accept(&head)?;
                self.body = Some(body);
            }
            return Ok(None);
        }
        checked?;
        // HTTP defines ranges for no other method.
        self.stage = if self.request.method == Method::GET && head.holds_the_file() {
            Stage::Resumable(Cursor::new(&mut head, self.request.range.as_ref())?.into())
        } else {
            Stage::Unique { has_ended: head.length == Some(0) }
        };
        self.body = Some(body);
        Ok(Some(Piece::Head(head.into())))
    }

    fn take_chunk(
        &mut self,
        read: Result<Option<Bytes>, BoxError>,
    ) -> Result<Option<Piece>, Failure> {
        let chunk = match (read, &mut self.stage) {
            (Err(error), Stage::Resumable(cursor))
                if cursor.may_be_undecodable() && !is_from_the_connection(&*error) =>
            {
                return Err(Obstacle::Unproven.into());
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
                *stage = Stage::Unique { has_ended: true };
                Bytes::new()
            }
        };
        self.received += chunk.len() as u64;
        Ok((!chunk.is_empty()).then_some(Piece::Chunk(chunk)))
    }
}

fn is_from_the_connection(error: &(dyn Error + 'static)) -> bool {
    successors(Some(error), |error| (*error).source()).any(<dyn Error>::is::<hyper::Error>)
}
