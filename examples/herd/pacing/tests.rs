use std::time::Duration;

use retry_tests::rate_limit::Counting::{self, FixedWindow, SlidingWindow, TokenBucket};

use super::settings::Setting;
use super::{Client, quantile, run, share};

const COUNTINGS: [Counting; 3] = [FixedWindow, SlidingWindow, TokenBucket];

/// Each way of counting, with and without `Retry-After`.
fn kinds(calls: u32, seconds: f64) -> impl Iterator<Item = Setting> {
    COUNTINGS.into_iter().flat_map(move |counting| {
        [true, false]
            .map(|has_hints| Setting { has_hints, ..Setting::new(counting, calls, seconds) })
    })
}

/// Gives the slowdown.
#[track_caller]
fn assert_meets_the_limits(setting: &Setting) -> f64 {
    let run = run(Client::Paced, setting);
    let figures = (run.failed_jobs(), run.slowdown(setting), run.refusals.len());
    assert!(run.meets_the_limits(setting), "{figures:?} under {setting:?}");
    figures.1
}

#[test]
fn a_job_finishes_at_the_rate_of_each_usual_limit() {
    // Calls, the seconds that they are for, workers, and a reply's milliseconds.
    let cases = [
        (1, 5.0, 30, 2000),
        (20, 60.0, 1000, 500),
        (60, 60.0, 48, 1000),
        (1, 1.0, 500, 100),
        (5, 1.0, 200, 50),
        (100, 10.0, 100, 200),
        (10, 1.0, 1000, 2000),
        (25, 1.0, 1000, 200),
        (25, 1.0, 100, 2000),
        (50, 1.0, 300, 500),
        (100, 1.0, 30, 50),
        (100, 1.0, 1000, 200),
    ];
    let settings = cases.into_iter().flat_map(|(calls, seconds, workers, reply)| {
        let reply = Duration::from_millis(reply);
        kinds(calls, seconds).map(move |kind| Setting { workers, reply, ..kind })
    });
    let median = quantile(settings.map(|setting| assert_meets_the_limits(&setting)), 0.5);
    assert!(median <= 1.1, "{median}");
}

#[test]
fn under_random_limits_no_job_fails_and_few_runs_miss() {
    let runs = (0..100).map(Setting::random).map(|setting| (run(Client::Paced, &setting), setting));
    let runs: Vec<_> = runs.collect();
    assert!(runs.iter().all(|(run, _)| run.failed_jobs() == 0));
    assert!(quantile(runs.iter().map(|(run, setting)| run.slowdown(setting)), 0.5) <= 1.1);
    // A burst of a few calls, at a high rate or with slow replies, shows too little to meet them.
    let moderate = runs.iter().filter(|(_, setting)| setting.in_flight() < 5.0);
    let missed = moderate.filter(|(run, setting)| !run.meets_the_limits(setting)).count();
    assert!(missed <= 2, "{missed}");
}

#[test]
fn a_limit_that_halves_or_doubles_is_followed() {
    for (kind, calls) in kinds(10, 1.0).flat_map(|kind| [(kind.clone(), 5), (kind, 20)]) {
        assert_meets_the_limits(&Setting {
            change: Some((Duration::from_secs(40), calls)),
            ..kind
        });
    }
}

#[test]
fn two_processes_share_a_limit() {
    let runs = kinds(10, 1.0).flat_map(|kind| [0, 200].map(|head_start| share(&kind, head_start)));
    let (shares, slowdowns): (Vec<_>, Vec<_>) = runs.unzip();
    assert!(shares.iter().all(|smaller| *smaller >= 0.2), "{shares:?}");
    assert!(quantile(shares, 0.5) >= 0.35);
    assert!(quantile(slowdowns, 0.5) <= 1.3);
}

#[test]
fn refusals_that_come_whatever_the_rate_do_not_stall_the_job() {
    for (kind, strays) in kinds(5, 1.0).flat_map(|kind| [(kind.clone(), 0.05), (kind, 0.1)]) {
        let setting = Setting { strays, ..kind };
        let run = run(Client::Paced, &setting);
        let figures = (run.failed_jobs(), run.slowdown(&setting));
        assert!(figures.0 == 0 && figures.1 <= 6.0, "{figures:?} under {setting:?}");
    }
}

#[test]
fn a_few_workers_lose_no_job_to_a_long_window() {
    for (kind, workers) in kinds(30, 60.0).flat_map(|kind| [1, 2, 4].map(|it| (kind.clone(), it))) {
        assert_meets_the_limits(&Setting { workers, ..kind });
    }
}

/// With equal replies the workers send in batches, and the whole of the fourth is refused.
/// A bucket this large, with replies this slow, meets over 40 refusals: see docs/pacing.md.
#[test]
fn the_first_estimate_counts_the_batches_before_the_refused_one() {
    for kind in kinds(300, 60.0).filter(|kind| kind.limit.counting != TokenBucket) {
        assert_meets_the_limits(&Setting { reply: Duration::from_secs(2), jitter: 0.0, ..kind });
    }
}

#[test]
fn without_a_pacer_most_jobs_fail() {
    let setting = Setting { workers: 1000, ..Setting::new(FixedWindow, 25, 1.0) };
    assert!(run(Client::Plain, &setting).failed_jobs() > 800);
}
