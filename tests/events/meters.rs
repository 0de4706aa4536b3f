use metrics_exporter_prometheus::PrometheusBuilder;

use retry_runtime::{Hedge, PerKey};

use super::{CircuitBreaker, Flaky, SECRET, VirtualTime, define_login, io, retry, secs};

define_login!();

fn scrape(code: impl FnOnce()) -> String {
    let recorder = PrometheusBuilder::new().build_recorder();
    metrics::with_local_recorder(&recorder, code);
    recorder.handle().render()
}

#[test]
fn an_outage_as_prometheus_sees_it() {
    let page =
        scrape(|| ride_out_an_outage(&CircuitBreaker::consecutive(1, secs(30)).named("sso")));
    let mut series: Vec<_> = page
        .lines()
        .filter(|line| line.starts_with("retry_") && !line.contains("quantile"))
        .collect();
    series.sort_unstable();
    let expected = [
        r#"retry_breaker_state{name="sso"} 0"#,
        r#"retry_calls_total{name="login"} 3"#,
        r#"retry_give_ups_total{name="login",reason="attempts exhausted"} 1"#,
        r#"retry_give_ups_total{name="login",reason="circuit open"} 1"#,
        r#"retry_retries_total{name="login",reason="timed out"} 2"#,
        r#"retry_wait_seconds_count{name="login"} 2"#,
        r#"retry_wait_seconds_sum{name="login"} 4"#,
    ];
    assert_eq!(series, expected);
    assert!(!page.contains(SECRET));
}

#[test]
fn a_breaker_without_a_name_takes_that_of_its_first_failing_function() {
    let breaker = CircuitBreaker::consecutive(1, secs(30));
    let page = scrape(|| {
        assert!(VirtualTime::new().run(|| login(&breaker, &Flaky::down(), SECRET)).is_err());
    });
    assert!(page.contains(r#"retry_breaker_state{name="login"} 2"#), "{page}");
}

#[test]
fn breakers_that_share_a_name_show_the_worst_state_in_one_series() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let gauges = || {
        let page = recorder.handle().render();
        let series = page.lines().filter_map(|line| line.strip_prefix("retry_breaker_state"));
        series.collect::<String>()
    };
    let showing = |level| format!(r#"{{name="hosts"}} {level}"#);
    let make = || CircuitBreaker::consecutive(1, secs(30)).named("hosts");
    let fail = |breaker: &CircuitBreaker| assert!(login(breaker, &Flaky::down(), SECRET).is_err());
    metrics::with_local_recorder(&recorder, || {
        VirtualTime::new().run(|| {
            let (first, second) = (make(), make());
            fail(&first);
            fail(&second);
            second.reset();
            assert_eq!(gauges(), showing(2));
            drop(first);
            assert_eq!(gauges(), showing(0));

            let breakers = PerKey::new(make).max_keys(1);
            (0..100).for_each(|host| fail(&breakers.get(host)));
            assert_eq!(gauges(), showing(2));
            breakers.get("evicts the last open one");
            assert_eq!(gauges(), showing(0));
        });
    });
}

#[test]
fn a_hedge_is_counted_and_is_no_retry() {
    static HEDGE: Hedge = Hedge::after(secs(1));

    #[retry(name = "get", hedge = HEDGE)]
    async fn get(stalls: &Flaky) -> Option<u32> {
        match stalls.call() {
            Ok(copy) => Some(copy),
            Err(_) => std::future::pending().await,
        }
    }
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    let page = scrape(|| assert_eq!(runtime.block_on(get(&Flaky::failing(1))), Some(2)));
    assert!(page.contains(r#"retry_hedges_total{name="get"} 1"#), "{page}");
    assert!(!page.contains("retry_retries_total"), "{page}");
}
