//! Simulations of many clients retrying, hedging or pacing, driving real `#[retry]` functions on virtual
//! time with fixed seeds. It prints tables, and draws charts into the given folder.
//!
//!     cargo run --release --example herd --features charts [-- FOLDER]

mod charts;
mod contention;
mod hedging;
mod overload;
mod pacing;

use std::path::PathBuf;

use pacing::settings::Setting;
use retry_tests::rate_limit::Counting;

fn main() -> anyhow::Result<()> {
    let folder =
        std::env::args_os().nth(1).map_or_else(|| PathBuf::from("target/charts"), PathBuf::from);
    std::fs::create_dir_all(&folder)?;

    println!(
        "| 100 clients, mean of {} runs | Writes | Reference | Finished after |",
        contention::RUNS
    );
    println!("|---|--:|--:|--:|");
    for strategy in &contention::STRATEGIES {
        let cost = contention::mean_cost(strategy, 100, contention::RUNS);
        println!(
            "| {} | {:.0} | {} | {:.1} s |",
            strategy.name, cost.writes, strategy.reference_writes, cost.seconds
        );
    }
    charts::contention(&folder.join("contention.svg"))?;

    println!(
        "\n| After a ten-second outage | Most requests for a call | Peak requests a second | Calls that succeeded | Recovers |"
    );
    println!("|---|--:|--:|--:|--:|");
    let runs: Vec<_> = overload::SETUPS.iter().map(overload::run).collect();
    for run in &runs {
        println!(
            "| {} | {} | {} | {} | {} |",
            run.name,
            run.most_for_a_call,
            run.peak_load(),
            run.useful.iter().sum::<u32>(),
            run.verdict()
        );
    }
    charts::overload(&folder.join("overload.svg"), &runs)?;

    let runs = hedging::CLIENTS.map(|client| hedging::run(client, hedging::Load::SlowTail));
    println!(
        "\n| Hedging | p50 | p99 | p99.9 | Extra requests | In a slowdown | In its worst second |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let slowdowns = hedging::CLIENTS.map(|client| hedging::run(client, hedging::Load::Slowdown));
    for (run, slowdown) in runs.iter().zip(&slowdowns) {
        let [p50, p99, p999] = [0.5, 0.99, 0.999].map(|share| run.percentile(share));
        println!(
            "| {} | {p50} ms | {p99} ms | {p999} ms | {:.1}% | {:.1}% | {:.0}% |",
            run.client.name(),
            run.extra_load(0..hedging::SECONDS),
            slowdown.extra_load(hedging::SLOWDOWN),
            slowdown.extra_load_by_second().fold(0.0, f64::max),
        );
    }
    charts::hedging(&folder.join("hedging.svg"), &runs, &slowdowns)?;

    pacing::tables::print();
    let setting = Setting { workers: 1000, ..Setting::new(Counting::FixedWindow, 25, 1.0) };
    let runs = pacing::CLIENTS.map(|client| pacing::run(client, &setting));
    charts::pacing(&folder.join("pacing.svg"), &setting, &runs)?;
    println!("\nThe charts are in {}.", folder.display());
    Ok(())
}

/// Runs a model on one thread, whose clock jumps ahead whenever every task is waiting.
fn simulate<F: Future>(seed: u64, model: F) -> F::Output {
    retry_runtime::seed_jitter(seed);
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    tokio::task::LocalSet::new().block_on(&runtime.expect("a runtime with no I/O"), model)
}
