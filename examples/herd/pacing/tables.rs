//! The figures, as Markdown.

use std::ops::Range;
use std::time::Duration;

use super::service::{Record, Service, Trouble, compare};
use super::settings::Setting;
use super::{CLIENTS, Client, Run, quantile, run, share};

/// The rule was designed on lower seeds, so these are new to it.
const SEEDS: Range<u64> = 30_000..31_000;
const SERVICES: usize = 100;

type Variation = fn(Setting) -> Setting;

pub const VARIATIONS: [(&str, Variation); 5] = [
    ("With 3 attempts", |setting| Setting { attempts: 3, ..setting }),
    ("1% are also refused at random", |setting| Setting { strays: 0.01, ..setting }),
    ("5% are", |setting| Setting { strays: 0.05, ..setting }),
    ("A limit on calls at once", Setting::limiting_calls_at_once),
    ("The quota is announced", |setting| Setting { announces: true, ..setting }),
];

pub fn print() {
    bulk_jobs();
    services();
}

fn bulk_row(label: &str, client: Client, settings: impl Iterator<Item = Setting>) {
    let runs: Vec<_> = settings.map(|setting| (run(client, &setting), setting)).collect();
    let spread = |measure: fn(&Run, &Setting) -> f64| {
        [0.5, 0.95, 1.0].map(|at| quantile(runs.iter().map(|it| measure(&it.0, &it.1)), at))
    };
    let [time, slow, slowest] = spread(Run::slowdown);
    let [refusals, many, _] = spread(Run::refusals_for_100_jobs);
    let failed: usize = runs.iter().map(|(run, setting)| run.failed_jobs(setting)).sum();
    println!(
        "| {label} | {failed} | {time:.2}; {slow:.2}; {slowest:.2} | {refusals:.1}; {many:.1} |"
    );
}

fn bulk_jobs() {
    println!(
        "\n| | Jobs lost in a million | Time: median; 95th percentile; worst | Refusals for 100 jobs: median; 95th |"
    );
    println!("|---|--:|--:|--:|");
    let settings = || SEEDS.map(Setting::random);
    for client in CLIENTS {
        bulk_row(client.name(), client, settings());
    }
    for (label, vary) in VARIATIONS {
        bulk_row(label, Client::Paced, settings().map(vary));
    }
    for (label, halves) in [("The limit halves after 400 jobs", 1), ("It doubles", 4)] {
        let changed = settings().map(|setting| {
            let at = Duration::from_secs_f64(setting.least_seconds(400));
            Setting { change: Some((at, (setting.limit.calls * halves).div_ceil(2))), ..setting }
        });
        bulk_row(label, Client::Paced, changed);
    }
    let (shares, times): (Vec<_>, Vec<_>) = settings().map(|setting| share(&setting, 300)).unzip();
    let [usual, low] = [0.5, 0.05].map(|at| 100.0 * quantile(shares.clone(), at));
    let [time, slow] = [0.5, 0.95].map(|at| quantile(times.clone(), at));
    println!(
        "\nWith a second process after 300 jobs, the smaller share is {usual:.0}% (5th percentile {low:.0}%), and the time {time:.2} (95th {slow:.2})."
    );
}

/// Gives it the most calls, and a long hint.
pub fn busiest(service: Service) -> Service {
    Service { offered: 2000.0, hint: Some(Duration::from_secs(30)), ..service }
}

/// The least, 5th percentile, median, 95th percentile and greatest of each measure.
fn spreads<const N: usize>(
    services: impl Iterator<Item = Service>,
    measure: fn(&Service, &Record, &Record) -> [f64; N],
) -> [[f64; 5]; N] {
    let measure = |service| {
        let [plain, paced] = compare(&service);
        measure(&service, &plain, &paced)
    };
    let runs: Vec<_> = services.map(measure).collect();
    std::array::from_fn(|index| {
        [0.0, 0.05, 0.5, 0.95, 1.0].map(|at| quantile(runs.iter().map(|run| run[index]), at))
    })
}

fn services() {
    let random = |trouble| SEEDS.take(SERVICES).map(move |seed| Service::random(trouble, seed));
    println!(
        "\n| With no real limit | Successes, over those with no pacer: median; worst | Worst mean wait |"
    );
    println!("|---|--:|--:|");
    for (label, trouble) in [
        ("One 429", Trouble::OneRefusal),
        ("3% are refused at random", Trouble::Strays(0.03)),
        ("One key in 100 is always refused", Trouble::HotKey),
        ("20% are refused at random", Trouble::Strays(0.2)),
    ] {
        let services = random(trouble).chain(random(trouble).take(SERVICES / 10).map(busiest));
        let [[worst, _, usual, ..], [.., wait]] = spreads(services, |service, plain, paced| {
            [100.0 * paced.successes() / plain.successes(), paced.mean_queue(service)]
        });
        println!("| {label} | {usual:.1}%; {worst:.1}% | {wait:.2} s |");
    }

    println!(
        "\n| After | Seconds until it does as well as with no pacer: median; 95th percentile; worst |"
    );
    println!("|---|--:|");
    for (label, trouble) in [
        ("Everything is refused", Trouble::Spell(1.0)),
        ("The same, after a limit of half the calls", Trouble::OutageWhilePaced(0.5)),
        ("60% are refused, at random", Trouble::Spell(0.6)),
        ("30% are", Trouble::Spell(0.3)),
        ("A limit of half the calls is lifted", Trouble::LiftedLimit(0.5)),
        ("One of a quarter is", Trouble::LiftedLimit(0.25)),
        ("A quiet spell, in which one of half is", Trouble::QuietSpell(0.5)),
    ] {
        let [[_, _, usual, slow, worst]] =
            spreads(random(trouble), |service, plain, paced| [paced.recovery(plain, service)]);
        println!("| {label} | {usual}; {slow}; {worst} |");
    }

    println!(
        "\n| Overload, under a time limit | Successes, over the limit: median; worst | Requests for a success: median; with no pacer |"
    );
    println!("|---|--:|--:|");
    for (label, share, is_told) in [
        ("1.5 times the limit", 2.0 / 3.0, false),
        ("3 times", 1.0 / 3.0, false),
        ("1.5 times, with `at_most`", 2.0 / 3.0, true),
    ] {
        let services = random(Trouble::Overload { share, is_told });
        let [[worst, _, usual, ..], [_, _, paced, ..], [_, _, plain, ..]] =
            spreads(services, |service, plain, paced| {
                let load = |record: &Record| f64::from(record.requests) / record.successes();
                [100.0 * paced.use_of_limit(service), load(paced), load(plain)]
            });
        println!("| {label} | {usual:.0}%; {worst:.0}% | {paced:.2}; {plain:.2} |");
    }
}
