//! The figures, as Markdown.

use std::ops::Range;
use std::time::Duration;

use super::settings::Setting;
use super::{CLIENTS, Client, Run, quantile, run, share};

const SEEDS: Range<u64> = 0..1000;

fn heading(subject: &str) {
    println!(
        "\n| {subject} | Settings | Within the limits | Jobs that fail | Time: median; 99th percentile; worst | Refusals: the same |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
}

#[expect(clippy::cast_precision_loss, reason = "small counts")]
fn row<'a>(label: &str, runs: impl Iterator<Item = &'a (Run, Setting)>) {
    let runs: Vec<_> = runs.collect();
    let spread = |measure: fn(&Run, &Setting) -> f64| {
        [0.5, 0.99, 1.0].map(|at| quantile(runs.iter().map(|it| measure(&it.0, &it.1)), at))
    };
    let [time, slow, slowest] = spread(Run::slowdown);
    let [refusals, many, most] = spread(|run, _| run.refusals.len() as f64);
    let within = runs.iter().filter(|(run, setting)| run.meets_the_limits(setting)).count();
    let failed: usize = runs.iter().map(|(run, _)| run.failed_jobs()).sum();
    println!(
        "| {label} | {} | {:.1}% | {failed} | {time:.2}; {slow:.2}; {slowest:.2} | {refusals}; {many}; {most} |",
        runs.len(),
        100.0 * within as f64 / runs.len() as f64,
    );
}

fn runs(client: Client, settings: impl Iterator<Item = Setting>) -> Vec<(Run, Setting)> {
    settings.map(|setting| (run(client, &setting), setting)).collect()
}

pub fn print() {
    heading("Random limits");
    let by_client = CLIENTS.map(|client| runs(client, SEEDS.map(Setting::random)));
    for (client, runs) in CLIENTS.iter().zip(&by_client) {
        row(client.name(), runs.iter());
    }
    let [.., paced] = &by_client;
    heading("`Pacer::new()`, by rate × reply time");
    for (label, range) in [("Under 5", 0.0..5.0), ("5 to 20", 5.0..20.0), ("Over 20", 20.0..1e3)] {
        row(label, paced.iter().filter(|(_, setting)| range.contains(&setting.in_flight())));
    }

    let moderate = || {
        let settings = SEEDS.map(Setting::random).filter(|setting| setting.in_flight() < 10.0);
        settings.filter(|setting| (4..=100).contains(&setting.limit.calls)).take(200)
    };
    heading("The server");
    for (label, halves) in [("Halves its limit after 400 jobs", 1), ("Doubles it", 4)] {
        let changed = moderate().map(|setting| {
            let at = Duration::from_secs_f64(setting.least_seconds(400));
            Setting { change: Some((at, setting.limit.calls * halves / 2)), ..setting }
        });
        row(label, runs(Client::Paced, changed).iter());
    }
    let straying = moderate().map(|setting| Setting { strays: 0.05, ..setting });
    row("Also refuses 5% at random", runs(Client::Paced, straying).iter());
    println!(
        "\n| A second process starts | The smaller share: median; 10th percentile; worst | Time: median; 90th percentile; worst |"
    );
    println!("|---|--:|--:|");
    for (label, head_start) in [("At once", 0), ("After 300 jobs", 300)] {
        let (shares, times): (Vec<_>, Vec<_>) =
            moderate().map(|setting| share(&setting, head_start)).unzip();
        let [usual, low, lowest] = [0.5, 0.1, 0.0].map(|at| 100.0 * quantile(shares.clone(), at));
        let [time, slow, slowest] = [0.5, 0.9, 1.0].map(|at| quantile(times.clone(), at));
        println!(
            "| {label} | {usual:.0}%; {low:.0}%; {lowest:.0}% | {time:.2}; {slow:.2}; {slowest:.2} |"
        );
    }
}
