//! A user's crate in a temporary folder. Times are the CPU time of cargo and all that it starts.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::UsageWho::RUSAGE_CHILDREN;
use tempfile::TempDir;

pub const BACKON: &str = "backon = \"1.7\"\nbackon-macros = \"1\"";

pub fn ours(default_features: bool) -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../retry-runtime");
    format!("retry-runtime = {{ path = {path:?}, default-features = {default_features} }}")
}

pub struct Project(TempDir);

impl Project {
    pub fn new(dependencies: &str) -> Result<Self> {
        let project = Self(tempfile::tempdir()?);
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2024\"\n[[bin]]\nname = \"user\"\npath = \"main.rs\"\n[dependencies]\n{dependencies}"
        );
        fs::write(project.0.path().join("Cargo.toml"), manifest)?;
        project.compile("fn main() {}", &["check"])?;
        Ok(project)
    }

    fn command(&self, command: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(command).args(["--quiet", "--target-dir", "target"]);
        cargo.env("CARGO_INCREMENTAL", "0").current_dir(&self.0);
        cargo
    }

    fn cargo(&self, command: &[&str]) -> Result<f64> {
        let start = crate::cpu_time(RUSAGE_CHILDREN)?;
        ensure!(self.command(command).status()?.success(), "cargo {command:?} failed");
        Ok(crate::cpu_time(RUSAGE_CHILDREN)?.saturating_sub(start).as_secs_f64())
    }

    pub fn compile(&self, source: &str, command: &[&str]) -> Result<f64> {
        fs::write(self.0.path().join("main.rs"), source)?;
        self.cargo(command)
    }

    /// The bytes of code and constants in a release build, which binutils' `size` calls text.
    pub fn code_size(&self, source: &str) -> Result<f64> {
        self.compile(source, &["build", "--release"])?;
        let sizes = Command::new("size").arg(self.0.path().join("target/release/user")).output()?;
        let row = String::from_utf8(sizes.stdout)?.lines().nth(1).context("no sizes")?.to_owned();
        Ok(row.split_whitespace().next().context("no text size")?.parse()?)
    }

    pub fn clean_build(&self) -> Result<f64> {
        self.cargo(&["clean"])?;
        self.cargo(&["build"])
    }

    /// With one job, the time from one of cargo's messages to the next belongs to one package.
    pub fn seconds_by_package(&self) -> Result<BTreeMap<String, f64>> {
        self.cargo(&["clean"])?;
        let mut cargo = self.command(&["build"]);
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
