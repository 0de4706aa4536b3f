//! The cost of one call: instructions by callgrind, and wall time by criterion.

use std::collections::HashMap;
use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use criterion::Criterion;

use crate::cases::{self, Case, Limit};

/// Makes this program run the cases whose names hold its value, for callgrind to count.
pub const COUNT_VARIABLE: &str = "RETRY_BENCH_COUNT";
const CALLS: u64 = 2000;

/// callgrind writes a profile each time that this is called.
#[inline(never)]
fn end_of_profile() {
    black_box(());
}

fn in_runtime<R>(code: impl FnOnce() -> R) -> Result<R> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let _inside = runtime.enter();
    Ok(code())
}

pub fn run_for_callgrind(wanted: &str) -> Result<()> {
    in_runtime(|| {
        for case in cases::all().iter().filter(|case| case.name.contains(wanted)) {
            println!("{}\t{}", case.name, case.future_size.unwrap_or(0));
            for count in [CALLS, CALLS, 2 * CALLS] {
                (case.repeat)(count);
                end_of_profile();
            }
        }
    })
}

/// For each case, after a warm-up, the count at 2N calls less that at N.
fn instructions(cases: &[Case]) -> Result<HashMap<&'static str, f64>> {
    let scratch = tempfile::tempdir()?;
    let status = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet", "--dump-before=*::end_of_profile"])
        .arg(format!("--callgrind-out-file={}/profile", scratch.path().display()))
        .arg(env::current_exe()?)
        .env(COUNT_VARIABLE, "")
        .stdout(std::process::Stdio::null())
        .status()
        .context("running valgrind, which must be installed")?;
    ensure!(status.success(), "valgrind failed");
    let total = |number: usize| -> Result<f64> {
        let profile = fs::read_to_string(scratch.path().join(format!("profile.{number}")))?;
        let total = profile.lines().find_map(|line| line.strip_prefix("totals: "));
        Ok(total.context("no total")?.parse()?)
    };
    let count = |(index, case): (usize, &Case)| {
        Ok((case.name, ((total(3 * index + 3)? - total(3 * index + 2)?) / CALLS as f64).round()))
    };
    cases.iter().enumerate().map(count).collect()
}

/// Fails if a case has passed a limit. The counts and sizes are exact, so CI can hold them.
pub fn check_limits() -> Result<String> {
    let cases = cases::all();
    let counts = instructions(&cases)?;
    let size = |name| cases.iter().find(|case| case.name == name)?.future_size;
    let (mut table, mut passed) =
        (String::from("| Case | Over | Added | Limit |\n|---|---|--:|--:|\n"), 0);
    for (Case { name, .. }, limit) in
        cases.iter().flat_map(|case| case.limits.iter().map(move |limit| (case, limit)))
    {
        let (other, added, most, unit) = match *limit {
            Limit::Instructions(other, most) => {
                (other, counts[name] - counts[other], most, "instructions")
            }
            Limit::FutureBytes(other, most) => {
                let (own, base) = size(*name).zip(size(other)).context("not a future")?;
                (other, own as f64 - base as f64, most as f64, "bytes")
            }
        };
        passed += usize::from(added > most);
        writeln!(table, "| {name} | {other} | {added} {unit} | {most} |")?;
    }
    ensure!(passed == 0, "{passed} of these are past their limits:\n{table}");
    Ok(table)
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
    in_runtime(measure)?
}

fn measure() -> Result<String> {
    let (cases, scratch) = (cases::all(), tempfile::tempdir()?);
    let counts = instructions(&cases)?;
    let mut measured = Vec::new();
    let mut table = String::from(
        "| Case | Added instructions | Added ns | Allocations | Future, bytes |\n|---|--:|--:|--:|--:|\n",
    );
    for case in &cases {
        let (count, time) = (counts[case.name], nanoseconds(case, scratch.path())?);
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
            case.name.replace("#[retry]", "**`#[retry]`**").replace("retrying!", "**`retrying!`**")
        )?;
    }
    Ok(table)
}
