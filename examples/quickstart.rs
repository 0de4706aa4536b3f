//! A sync and an async function ride out a flaky TCP server, and stop at once on a permanent error.
//!
//!     cargo run --example quickstart

use std::io::{BufRead, Write};
use std::net::SocketAddr;

use retry_runtime::{PermanentError, TransientError, retry};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};

#[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
fn lookup_blocking(server: &FlakyServer, key: &str) -> anyhow::Result<String> {
    let mut stream = std::net::TcpStream::connect(server.address())?;
    stream.write_all(format!("{key}\n").as_bytes())?;
    let mut reply = String::new();
    std::io::BufReader::new(stream).read_line(&mut reply)?;
    parse(&reply)
}

#[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
async fn lookup(server: &FlakyServer, key: &str) -> anyhow::Result<String> {
    let mut stream = TcpStream::connect(server.address()).await?;
    stream.write_all(format!("{key}\n").as_bytes()).await?;
    let mut reply = String::new();
    BufReader::new(stream).read_line(&mut reply).await?;
    parse(&reply)
}

/// Refused and reset connections are known to be transient. This error is marked as permanent.
fn parse(reply: &str) -> anyhow::Result<String> {
    match reply.trim().strip_prefix("OK ") {
        Some(value) => Ok(value.to_owned()),
        None => Err(PermanentError::new(reply.trim()).into()),
    }
}

fn main() -> anyhow::Result<()> {
    // Each retry is a `tracing` event. A permanent error's is at the debug level.
    tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).without_time().init();
    let runtime = tokio::runtime::Runtime::new()?;
    let _inside_runtime = runtime.enter();

    println!("sync:");
    let server = FlakyServer::new()?;
    println!("=> {}", lookup_blocking(&server, "greeting")?);
    println!("=> {}", lookup_blocking(&server, "missing").unwrap_err());

    println!("\nasync:");
    let server = FlakyServer::new()?;
    println!("=> {}", runtime.block_on(lookup(&server, "greeting"))?);
    println!("=> {}", runtime.block_on(lookup(&server, "missing")).unwrap_err());
    Ok(())
}

/// Refuses the first connection, resets the next two, and then answers.
struct FlakyServer {
    address: SocketAddr,
    /// Bound but not listening, which is what makes the system refuse connections.
    socket: std::sync::Mutex<(bool, Option<TcpSocket>)>,
}

impl FlakyServer {
    fn new() -> std::io::Result<Self> {
        let (socket, address) = retry_tests::script::refusing_address()?;
        Ok(Self { address, socket: (false, Some(socket)).into() })
    }

    /// Starts listening the second time that it is asked, so that every run goes the same way.
    fn address(&self) -> SocketAddr {
        let (was_asked, socket) = &mut *self.socket.lock().expect("no panic under the lock");
        if let Some(socket) = socket.take_if(|_| std::mem::replace(was_asked, true)) {
            tokio::spawn(serve(socket.listen(8).expect("the socket is bound")));
        }
        self.address
    }
}

async fn serve(listener: tokio::net::TcpListener) -> std::io::Result<()> {
    for connection in 1..=4 {
        let (mut stream, _) = listener.accept().await?;
        let mut key = String::new();
        BufReader::new(&mut stream).read_line(&mut key).await?;
        match (connection, key.trim()) {
            (1 | 2, _) => stream.set_zero_linger()?,
            (_, "greeting") => stream.write_all(b"OK hello\n").await?,
            _ => stream.write_all(b"no such key\n").await?,
        }
    }
    Ok(())
}
