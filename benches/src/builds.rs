//! Compile times, as the CPU time of cargo and all that it starts.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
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

    fn cargo(&self, command: &str) -> Result<f64> {
        let start = crate::cpu_time(RUSAGE_CHILDREN)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([command, "--quiet", "--target-dir", "target"])
            .env("CARGO_INCREMENTAL", "0")
            .current_dir(&self.0);
        ensure!(cargo.status()?.success(), "cargo {command} failed");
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
}

/// Half of them sync, and half async.
fn functions(count: usize, attribute: &str) -> Result<String> {
    let mut source = String::new();
    for number in 0..count {
        let asyncness = if number % 2 == 0 { "" } else { "async" };
        let body = format!("Ok(std::fs::read(path)?.len() + {number})");
        writeln!(
            source,
            "{attribute} pub {asyncness} fn f{number}(path: &str) -> std::io::Result<usize> {{ {body} }}"
        )?;
    }
    Ok(source)
}

/// The median of each of three measurements. They take turns, so that a change in the machine's
/// speed touches all alike.
fn medians(runs: usize, measure: impl Fn(usize) -> Result<f64>) -> Result<[f64; 3]> {
    let rounds = (0..runs)
        .map(|_| Ok([measure(0)?, measure(1)?, measure(2)?]))
        .collect::<Result<Vec<_>>>()?;
    Ok([0, 1, 2].map(|which| crate::middle(rounds.iter().map(|round| round[which]).collect())))
}

pub fn tables() -> Result<String> {
    let projects = [Project::new(BACKON)?, Project::new(&ours(true))?, Project::new(&ours(false))?];
    let mut tables =
        String::from("| Clean debug build | CPU seconds | Over backon's |\n|---|--:|--:|\n");
    let builds = medians(11, |which| projects[which].clean_build())?;
    for (name, seconds) in
        ["backon and backon-macros", "**default features**", "**no features**"].iter().zip(builds)
    {
        writeln!(tables, "| {name} | {seconds:.1} | {:.2} |", seconds / builds[0])?;
    }

    let attributes = [
        ("no attribute", &projects[1], ""),
        ("**`#[retry]`**", &projects[1], "#[retry_runtime::retry(max_attempts = 5)]"),
        ("backon-macros", &projects[0], "#[backon_macros::backon]"),
    ];
    let check =
        |count, which: usize| attributes[which].1.check(&functions(count, attributes[which].2)?);
    // Checks the dependencies, which the clean builds removed.
    medians(1, |which| check(1, which))?;
    let (few, many) =
        (medians(15, |which| check(500, which))?, medians(3, |which| check(5000, which))?);
    tables += "\n| `cargo check`, CPU seconds | 500 functions | 5,000 functions |\n|---|--:|--:|\n";
    for (which, (name, ..)) in attributes.iter().enumerate() {
        writeln!(tables, "| {name} | {:.2} | {:.1} |", few[which], many[which])?;
    }
    Ok(tables)
}
