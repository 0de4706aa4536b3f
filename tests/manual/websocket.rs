//! The guide's WebSocket client, against a real server.

use futures::{SinkExt, StreamExt};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{TransientError, Verdict, register, retry};
use retry_tests::http_server::{Reply, Server};
use std::time::Duration;
use tokio::{net::TcpListener, time::timeout};
use tokio_tungstenite::{connect_async, tungstenite::Error};

const SILENCE: Duration = Duration::from_secs(30);

#[retry(on = TransientError, max_elapsed = "5m", reset_after = "1m", attempt = attempt, keep = cursor)]
async fn follow(url: &str, mut cursor: u64, mut handle: impl FnMut(u64)) -> anyhow::Result<()> {
    let (mut socket, _) =
        timeout(SILENCE, connect_async(format!("{url}/?after={cursor}"))).await??;
    while let Some(message) = timeout(SILENCE, socket.next()).await?.transpose()? {
        if message.is_text() {
            cursor = message.to_text()?.parse()?;
            handle(cursor);
            attempt.progressed();
        }
    }
    Err(TransientError::new("the server closed the socket").into())
}

register!(Error, |error| match error {
    Error::Http(response) => Verdict::of_status(response.status().as_u16(), None),
    Error::Protocol(_) => Verdict::transient(),
    _ => Verdict::unknown(),
});

#[tokio::test]
async fn it_goes_on_from_its_cursor_until_a_permanent_error() -> anyhow::Result<()> {
    use tokio_tungstenite::tungstenite::handshake::server::Request;

    let page = include_str!("../../docs/guide/websockets.md");
    crate::assert_holds_example(include_str!("websocket.rs"), page);
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("ws://{}", listener.local_addr()?);
    let server = async {
        let mut queries = Vec::new();
        for (message, closes_politely) in [("1", true), ("2", false), ("not a number", true)] {
            let note_query = |request: &Request, response| {
                queries.extend(request.uri().query().map(str::to_owned));
                Ok(response)
            };
            let (stream, _) = listener.accept().await?;
            let mut socket = tokio_tungstenite::accept_hdr_async(stream, note_query).await?;
            socket.send(message.into()).await?;
            if closes_politely {
                socket.close(None).await?;
            }
        }
        anyhow::Ok(queries)
    };

    let mut seen = Vec::new();
    let client = Box::pin(VirtualTime::new().run_async(follow(&url, 0, |event| seen.push(event))));
    let (queries, outcome) = timeout(SILENCE, async { tokio::join!(server, client) }).await?;
    assert_eq!(queries?, ["after=0", "after=1", "after=2"]);
    assert_eq!(seen, [1, 2]);
    assert!(outcome.unwrap_err().is::<std::num::ParseIntError>());
    Ok(())
}

#[tokio::test]
async fn it_retries_a_503_and_gives_up_on_a_401() -> anyhow::Result<()> {
    let server = Server::replying([Reply::status(503, &[]), Reply::status(401, &[])]).await?;
    let url = server.url.replace("http", "ws");
    assert!(VirtualTime::new().run_async(follow(&url, 0, |_| ())).await.is_err());
    assert_eq!(server.received().len(), 2);
    Ok(())
}
