use std::time::Duration;

use retry_tests::rate_limit::Counting::{self, FixedWindow, SlidingWindow, TokenBucket};

use super::service::{Service, Trouble, compare};
use super::settings::Setting;
use super::tables::{VARIATIONS, busiest};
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
    let figures =
        (run.failed_jobs(setting), run.slowdown(setting), run.refusals_for_100_jobs(setting));
    assert!(
        figures.0 == 0 && figures.1 <= 1.4 && figures.2 <= 25.0,
        "{figures:?} under {setting:?}"
    );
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

/// The jobs lost, the time at the median and the 90th percentile, and the median refusals for 100 jobs.
fn under_random_limits(vary: fn(Setting) -> Setting) -> (usize, f64, f64, f64) {
    let settings = (0..100).map(Setting::random).map(vary);
    let runs: Vec<_> = settings.map(|setting| (run(Client::Paced, &setting), setting)).collect();
    let time = |at| quantile(runs.iter().map(|(run, setting)| run.slowdown(setting)), at);
    let refusals = runs.iter().map(|(run, setting)| run.refusals_for_100_jobs(setting));
    let lost = runs.iter().map(|(run, setting)| run.failed_jobs(setting)).sum();
    (lost, time(0.5), time(0.9), quantile(refusals, 0.5))
}

#[test]
fn under_random_limits_no_job_fails_and_few_are_slow() {
    let figures @ (lost, time, slow, refusals) = under_random_limits(|setting| setting);
    assert!(lost == 0 && time <= 1.1 && slow <= 1.3 && refusals <= 8.0, "{figures:?}");
}

#[test]
fn each_variation_of_them_is_within_its_own_limits() {
    let limits = [
        (19, 1.1, 1.5, 8.0),
        (0, 1.1, 1.5, 10.0),
        (5, 1.2, 2.0, 10.0),
        (0, 1.4, 2.0, 8.0),
        (0, 1.05, 1.3, 1.0),
    ];
    for ((label, vary), most) in VARIATIONS.into_iter().zip(limits) {
        let figures @ (lost, time, slow, refusals) = under_random_limits(vary);
        let is_within = lost <= most.0 && time <= most.1 && slow <= most.2 && refusals <= most.3;
        assert!(is_within, "{label}: {figures:?}");
    }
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
    assert!(quantile(shares.clone(), 0.5) >= 0.25, "{shares:?}");
    assert!(quantile(slowdowns, 0.5) <= 1.3);
}

#[test]
fn a_few_workers_lose_no_job_to_a_long_window() {
    for (kind, workers) in kinds(30, 60.0).flat_map(|kind| [1, 2, 4].map(|it| (kind.clone(), it))) {
        assert_meets_the_limits(&Setting { workers, ..kind });
    }
}

/// With equal replies the workers send in batches, and the whole of the fourth is refused.
/// A bucket this large, with replies this slow, meets more refusals: see docs/pacing.md.
#[test]
fn the_first_estimate_counts_the_batches_before_the_refused_one() {
    for kind in kinds(300, 60.0).filter(|kind| kind.limit.counting != TokenBucket) {
        assert_meets_the_limits(&Setting { reply: Duration::from_secs(2), jitter: 0.0, ..kind });
    }
}

#[test]
fn without_a_pacer_most_jobs_fail() {
    let setting = Setting { workers: 1000, ..Setting::new(FixedWindow, 25, 1.0) };
    assert!(run(Client::Plain, &setting).failed_jobs(&setting) > 800);
}

/// Those of a few random services that are quick to simulate.
fn services(trouble: Trouble) -> impl Iterator<Item = Service> {
    let all = (0..).map(move |seed| Service::random(trouble, seed));
    all.filter(|service| service.offered < 100.0).take(6)
}

#[test]
fn a_service_with_no_real_limit_is_not_held_back() {
    let troubles = [Trouble::OneRefusal, Trouble::Strays(0.03), Trouble::HotKey];
    let long_hints = busiest(Service::random(Trouble::Strays(0.03), 0));
    for service in troubles.into_iter().flat_map(services).chain([long_hints]) {
        let [plain, paced] = compare(&service);
        assert!(paced.successes() >= 0.95 * plain.successes(), "{service:?}");
        assert!(paced.mean_queue(&service) < 0.1, "{service:?}");
    }
}

#[test]
fn a_service_recovers_within_twenty_seconds() {
    use Trouble::{LiftedLimit, QuietSpell, Spell};
    for service in
        [Spell(1.0), Spell(0.3), LiftedLimit(0.5), QuietSpell(0.5)].into_iter().flat_map(services)
    {
        let [plain, paced] = compare(&service);
        assert!(paced.recovery(&plain, &service) <= 20.0, "{service:?}");
    }
}

/// No reply has been timed when it begins, so the first turns go to calls that have no time left.
#[test]
fn a_service_under_a_time_limit_recovers_from_an_outage_that_came_with_no_warning() {
    let service = Service::random(Trouble::Spell(1.0), 10_026);
    let [plain, paced] = compare(&service);
    assert!(service.time_limit.is_some() && paced.recovery(&plain, &service) <= 20.0);
}

#[test]
fn an_overloaded_service_uses_its_limit_with_few_requests() {
    let troubles = [false, true].map(|is_told| Trouble::Overload { share: 0.5, is_told });
    for service in troubles.into_iter().flat_map(services) {
        let [plain, paced] = compare(&service);
        assert!(paced.use_of_limit(&service) >= 0.9, "{service:?}");
        assert!(paced.requests < plain.requests / 2, "{service:?}");
    }
}
