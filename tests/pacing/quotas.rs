//! Quotas that the server announces.

use std::cell::Cell;

use super::*;

#[tokio::test(start_paused = true)]
async fn no_more_than_remains_is_sent_before_the_reset() {
    let pacer = Pacer::new();
    pacer.announce(3, secs(10));
    assert_eq!(turns(&pacer, 2).await, [secs(0); 2]);
    assert_eq!(turns(&pacer, 4).await, [0, 10, 10, 10].map(secs));
    assert_eq!(turns(&pacer, 100).await, [secs(0); 100], "it is no longer announced");
}

#[tokio::test(start_paused = true)]
async fn calls_count_by_their_cost_while_they_are_in_flight() {
    let pacer = Pacer::new();
    pacer.announce(1000, secs(10));
    assert_eq!(costed_turns(&pacer, &[600, 400, 1], secs(20)).await, [0, 0, 10].map(secs));
}

#[tokio::test(start_paused = true)]
async fn after_the_reset_calls_go_at_its_average_rate_until_there_is_news() {
    let pacer = Pacer::new();
    pacer.announce(9, secs(10));
    let times = costed_turns(&pacer, &[1; 14], millis(2500)).await;
    assert_eq!(times[8..], [0, 10_000, 11_000, 12_000, 12_500, 12_500].map(millis));
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_announces_is_not_counted_twice() {
    #[retry(pacer = pacer)]
    async fn call(pacer: &Pacer, left: &Cell<u64>, start: Instant) -> Result<Duration, Failure> {
        let (sent, remaining) = (start.elapsed(), left.get().saturating_sub(1));
        left.set(remaining);
        // Later requests are answered first.
        sleep(millis(100 + 10 * remaining)).await;
        pacer.announce(remaining, secs(30).saturating_sub(start.elapsed()));
        Ok(sent)
    }
    let (pacer, left, start) = (Pacer::new(), Cell::new(10), Instant::now());
    call(&pacer, &left, start).await.unwrap();
    join_all((0..5).map(|_| call(&pacer, &left, start))).await;
    let times = join_all((0..6).map(|_| call(&pacer, &left, start))).await;
    assert_eq!(times.into_iter().filter(|time| *time.as_ref().unwrap() < secs(30)).count(), 4);
}

#[tokio::test(start_paused = true)]
async fn new_figures_release_the_calls_that_wait() {
    let pacer = Pacer::new();
    pacer.announce(0, secs(50));
    let top_up = async {
        sleep(secs(1)).await;
        pacer.announce(2, secs(9));
    };
    assert_eq!(tokio::join!(turns(&pacer, 3), top_up).0, [1, 1, 10].map(secs));
}

#[tokio::test(start_paused = true)]
async fn a_quota_that_is_spent_past_max_retry_after_ends_calls_unsent() {
    let pacer = Pacer::new();
    pacer.announce(1, Duration::MAX);
    let refused = Err(RetryError::hint_too_long(false).into());
    assert_eq!((turn(&pacer).await.is_ok(), turn(&pacer).await), (true, refused));
    sleep(secs(24 * 3600)).await;
    assert_eq!(turns(&pacer, 3).await, [secs(0); 3]);
}

#[tokio::test(start_paused = true)]
async fn refusals_slow_the_calls_whatever_is_announced() {
    let pacer = Pacer::new();
    pacer.announce(u64::MAX, secs(60));
    shut(&pacer).await;
    assert!(turns(&pacer, 1).await[0] >= secs(1) && pacer.rate().is_some());
}

#[cfg(feature = "http")]
fn having_read(headers: &[(&str, &str)]) -> Pacer {
    let (pacer, mut map) = (Pacer::new(), reqwest::header::HeaderMap::new());
    for (name, value) in headers {
        map.append(name.parse::<reqwest::header::HeaderName>().unwrap(), value.parse().unwrap());
    }
    pacer.read_quota(&map);
    pacer
}

#[cfg(feature = "http")]
#[tokio::test(start_paused = true)]
async fn a_window_of_requests_counts_each_call_as_one() {
    for headers in [
        &[("x-ratelimit-remaining", "2"), ("x-ratelimit-reset", "30")][..],
        &[("ratelimit", r#""minute";r=2;t=30, "day";r=900;t=6000"#)],
        &[("ratelimit", "limit=10, remaining=2, reset=30")],
    ] {
        let times = costed_turns(&having_read(headers), &[500; 3], secs(1)).await;
        assert_eq!(times, [0, 0, 30].map(secs), "{headers:?}");
    }
    for useless in [
        &[("x-ratelimit-remaining", "0")][..],
        &[("x-ratelimit-remaining", "-1"), ("x-ratelimit-reset", "30")],
    ] {
        assert_eq!(turns(&having_read(useless), 3).await, [secs(0); 3]);
    }
}

#[cfg(feature = "http")]
#[tokio::test(start_paused = true)]
async fn quotas_that_refill_are_spent_at_the_rate_of_the_tighter() {
    let openai = || {
        having_read(&[
            ("x-ratelimit-limit-requests", "60"),
            ("x-ratelimit-remaining-requests", "3"),
            ("x-ratelimit-reset-requests", "57s"),
            ("x-ratelimit-limit-tokens", "6000"),
            ("x-ratelimit-remaining-tokens", "3000"),
            ("x-ratelimit-reset-tokens", "30s"),
        ])
    };
    assert_eq!(costed_turns(&openai(), &[10; 5], secs(50)).await, [0, 0, 0, 1, 2].map(secs));
    assert_eq!(costed_turns(&openai(), &[1500; 4], secs(50)).await, [0, 0, 15, 30].map(secs));
}

#[cfg(feature = "http")]
#[tokio::test(start_paused = true)]
async fn a_cost_is_not_taken_from_output_tokens() {
    let anthropic = having_read(&[
        ("anthropic-ratelimit-output-tokens-remaining", "8000"),
        ("anthropic-ratelimit-output-tokens-reset", "10s"),
    ]);
    assert_eq!(costed_turns(&anthropic, &[20_000; 3], secs(1)).await, [secs(0); 3]);
}
