//! The time of a clean build.

use std::fmt::Write;

use anyhow::Result;

use crate::project::{BACKON, Project, ours};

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
    let builds = medians(5, &projects, |(_, project)| project.clean_build())?;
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
