//! Compile times, as the CPU time of cargo and all that it starts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::UsageWho::RUSAGE_CHILDREN;
use tempfile::TempDir;

const BACKON: &str = "backon = \"1.7\"\nbackon-macros = \"1\"";

fn ours(default_features: bool) -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../retry-runtime");
    format!("retry-runtime = {{ path = {path:?}, default-features = {default_features} }}")
}

struct Project(TempDir);

impl Project {
    fn new(dependencies: &str) -> Result<Self> {
        let project = Self(tempfile::tempdir()?);
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[dependencies]\n{dependencies}"
        );
        fs::write(project.0.path().join("Cargo.toml"), manifest)?;
        project.check("")?;
        Ok(project)
    }

    fn command(&self, command: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([command, "--quiet", "--target-dir", "target"]);
        cargo.env("CARGO_INCREMENTAL", "0").current_dir(&self.0);
        cargo
    }

    fn cargo(&self, command: &str) -> Result<f64> {
        let start = crate::cpu_time(RUSAGE_CHILDREN)?;
        ensure!(self.command(command).status()?.success(), "cargo {command} failed");
        Ok(crate::cpu_time(RUSAGE_CHILDREN)?.saturating_sub(start).as_secs_f64())
    }

    fn check(&self, source: &str) -> Result<f64> {
        fs::write(self.0.path().join("lib.rs"), source)?;
        self.cargo("check")
    }

    fn clean_build(&self) -> Result<f64> {
        self.cargo("clean")?;
        self.cargo("build")
    }

    /// With one job, the time from one of cargo's messages to the next belongs to one package.
    fn seconds_by_package(&self) -> Result<BTreeMap<String, f64>> {
        self.cargo("clean")?;
        let mut cargo = self.command("build");
        cargo.args(["--jobs", "1", "--message-format", "json"]).stdout(Stdio::piped());
        let (mut cargo, mut last, mut seconds) = (cargo.spawn()?, Instant::now(), BTreeMap::new());
        for line in BufReader::new(cargo.stdout.take().context("no output")?).lines() {
            let message: serde_json::Value = serde_json::from_str(&line?)?;
            let Some(id) = message["package_id"].as_str() else { continue };
            // Either `source#name@version` or `path/name#version`.
            let end = id.rfind('@').or(id.rfind('#')).context("no version")?;
            let name = id[..end].rsplit(['#', '/']).next().context("no name")?;
            *seconds.entry(name.to_owned()).or_default() += last.elapsed().as_secs_f64();
            last = Instant::now();
        }
        ensure!(cargo.wait()?.success(), "cargo build failed");
        Ok(seconds)
    }
}

const PRELUDE: &str = "#![allow(unused)] use retry_runtime::*;
    static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, std::time::Duration::MAX);
    static BUDGET: Budget = Budget::new(10, 0.1);
    fn is_transient(error: &anyhow::Error) -> bool { error.is::<std::io::Error>() }";

const ATTRIBUTES: [(&str, &str); 4] = [
    ("backon-macros, with `when`", "#[backon_macros::backon(when = is_transient)]"),
    ("no attribute", ""),
    (
        "**the README's form**",
        "#[retry(max_attempts = 5, backoff = \"full_jitter\", on = TransientError)]",
    ),
    (
        "**with a breaker, a budget and `on_retry`**",
        "#[retry(max_attempts = 5, on = TransientError, breaker = BREAKER, budget = BUDGET,
            on_retry = |_, attempt| { std::hint::black_box(attempt); })]",
    ),
];

/// Half of them sync, and half async.
fn functions(count: usize, attribute: &str) -> Result<String> {
    let mut source = String::from(PRELUDE);
    for number in 0..count {
        let asyncness = if number % 2 == 0 { "" } else { "async" };
        let body = format!("Ok(std::fs::read(path)?.len() + {number})");
        writeln!(
            source,
            "{attribute} pub {asyncness} fn f{number}(path: &str) -> anyhow::Result<usize> {{ {body} }}"
        )?;
    }
    Ok(source)
}

/// The median for each subject. They take turns, so that a change in the machine's speed touches
/// all alike.
fn medians<T>(
    runs: usize,
    subjects: &[T],
    measure: impl Fn(&T) -> Result<f64>,
) -> Result<Vec<f64>> {
    let rounds: Vec<Vec<_>> =
        (0..runs).map(|_| subjects.iter().map(&measure).collect()).collect::<Result<_>>()?;
    let median = |which| crate::middle(rounds.iter().map(|round| round[which]).collect());
    Ok((0..subjects.len()).map(median).collect())
}

pub fn clean_builds() -> Result<String> {
    let projects = [
        ("backon and backon-macros", Project::new(BACKON)?),
        ("**default features**", Project::new(&ours(true))?),
        ("**no features**", Project::new(&ours(false))?),
    ];
    let builds = medians(7, &projects, |(_, project)| project.clean_build())?;
    let mut tables =
        String::from("| Clean debug build | CPU seconds | Over backon's |\n|---|--:|--:|\n");
    for ((name, _), seconds) in projects.iter().zip(&builds) {
        writeln!(tables, "| {name} | {seconds:.1} | {:.2} |", seconds / builds[0])?;
    }

    tables += "\n| Package, with default features | Seconds |\n|---|--:|\n";
    let rounds = (0..3).map(|_| projects[1].1.seconds_by_package()).collect::<Result<Vec<_>>>()?;
    for name in rounds[0].keys() {
        let seconds = crate::middle(rounds.iter().map(|round| round[name]).collect());
        writeln!(tables, "| {name} | {seconds:.2} |")?;
    }
    Ok(tables)
}

pub fn checks() -> Result<String> {
    let project = Project::new(&format!("{BACKON}\nanyhow = \"1\"\n{}", ours(true)))?;
    let check = |runs, count| {
        medians(runs, &ATTRIBUTES, |(_, attribute)| project.check(&functions(count, attribute)?))
    };
    let (few, many) = (check(7, 400)?, check(1, 2000)?);
    let mut table = String::from(
        "| `cargo check`, CPU seconds | 400 functions | Over backon's | 2,000 | Over backon's |\n|---|--:|--:|--:|--:|\n",
    );
    for (which, (name, _)) in ATTRIBUTES.iter().enumerate() {
        let cells = |times: &[f64]| format!("{:.2} | {:.2}", times[which], times[which] / times[0]);
        writeln!(table, "| {name} | {} | {} |", cells(&few), cells(&many))?;
    }
    Ok(table)
}
