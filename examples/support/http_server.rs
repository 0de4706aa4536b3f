//! A real HTTP server on loopback, which misbehaves to order.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};

pub type Request = hyper::Request<Bytes>;

/// What to do about a request, once it has been read in full.
#[derive(Clone)]
pub enum Reply {
    Respond(Response<Full<Bytes>>),
    /// Writes these bytes, which may be none, and closes the connection.
    CloseAfter(&'static str),
    /// Writes these bytes, which may be none, and then nothing more.
    StallAfter(&'static str),
    /// One of the two above, for bytes that are made at run time.
    Raw {
        bytes: Vec<u8>,
        stalls: bool,
    },
}

impl Reply {
    #[must_use]
    pub fn ok(body: impl Into<Bytes>) -> Self {
        Self::Respond(Response::new(Full::new(body.into())))
    }

    /// # Panics
    /// If the status or a header is not valid.
    #[must_use]
    pub fn status(status: u16, headers: &[(&str, &str)]) -> Self {
        let response = Response::builder().status(StatusCode::from_u16(status).expect("a status"));
        let response =
            headers.iter().fold(response, |response, (name, value)| response.header(*name, *value));
        Self::Respond(response.body(Full::default()).expect("valid headers"))
    }
}

/// Serves until it is dropped.
pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Request>>>,
    task: AbortHandle,
}

impl Server {
    /// Gives these replies in turn, and then the last one for ever.
    ///
    /// # Errors
    /// If no port is free.
    pub async fn replying<const N: usize>(replies: [Reply; N]) -> io::Result<Self> {
        Self::start(move |_, earlier| replies[earlier.min(N - 1)].clone()).await
    }

    /// `reply` is given each request, and the number that came before it.
    ///
    /// # Errors
    /// If no port is free.
    pub async fn start(
        reply: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let received = Arc::<Mutex<Vec<Request>>>::default();
        let log = Arc::clone(&received);
        let handle = Arc::new(move |request: Request| {
            let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
            let reply = reply(&request, log.len());
            log.push(request);
            reply
        });
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                connections.spawn(serve(stream, Arc::clone(&handle)));
            }
        });
        Ok(Self { url, received, task: task.abort_handle() })
    }

    pub fn received(&self) -> MutexGuard<'_, Vec<Request>> {
        self.received.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// hyper serves the connection until a reply needs the bare socket.
async fn serve(mut stream: TcpStream, handle: Arc<impl Fn(Request) -> Reply>) -> io::Result<()> {
    let fault = Mutex::new(None);
    let service = service_fn(|request: hyper::Request<Incoming>| async {
        let (head, body) = request.into_parts();
        match handle(Request::from_parts(
            head,
            body.collect().await.map_err(io::Error::other)?.to_bytes(),
        )) {
            Reply::Respond(response) => Ok(response),
            other => {
                *fault.lock().unwrap_or_else(PoisonError::into_inner) = Some(other);
                Err(io::Error::other("a scripted fault"))
            }
        }
    });
    let _ = http1::Builder::new().serve_connection(TokioIo::new(&mut stream), service).await;
    let (bytes, stalls) = match fault.into_inner().unwrap_or_else(PoisonError::into_inner) {
        Some(Reply::CloseAfter(text)) => (text.into(), false),
        Some(Reply::StallAfter(text)) => (text.into(), true),
        Some(Reply::Raw { bytes, stalls }) => (bytes, stalls),
        _ => return Ok(()),
    };
    stream.write_all(&bytes).await?;
    if stalls { std::future::pending().await } else { Ok(()) }
}
