//! What one more retried function adds to a user's build, over what it adds under backon-macros.
//!
//! Half of the functions are async, and all are called. Each figure is the cost of many functions less
//! that of a few, less the same with no attribute.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::project::{BACKON, Project, ours};

const FEW: usize = 40;
const MANY: usize = 160;

const PRELUDE: &str = "#![allow(unused)] use retry_runtime::*;
    static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, std::time::Duration::MAX);
    static BUDGET: Budget = Budget::new(10, 0.1);
    fn is_transient(error: &anyhow::Error) -> bool { error.is::<std::io::Error>() }
    #[inline(never)]
    fn read(path: &str, n: usize) -> anyhow::Result<String> { Ok(std::fs::read_to_string(path)?.repeat(n)) }
    async fn fetch(path: &str, n: usize) -> anyhow::Result<String> { tokio::task::yield_now().await; read(path, n) }
    type Boxed<'a> = std::pin::Pin<Box<dyn Future<Output = anyhow::Result<usize>> + 'a>>;";

const BARE: &str = "";
const PEER: &str = "#[backon_macros::backon(when = is_transient)]";

/// Each with the most code that it may add, over the peer's.
const FORMS: [(&str, &str, f64); 2] = [
    (
        "the README's form",
        "#[retry(max_attempts = 5, backoff = \"full_jitter\", on = TransientError)]",
        0.8,
    ),
    (
        "a breaker, a budget and `on_retry`",
        "#[retry(on = TransientError, breaker = BREAKER, budget = BUDGET, on_retry = |_, _| ())]",
        1.0,
    ),
];

/// `GET` stands for a call that fails, which is awaited in the async functions.
const BODIES: [(&str, &str); 2] = [
    ("one line", "Ok(GET?.len())"),
    (
        "twelve lines",
        "let listing = GET?;
        let mut total = 0;
        for line in listing.lines().filter(|line| !line.starts_with('#')) {
            let Some((name, size)) = line.split_once(' ') else {
                anyhow::bail!(\"no size in {line:?} of {path}\");
            };
            if name.ends_with(\".idx\") {
                total += GET?.len();
            }
            total += size.trim().parse::<usize>()?;
        }
        Ok(total)",
    ),
];

fn program(attribute: &str, body: &str, count: usize) -> Result<String> {
    let (mut source, mut calls) = (String::from(PRELUDE), String::new());
    for n in 0..count {
        let (asyncness, get, future) = match n % 2 {
            0 => ("", format!("read(path, {n})"), format!("std::future::ready(f{n}(path))")),
            _ => ("async", format!("fetch(path, {n}).await"), format!("f{n}(path)")),
        };
        let body = body.replace("GET", &get);
        writeln!(
            source,
            "{attribute} {asyncness} fn f{n}(path: &str) -> anyhow::Result<usize> {{ {body} }}"
        )?;
        write!(calls, "|path| Box::pin({future}),")?;
    }
    writeln!(
        source,
        "fn main() {{ std::hint::black_box::<&[fn(&str) -> Boxed<'_>]>(&[{calls}]); }}"
    )?;
    Ok(source)
}

fn project() -> Result<Project> {
    let tokio = "tokio = { version = \"1\", features = [\"rt\"] }";
    Project::new(&format!("{BACKON}\nanyhow = \"1\"\n{tokio}\n{}", ours(true)))
}

/// What each function adds under the peer, and under each of our forms. Each measurement is the least
/// of `rounds`, in which the programs take turns.
fn added(body: &str, rounds: usize, measure: impl Fn(&str) -> Result<f64>) -> Result<[f64; 3]> {
    let attributes = [BARE, PEER, FORMS[0].1, FORMS[1].1];
    let mut least = [[f64::MAX; 2]; 4];
    for _ in 0..rounds {
        for (attribute, least) in attributes.iter().zip(&mut least) {
            for (count, least) in [FEW, MANY].into_iter().zip(least) {
                *least = measure(&program(attribute, body, count)?)?.min(*least);
            }
        }
    }
    let [bare, retried @ ..] = least.map(|[few, many]| (many - few) / (MANY - FEW) as f64);
    Ok(retried.map(|each| each - bare))
}

fn header() -> String {
    let [(first, ..), (second, ..)] = FORMS;
    format!(
        "| Added by a function | Body | backon-macros | {first} | {second} |\n|---|---|--:|--:|--:|\n"
    )
}

fn row(what: &str, body: &str, [peer, first, second]: [f64; 3], digits: usize) -> String {
    let cell = |ours: f64| format!("{ours:.digits$} ({:.2}×)", ours / peer);
    format!("| {what} | {body} | {peer:.digits$} | {} | {} |\n", cell(first), cell(second))
}

fn code_rows(project: &Project, bodies: &[(&str, &str)]) -> Result<(String, bool)> {
    let (mut rows, mut is_within) = (String::new(), true);
    for (name, body) in bodies {
        let bytes = added(body, 1, |source| project.code_size(source))?;
        is_within &=
            FORMS.iter().zip(&bytes[1..]).all(|((.., most), ours)| ours / bytes[0] <= *most);
        rows += &row("Release code, bytes", name, bytes, 0);
    }
    Ok((rows, is_within))
}

/// Fails if a form adds too much code. That is exact, so CI can hold it.
pub fn check_code_size() -> Result<String> {
    let (rows, is_within) = code_rows(&project()?, &BODIES[..1])?;
    ensure!(
        is_within,
        "a form adds more than {:?} of the peer's code:\n{rows}",
        FORMS.map(|form| form.2)
    );
    Ok(header() + &rows)
}

pub fn table() -> Result<String> {
    let (project, mut table) = (project()?, header());
    let commands: [(&str, &[&str], usize); 3] = [
        ("`cargo check`, ms", &["check"], 5),
        ("Debug build, ms", &["build"], 3),
        ("Release build, ms", &["build", "--release"], 1),
    ];
    for (what, command, rounds) in commands {
        project.compile("fn main() {}", command)?;
        for (name, body) in BODIES {
            let millis =
                added(body, rounds, |source| Ok(1000.0 * project.compile(source, command)?))?;
            table += &row(what, name, millis, 1);
        }
    }
    Ok(table + &code_rows(&project, &BODIES)?.0)
}
