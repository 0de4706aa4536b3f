//! A server that speaks HTTP/1 and HTTP/2, and can be stopped and started on one port.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use futures::{StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::header::HeaderMap;
use hyper::service::service_fn;
use hyper::{Request, Response, Version};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use retry_tests::script::{millis, secs};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::watch;
use tokio::task::JoinSet;

/// Refuses connections while nothing listens. It stays bound, so no other test can take it.
pub struct Port(TcpSocket);

impl Port {
    pub fn new() -> Self {
        Self(bind(([127, 0, 0, 1], 0).into()))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address())
    }

    pub fn listen(&self) -> TcpListener {
        bind(self.address()).listen(64).unwrap()
    }
}

fn bind(address: SocketAddr) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseport(true).unwrap();
    socket.bind(address).unwrap();
    socket
}

#[derive(Clone)]
pub enum Act {
    /// Reads the body, and answers with this status and these headers, and the request's number.
    Answer(u16, Vec<(&'static str, String)>),
    /// Answers with this status after the body's first frame.
    Interrupt(u16),
    /// Reads the body, and breaks the connection or the stream.
    Break,
    /// Reads the body, and never answers.
    Hang,
    /// Answers with this status, and a body that never ends.
    Endless(u16),
    /// Answers with this status, and sends its body later.
    SlowBody(u16),
    /// Answers with this status, and a body of unknown length that goes on as fast as it is read.
    Flood(u16),
    /// Answers with a 303 to the same URL, and holds the body without reading it.
    RedirectUnread,
    /// Sends each frame of the body back as it comes.
    Echo,
    /// Stops listening, and answers with a 303 to the same URL on a connection that it closes.
    RedirectAndStop,
}

pub fn status(status: u16) -> Act {
    Act::Answer(status, Vec::new())
}

pub fn with_header(status: u16, name: &'static str, value: &str) -> Act {
    Act::Answer(status, vec![(name, value.into())])
}

#[derive(Clone, Debug)]
pub struct Received {
    /// Such as `GET /path`.
    pub line: String,
    pub version: Version,
    pub headers: HeaderMap,
    /// `None` unless it came whole.
    pub body: Option<Bytes>,
    pub trailers: Option<HeaderMap>,
}

struct State {
    script: Vec<Act>,
    received: Mutex<Vec<Received>>,
    /// Each request holds a receiver until it has been answered in full, or dropped.
    open: watch::Sender<()>,
    listening: Mutex<JoinSet<()>>,
    connections: Mutex<JoinSet<()>>,
}

/// Acts by a script, whose last step repeats.
pub struct Server {
    pub port: Port,
    state: Arc<State>,
}

impl Server {
    pub fn stopped(script: &[Act]) -> Self {
        let state = State {
            script: script.to_vec(),
            received: Mutex::default(),
            open: watch::Sender::new(()),
            listening: Mutex::default(),
            connections: Mutex::default(),
        };
        Self { port: Port::new(), state: Arc::new(state) }
    }

    pub fn running(script: &[Act]) -> Self {
        let server = Self::stopped(script);
        server.start();
        server
    }

    pub fn start(&self) {
        let (listener, state) = (self.port.listen(), Arc::clone(&self.state));
        self.state.listening.lock().unwrap().spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let shared = Arc::clone(&state);
                let service = service_fn(move |request| Arc::clone(&shared).handle(request));
                state.connections.lock().unwrap().spawn(async move {
                    let server = auto::Builder::new(TokioExecutor::new());
                    drop(server.serve_connection(TokioIo::new(stream), service).await);
                });
            }
        });
    }

    pub async fn stop(&self) {
        end_tasks(&self.state.listening).await;
        end_tasks(&self.state.connections).await;
    }

    pub fn url(&self) -> String {
        self.port.url()
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.received().len()
    }

    pub fn connection_count(&self) -> usize {
        self.state.connections.lock().unwrap().len()
    }

    pub fn lines(&self) -> Vec<String> {
        self.received().into_iter().map(|request| request.line).collect()
    }

    pub fn bodies(&self) -> Vec<Option<Bytes>> {
        self.received().into_iter().map(|request| request.body).collect()
    }

    /// Returns once `count` requests have come, and the client has let go of them all.
    pub async fn idle_after(&self, count: usize) {
        let idle = async {
            while self.count() < count {
                tokio::time::sleep(millis(1)).await;
            }
            self.state.open.closed().await;
        };
        tokio::time::timeout(secs(30), idle).await.expect("a request is missing, or still open");
    }
}

async fn end_tasks(tasks: &Mutex<JoinSet<()>>) {
    let mut tasks = std::mem::take(&mut *tasks.lock().unwrap());
    tasks.shutdown().await;
}

type Body = UnsyncBoxBody<Bytes, io::Error>;

fn streamed(chunks: impl futures::Stream<Item = &'static str> + Send + 'static) -> Body {
    StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk.into())))).boxed_unsync()
}

impl State {
    async fn handle(self: Arc<Self>, request: Request<Incoming>) -> io::Result<Response<Body>> {
        let (open, (head, mut body)) = (self.open.subscribe(), request.into_parts());
        let number = {
            let mut received = self.received.lock().unwrap();
            let (line, version) = (format!("{} {}", head.method, head.uri.path()), head.version);
            received.push(Received {
                line,
                version,
                headers: head.headers,
                body: None,
                trailers: None,
            });
            received.len() - 1
        };
        let act = self.script[number.min(self.script.len() - 1)].clone();
        let numbered = Full::from(number.to_string()).map_err(io::Error::other).boxed_unsync();
        let (response, answer) = (Response::builder(), Ok::<_, io::Error>);
        match act {
            Act::Echo => {
                return answer(Response::new(body.map_err(io::Error::other).boxed_unsync()));
            }
            Act::RedirectUnread => {
                self.connections.lock().unwrap().spawn(async move {
                    let _unread = body;
                    std::future::pending::<()>().await;
                });
                return Ok(response.status(303).header("location", "/").body(numbered).unwrap());
            }
            Act::Interrupt(status) => {
                body.frame().await;
                tokio::spawn(async move { self.read(number, body).await.map(|()| drop(open)) });
                return Ok(response.status(status).body(numbered).unwrap());
            }
            _ => self.read(number, body).await?,
        }
        let response = match act {
            Act::Answer(status, headers) => (headers.into_iter())
                .fold(response.status(status), |response, (name, value)| {
                    response.header(name, value)
                })
                .body(numbered),
            Act::Hang => std::future::pending().await,
            Act::Endless(status) => {
                response.status(status).body(streamed(stream::once(async move {
                    let _open = open;
                    std::future::pending().await
                })))
            }
            Act::Flood(status) => {
                let chunks = stream::repeat("flood").inspect(move |_| _ = &open);
                response.status(status).body(streamed(chunks))
            }
            Act::SlowBody(status) => response.status(status).body(streamed(
                stream::iter(["slow ", "body"]).then(async |chunk| {
                    tokio::time::sleep(millis(20)).await;
                    chunk
                }),
            )),
            Act::RedirectAndStop => {
                end_tasks(&self.listening).await;
                response
                    .status(303)
                    .header("location", "/")
                    .header("connection", "close")
                    .body(numbered)
            }
            _ => return Err(io::Error::other("a scripted fault")),
        };
        Ok(response.unwrap())
    }

    async fn read(&self, number: usize, body: Incoming) -> io::Result<()> {
        let body = body.collect().await.map_err(io::Error::other)?;
        let request = &mut self.received.lock().unwrap()[number];
        (request.trailers, request.body) = (body.trailers().cloned(), Some(body.to_bytes()));
        Ok(())
    }
}
