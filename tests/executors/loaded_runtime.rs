//! Under load, waits and timeouts come in the order that tokio's own would. No time is asserted.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::future::join_all;
use retry_runtime::retrying;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::{millis, retry, secs};

#[tokio::test]
async fn a_reply_that_came_in_time_is_no_timeout_after_a_stall() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (mut calls, mut servers) = (Vec::new(), Vec::new());
    for _ in 0..50 {
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let server = listener.accept().await.unwrap().0.into_std().unwrap();
        server.set_nonblocking(false).unwrap();
        client.write_u8(1).await.unwrap();
        servers.push(server);
        calls.push(async move {
            retrying!(attempt_timeout = "100ms", max_attempts = 1, client.read_u8().await)
        });
    }
    let calls: Vec<_> = calls.into_iter().map(tokio::spawn).collect();
    // Tasks run in order, so each call has begun. This answers them, and then holds the runtime.
    let stall = tokio::spawn(async move {
        for server in &mut servers {
            server.read_exact(&mut [0])?;
            server.write_all(&[7])?;
        }
        std::thread::sleep(millis(700));
        io::Result::Ok(servers)
    });
    let replies = join_all(calls).await.into_iter().map(|call| call.unwrap().ok());
    assert_eq!(replies.collect::<Vec<_>>(), [Some(7); 50]);
    stall.await.unwrap().unwrap();
}

#[tokio::test]
async fn on_a_busy_runtime_waits_end_before_a_later_sleep_of_tokios() {
    #[retry(backoff = "fixed", base_delay = "20ms", attempt = attempt)]
    async fn fails_once() -> Option<()> {
        (attempt.number() == 2).then_some(())
    }
    // Pairs of tasks that wake each other keep the runtime's own queue from ever being empty.
    for _ in 0..16 {
        let (ping, mut pinged) = tokio::sync::mpsc::channel(1);
        tokio::spawn(async move { while ping.send(()).await.is_ok() {} });
        tokio::spawn(async move { while pinged.recv().await.is_some() {} });
    }
    let ended = Arc::new(AtomicUsize::new(0));
    for ended in std::iter::repeat_n(Arc::clone(&ended), 2000) {
        tokio::spawn(async move { fails_once().await.map(|()| ended.fetch_add(1, Relaxed)) });
    }
    let count = tokio::spawn(async move {
        tokio::time::sleep(millis(22)).await;
        ended.load(Relaxed)
    });
    assert_eq!(count.await.unwrap(), 2000);
}

#[tokio::test]
async fn work_that_uses_up_the_cooperative_budget_still_times_out() {
    #[retry(attempt_timeout = "10ms", max_attempts = 1)]
    async fn greedy() -> Option<()> {
        loop {
            tokio::task::coop::consume_budget().await;
        }
    }
    assert_eq!(tokio::time::timeout(secs(60), greedy()).await, Ok(None));
}
