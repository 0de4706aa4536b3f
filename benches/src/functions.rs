//! What one more retried function adds to a user's build, over what it adds under backon-macros.
//!
//! Half of the functions are async, half have a long body, each has a value type of its own, and all are
//! called. Each figure is the cost of many functions less that of a few, less the same with no attribute.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::project::{BACKON, Project, ours};

const FEW: usize = 40;
const MANY: usize = 160;

const PRELUDE: &str = "#![allow(unused)] use retry_runtime::*;
    static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, std::time::Duration::MAX);
    static BUDGET: Budget = Budget::new(10, 0.1);
    fn is_transient(error: &Failure) -> bool { error.to_string().is_empty() }
    #[inline(never)]
    fn read(path: &str, n: usize) -> Result<String, Failure> { Ok(std::fs::read_to_string(path)?.repeat(n)) }
    async fn fetch(path: &str, n: usize) -> Result<String, Failure> { tokio::task::yield_now().await; read(path, n) }
    struct Size<const N: usize>(usize);
    type Boxed<'a> = std::pin::Pin<Box<dyn Future<Output = bool> + 'a>>;";

/// A name for the table, the error type as each function writes it, and the code that declares `Failure`.
type Error = (&'static str, &'static str, &'static str);

const ERRORS: [Error; 2] = [
    ("`anyhow`", "anyhow::Error", "type Failure = anyhow::Error;"),
    (
        "derived",
        "Failure",
        "#[derive(Debug, thiserror::Error, Classify)] #[error(\"failed\")] enum Failure {
            Io(#[from] std::io::Error), Size(#[from] std::num::ParseIntError), Retry(#[from] RetryError),
        }",
    ),
];

const BARE: &str = "";
const PEER: &str = "#[backon_macros::backon(when = is_transient)]";

/// Each with the most code that it may add, over the peer's.
const FORMS: [(&str, &str, f64); 2] = [
    (
        "the README's form",
        "#[retry(max_attempts = 5, backoff = \"full_jitter\", on = TransientError)]",
        0.5,
    ),
    (
        "a breaker, a budget and `on_retry`",
        "#[retry(on = TransientError, breaker = BREAKER, budget = BUDGET, on_retry = |_, _| ())]",
        0.8,
    ),
];

/// `GET` stands for a call that fails, which is awaited in the async functions.
const BODIES: [&str; 2] = [
    "Ok(Size(GET?.len()))",
    "let listing = GET?;
    let mut total = 0;
    for line in listing.lines().filter(|line| !line.starts_with('#')) {
        let Some((name, size)) = line.split_once(' ') else {
            return Err(std::io::Error::other(format!(\"no size in {line:?} of {path}\")).into());
        };
        if name.ends_with(\".idx\") {
            total += GET?.len();
        }
        total += size.trim().parse::<usize>()?;
    }
    Ok(Size(total))",
];

fn program(attribute: &str, (_, error, declaration): Error, count: usize) -> Result<String> {
    let (mut source, mut calls) = (format!("{PRELUDE} {declaration}"), String::new());
    for n in 0..count {
        let (asyncness, get, wait) = [("", "read", ""), ("async", "fetch", ".await")][n % 2];
        let body = BODIES[n / 2 % 2].replace("GET", &format!("{get}(path, {n}){wait}"));
        writeln!(
            source,
            "{attribute} {asyncness} fn f{n}(path: &str) -> Result<Size<{n}>, {error}> {{ {body} }}"
        )?;
        write!(
            calls,
            "|path| Box::pin(async {{ f{n}(path){wait}.is_ok_and(|size| size.0 > 9) }}),"
        )?;
    }
    writeln!(
        source,
        "fn main() {{ std::hint::black_box::<&[fn(&str) -> Boxed<'_>]>(&[{calls}]); }}"
    )?;
    Ok(source)
}

fn project() -> Result<Project> {
    let tokio = "tokio = { version = \"1\", features = [\"rt\"] }";
    Project::new(&format!("{BACKON}\nanyhow = \"1\"\nthiserror = \"2\"\n{tokio}\n{}", ours(true)))
}

/// What each function adds under the peer, and under each of our forms. Each measurement is the least
/// of `rounds`, in which the programs take turns.
fn added(error: Error, rounds: usize, measure: impl Fn(&str) -> Result<f64>) -> Result<[f64; 3]> {
    let attributes = [BARE, PEER, FORMS[0].1, FORMS[1].1];
    let mut least = [[f64::MAX; 2]; 4];
    for _ in 0..rounds {
        for (attribute, least) in attributes.iter().zip(&mut least) {
            for (count, least) in [FEW, MANY].into_iter().zip(least) {
                *least = measure(&program(attribute, error, count)?)?.min(*least);
            }
        }
    }
    let [bare, retried @ ..] = least.map(|[few, many]| (many - few) / (MANY - FEW) as f64);
    Ok(retried.map(|each| each - bare))
}

fn header() -> String {
    let [(first, ..), (second, ..)] = FORMS;
    format!(
        "| Added by a function | Error | backon-macros | {first} | {second} |\n|---|---|--:|--:|--:|\n"
    )
}

fn row(what: &str, error: &str, [peer, first, second]: [f64; 3], digits: usize) -> String {
    let cell = |ours: f64| format!("{ours:.digits$} ({:.2}×)", ours / peer);
    format!("| {what} | {error} | {peer:.digits$} | {} | {} |\n", cell(first), cell(second))
}

fn code_rows(project: &Project, errors: &[Error]) -> Result<(String, bool)> {
    let (mut rows, mut is_within) = (String::new(), true);
    for &error in errors {
        let bytes = added(error, 1, |source| project.code_size(source))?;
        is_within &=
            FORMS.iter().zip(&bytes[1..]).all(|((.., most), ours)| ours / bytes[0] <= *most);
        rows += &row("Release code, bytes", error.0, bytes, 0);
    }
    Ok((rows, is_within))
}

/// Fails if a form adds too much code. That is exact, so CI can hold it.
pub fn check_code_size() -> Result<String> {
    let (rows, is_within) = code_rows(&project()?, &ERRORS[..1])?;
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
        ("Release build, ms", &["build", "--release"], 2),
    ];
    for (what, command, rounds) in commands {
        project.compile("fn main() {}", command)?;
        for error in ERRORS {
            let millis =
                added(error, rounds, |source| Ok(1000.0 * project.compile(source, command)?))?;
            table += &row(what, error.0, millis, 1);
        }
    }
    Ok(table + &code_rows(&project, &ERRORS)?.0)
}
