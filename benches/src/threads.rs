//! Whether a healthy guard lets two threads do twice the work of one.

use std::fmt::Write;
use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use crate::subjects::{Outcome, blocking, guarded};

type Call = fn(u64) -> Outcome;

const CASES: [(&str, Call); 7] = [
    ("no guard", blocking::bare),
    ("consecutive breaker: **`#[retry]`**", guarded::consecutive),
    ("consecutive breaker: failsafe", guarded::failsafe),
    ("rate breaker: **`#[retry]`**, clean window", guarded::rate),
    ("rate breaker: recloser", guarded::recloser),
    ("budget: **`#[retry]`**", guarded::budget),
    ("budget: tower", guarded::tower_budget),
];

fn calls_in_a_period(threads: usize, call: Call) -> f64 {
    const BATCH: u64 = 10_000;
    let end = Instant::now() + Duration::from_millis(200);
    let work = || {
        let mut calls = 0;
        while Instant::now() < end {
            (0..BATCH).for_each(|input| assert!(black_box(call(input)).is_ok()));
            calls += BATCH;
        }
        calls
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("every call succeeds")).sum::<u64>()
            as f64
    })
}

pub fn table() -> anyhow::Result<String> {
    guarded::give_guards_their_state();
    let mut table = String::from("| Case | Two threads' rate over one's |\n|---|--:|\n");
    for (name, call) in CASES {
        let ratio =
            crate::median(11, || Ok(calls_in_a_period(2, call) / calls_in_a_period(1, call)))?;
        writeln!(table, "| {name} | {ratio:.2} |")?;
    }
    Ok(table)
}
