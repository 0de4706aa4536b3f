//! The cost of one call: instructions by callgrind, and wall time by criterion.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::pin::pin;
use std::process::Command;
use std::task::{Context, Waker};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use criterion::Criterion;

use crate::subjects::{Outcome, awaiting, blocking, guarded, one_retry};

/// Makes this program repeat one case, as `index,count`, for callgrind to count.
pub const REPEAT_VARIABLE: &str = "RETRY_BENCH_REPEAT";
const CALLS: u64 = 20_000;

struct Case {
    name: &'static str,
    /// The case whose cost is subtracted.
    over: Option<&'static str>,
    repeat: Box<dyn Fn(u64)>,
    future_size: Option<usize>,
}

fn sync(name: &'static str, over: Option<&'static str>, call: fn(u64) -> Outcome) -> Case {
    let repeat = move |count| {
        (0..count).for_each(|input| assert!(black_box(call(black_box(input))).is_ok()));
    };
    Case { name, over, repeat: Box::new(repeat), future_size: None }
}

/// The future is pinned and passed through `black_box`, so that its state is really built.
fn future<F: Future<Output = Outcome>>(
    name: &'static str,
    over: Option<&'static str>,
    call: impl Fn(u64) -> F + 'static,
) -> Case {
    let repeat = move |count| {
        let mut context = Context::from_waker(Waker::noop());
        for input in 0..count {
            let future = pin!(call(black_box(input)));
            assert!(black_box(black_box(future).poll(&mut context)).is_ready());
        }
    };
    Case { name, over, repeat: Box::new(repeat), future_size: Some(size_of::<F>()) }
}

fn cases() -> Vec<Case> {
    let [bare, bare_async, bare_twice, retried] =
        ["sync: bare", "async: bare", "one retry: bare, twice", "sync: #[retry]"];
    guarded::give_guards_their_state();
    vec![
        sync(bare, None, blocking::bare),
        sync("sync: hand-written loop", Some(bare), blocking::hand_written),
        sync(retried, Some(bare), blocking::ours),
        sync("sync: retry", Some(bare), blocking::retry_crate),
        sync("sync: backon", Some(bare), blocking::backon),
        sync("sync: backon-macros", Some(bare), blocking::backon_macros),
        future(bare_async, None, awaiting::bare),
        future("async: hand-written loop", Some(bare_async), awaiting::hand_written),
        future("async: #[retry]", Some(bare_async), awaiting::ours),
        future("async: tokio-retry", Some(bare_async), awaiting::tokio_retry),
        future("async: backon", Some(bare_async), awaiting::backon),
        future("async: backon-macros", Some(bare_async), awaiting::backon_macros),
        sync(bare_twice, None, one_retry::bare),
        sync("one retry: #[retry]", Some(bare_twice), one_retry::ours),
        sync("one retry: backon", Some(bare_twice), one_retry::backon),
        sync("consecutive breaker: #[retry]", Some(retried), guarded::consecutive),
        sync("consecutive breaker: failsafe", Some(bare), guarded::failsafe),
        sync("rate breaker: #[retry], clean window", Some(retried), guarded::rate),
        sync("rate breaker: #[retry], counting", Some(retried), guarded::counting_rate),
        sync("rate breaker: recloser", Some(bare), guarded::recloser),
        sync("budget: #[retry]", Some(retried), guarded::budget),
        sync("budget: tower", Some(bare), guarded::tower_budget),
    ]
}

pub fn repeat(request: &str) -> Result<()> {
    let (index, count) = request.split_once(',').context("expected `index,count`")?;
    (cases()[index.parse::<usize>()?].repeat)(count.parse()?);
    Ok(())
}

/// The count at 2N calls less that at N, which cancels start-up and one-off costs.
fn instructions(index: usize, scratch: &Path) -> Result<f64> {
    let total = |count: u64| -> Result<f64> {
        let profile = scratch.join("callgrind.out");
        let status = Command::new("valgrind")
            .args([
                "--tool=callgrind",
                "--quiet",
                &format!("--callgrind-out-file={}", profile.display()),
            ])
            .arg(env::current_exe()?)
            .env(REPEAT_VARIABLE, format!("{index},{count}"))
            .status()
            .context("running valgrind, which must be installed")?;
        ensure!(status.success(), "valgrind failed");
        let profile = fs::read_to_string(profile)?;
        Ok(profile
            .lines()
            .find_map(|line| line.strip_prefix("totals: "))
            .context("no total")?
            .parse()?)
    };
    Ok((total(2 * CALLS)? - total(CALLS)?) / CALLS as f64)
}

fn nanoseconds(case: &Case, scratch: &Path) -> Result<f64> {
    let folder = tempfile::tempdir_in(scratch)?;
    let times = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    times.output_directory(folder.path()).nresamples(2000).bench_function(case.name, |bencher| {
        bencher.iter_custom(|count| {
            let start = Instant::now();
            (case.repeat)(count);
            start.elapsed()
        });
    });
    let results = fs::read_dir(&folder)?.next().context("criterion wrote nothing")??.path();
    let estimates: serde_json::Value =
        serde_json::from_slice(&fs::read(results.join("new/estimates.json"))?)?;
    estimates["median"]["point_estimate"].as_f64().context("no median")
}

pub fn table() -> Result<String> {
    let (cases, scratch) = (cases(), tempfile::tempdir()?);
    let mut measured = Vec::new();
    let mut table = String::from(
        "| Case | Added instructions | Added ns | Allocations | Future, bytes |\n|---|--:|--:|--:|--:|\n",
    );
    for (index, case) in cases.iter().enumerate() {
        let (count, time) =
            (instructions(index, scratch.path())?, nanoseconds(case, scratch.path())?);
        measured.push((case.name, count, time));
        let allocations = allocation_counter::measure(|| (case.repeat)(1)).count_total;
        let size = case.future_size.map(|size| size.to_string()).unwrap_or_default();
        let costs = match measured.iter().find(|(name, ..)| Some(*name) == case.over) {
            Some((_, base_count, base_time)) => {
                format!("{:.0} | {:.1}", count - base_count, time - base_time)
            }
            None => format!("({count:.0} in all) | ({time:.1} in all)"),
        };
        writeln!(
            table,
            "| {} | {costs} | {allocations} | {size} |",
            case.name.replace("#[retry]", "**`#[retry]`**")
        )?;
    }
    Ok(table)
}
