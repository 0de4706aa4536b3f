//! A test's faults reach a download's requests, and events name its host alone.

use retry_runtime::Retry;
use retry_runtime::http::RequestExt;
use retry_runtime::test_util::{Fault, VirtualTime, sweep_async};
use retry_tests::logs::Logs;
use retry_tests::script::secs;

use crate::file_server::{contents, file, serve};
use crate::{AT_ONCE, client, get, read, sent};

#[tokio::test]
async fn each_fault_costs_one_attempt() {
    let server = serve([file().cut_at(60)]).await;
    let time = VirtualTime::new();
    time.inject("download", [Fault::Refused, Fault::Hang, Fault::ReplyLost]);
    let retry = Retry::new(AT_ONCE.max_attempts(4)).attempt_timeout(secs(60));
    let body =
        time.run_async(async { get(&server).send_resumable(retry).await.unwrap().bytes().await });
    assert_eq!(body.await.unwrap(), contents());
    assert_eq!(sent(&server, "range"), ["", "", "bytes=60-99"]);
}

#[tokio::test]
async fn a_sweep_passes() {
    let report = sweep_async(async |time| {
        let server = serve([file().cut_at(60)]).await;
        let body = time.run_async(async {
            anyhow::Ok(get(&server).send_resumable(AT_ONCE).await?.bytes().await?)
        });
        assert!(body.await.map_or(true, |body| body == contents()));
    })
    .await;
    assert!(report.retries_lost_reply("GET /"));
}

#[test]
fn events_show_the_host_and_no_more_of_the_url() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let server = runtime.block_on(serve([file().cut_at(60)]));
    let request = client().get(format!("{}/secret?key=secret", server.url));
    let (_, logs) = Logs::capture(|| runtime.block_on(read(request)).unwrap());
    let host = format!("host={:?}", server.url.trim_start_matches("http://"));
    assert_eq!(logs.matching(&host).len(), 1, "{:?}", logs.0);
    assert!(logs.matching("secret").is_empty());
}
