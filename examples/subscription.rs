//! A subscription that reconnects from its cursor, so that it handles each event once.
//!
//!     cargo run --example subscription

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use retry_runtime::{TransientError, retry};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

/// It gives up after five minutes of failures. An event starts that time, and the waits, afresh. So
/// does a connection that lasted a minute with only heartbeats.
#[retry(on = TransientError, max_elapsed = "5m", reset_after = "1m", attempt = attempt, keep = (cursor, events))]
async fn subscribe(
    feed: SocketAddr,
    mut cursor: u64,
    events: &mut Vec<String>,
) -> anyhow::Result<()> {
    // Both limits are under `reset_after`, so that a dead server does not pass for a quiet one.
    let mut stream =
        BufReader::new(timeout(Duration::from_secs(5), TcpStream::connect(feed)).await??);
    stream.write_all(format!("after {cursor}\n").as_bytes()).await?;
    loop {
        let mut line = String::new();
        timeout(Duration::from_secs(30), stream.read_line(&mut line)).await??;
        match line.strip_suffix('\n').ok_or(io::Error::from(ErrorKind::UnexpectedEof))? {
            "heartbeat" => {}
            "end" => return Ok(()),
            line => {
                let (id, event) = line.split_once(' ').unwrap_or((line, ""));
                cursor = id.parse()?;
                events.push(event.to_owned());
                attempt.progressed();
            }
        }
    }
}

/// Sends two events and half of a third on each connection, and gives the cursors that it was sent.
async fn serve(listener: &TcpListener, events: &[&str]) -> anyhow::Result<Vec<usize>> {
    let mut cursors = Vec::new();
    loop {
        let (mut stream, mut request) = (BufReader::new(listener.accept().await?.0), String::new());
        stream.read_line(&mut request).await?;
        let cursor = request.trim_start_matches("after ").trim_end().parse()?;
        cursors.push(cursor);
        for (id, event) in (1..).zip(events).skip(cursor).take(2) {
            stream.write_all(format!("heartbeat\n{id} {event}\n").as_bytes()).await?;
        }
        if cursor + 2 >= events.len() {
            stream.write_all(b"end\n").await?;
            return Ok(cursors);
        }
        stream.write_all(format!("{} ha", cursor + 3).as_bytes()).await?;
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let feed = listener.local_addr()?;
    let sent = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];

    let mut events = Vec::new();
    let (cursors, ()) = tokio::try_join!(serve(&listener, &sent), subscribe(feed, 0, &mut events))?;
    println!("=> {events:?}, from the cursors {cursors:?}");
    assert_eq!(events, sent);
    assert_eq!(cursors, [0, 2, 4, 6, 8]);
    Ok(())
}

#[cfg(feature = "virtual-time")]
#[tokio::test]
async fn no_fault_loses_or_repeats_an_event() {
    retry_runtime::test_util::sweep_async(async |time| {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (feed, sent) = (listener.local_addr().unwrap(), &["a", "b", "c", "d", "e"]);
        // If the end is lost, the subscriber comes back for it.
        let server = tokio::spawn(async move { while serve(&listener, sent).await.is_ok() {} });
        let mut events = Vec::new();
        time.run_async(subscribe(feed, 0, &mut events)).await.unwrap();
        assert_eq!(events, sent);
        server.abort();
    })
    .await;
}
