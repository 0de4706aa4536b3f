//! The comparison with other retry libraries. It needs valgrind, and prints Markdown tables.
//!
//!     cargo bench --manifest-path benches/Cargo.toml [-- limits|calls|threads|waiting|download|builds|functions|size]

mod builds;
mod calls;
mod cases;
#[cfg(feature = "middleware")]
mod download;
mod functions;
#[cfg(feature = "middleware")]
mod middleware;
mod project;
mod subjects;
mod threads;
mod waiting;

use std::env;
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

type Section = fn() -> anyhow::Result<String>;

const SECTIONS: &[(&str, Section)] = &[
    ("limits", calls::check_limits),
    ("calls", calls::table),
    ("threads", threads::table),
    ("waiting", waiting::table),
    #[cfg(feature = "middleware")]
    ("download", download::table),
    ("builds", builds::clean_builds),
    ("functions", functions::table),
    ("size", functions::check_code_size),
];

fn main() -> anyhow::Result<()> {
    // SAFETY: no other thread has started. Otherwise `anyhow` may capture a backtrace for each error.
    unsafe { env::set_var("RUST_LIB_BACKTRACE", "0") };
    #[cfg(feature = "metrics")]
    metrics::set_global_recorder(
        metrics_exporter_prometheus::PrometheusBuilder::new().build_recorder(),
    )?;
    if let Ok(wanted) = env::var(calls::COUNT_VARIABLE) {
        return calls::run_for_callgrind(&wanted);
    }
    let wanted: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let chosen = SECTIONS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name));
    let tables = chosen.map(|(_, section)| section()).collect::<anyhow::Result<Vec<_>>>()?;
    anyhow::ensure!(
        !tables.is_empty(),
        "the sections are limits, calls, threads, waiting, builds, functions, size and, with the feature `middleware`, download"
    );
    println!("\n{}", tables.join("\n"));
    Ok(())
}

/// User and system time so far, of this process or of its finished children.
fn cpu_time(who: UsageWho) -> anyhow::Result<Duration> {
    let usage = getrusage(who)?;
    Ok(Duration::from_micros(
        (usage.user_time() + usage.system_time()).num_microseconds().try_into()?,
    ))
}

fn median(runs: usize, measure: impl FnMut() -> anyhow::Result<f64>) -> anyhow::Result<f64> {
    Ok(middle(std::iter::repeat_with(measure).take(runs).collect::<anyhow::Result<_>>()?))
}

fn middle(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
