//! What an operator sees.

use retry_runtime::test_util::VirtualTime;
use retry_tests::logs::Logs;

use super::*;

#[retry(pacer = pacer, max_attempts = 1, name = "search", quiet = is_quiet)]
fn search(pacer: &Pacer, is_throttled: bool, is_quiet: bool) -> Result<(), Failure> {
    if is_throttled { Err(Failure::Throttled(Some(secs(2)))) } else { Ok(()) }
}

fn levels(is_quiet: bool) -> Vec<String> {
    let (pacer, time) = (Pacer::new(), VirtualTime::new());
    let ((), logs) = Logs::capture(|| {
        for (is_throttled, idle) in [(true, 0), (false, 0), (true, 600), (false, 0)] {
            assert_eq!(time.run(|| search(&pacer, is_throttled, is_quiet)).is_err(), is_throttled);
            time.advance(secs(idle));
        }
    });
    let lines = logs.matching("pacing name=\"search\"");
    lines.iter().filter_map(|line| line.split(" name=").next()).map(String::from).collect()
}

#[test]
fn the_start_and_the_end_of_pacing_are_logged_unless_the_call_is_quiet() {
    assert_eq!(
        levels(false),
        ["WARN retry: pacing", "DEBUG retry: pacing", "INFO retry: no longer pacing"]
    );
    assert!(levels(true).iter().map(|line| &line[..5]).eq(["DEBUG"; 3]));
}

#[cfg(feature = "metrics")]
#[tokio::test(start_paused = true)]
async fn the_gauges_show_the_rate_and_the_queue() {
    let recorder = metrics_exporter_prometheus::PrometheusBuilder::new().build_recorder();
    let _local = metrics::set_default_local_recorder(&recorder);
    let gauges = || {
        let page = recorder.handle().render();
        ["rate", "waiting"].map(|gauge| {
            let series = format!("retry_pacer_{gauge}{{name=\"api\"}} ");
            page.lines().find_map(|line| line.strip_prefix(&series)?.parse::<f64>().ok())
        })
    };
    let pacer = Pacer::new().named("api");
    throttle(&pacer, secs(2)).await;
    let waiters = [(); 3].map(|()| queued(turn(&pacer)));
    assert_eq!(gauges(), [pacer.rate(), Some(3.0)]);

    drop(waiters);
    sleep(secs(600)).await;
    turns(&pacer, 1).await;
    assert_eq!(gauges(), [Some(0.0); 2]);
}
