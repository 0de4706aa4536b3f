//! Many tasks that all wait at once: to retry, or for a pacer's turn.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use nix::sys::resource::UsageWho::RUSAGE_SELF;
use retry_runtime::{Pacer, Verdict, retry};

static FAILED: AtomicU64 = AtomicU64::new(0);

#[retry(backoff = "equal_jitter", base_delay = "2s", keep = has_failed)]
async fn fails_once(tasks: u64, mut has_failed: bool) -> Option<()> {
    if std::mem::replace(&mut has_failed, true) {
        assert_eq!(FAILED.load(Relaxed), tasks, "a task woke before all were waiting");
        return Some(());
    }
    FAILED.fetch_add(1, Relaxed);
    None
}

static PACER: Pacer = Pacer::at_most(100_000, Duration::from_secs(1));

#[retry(pacer = PACER, max_attempts = 1, classify = |_| Verdict::transient().after(Duration::from_secs(2)))]
fn pause_the_pacer() -> std::io::Result<()> {
    Err(std::io::ErrorKind::TimedOut.into())
}

#[retry(pacer = PACER)]
async fn takes_a_turn(still_to_come: u64) -> Option<()> {
    assert_eq!(PACER.waiting() as u64, still_to_come, "a task went early, or out of order");
    Some(())
}

fn spawn_all<Task>(tasks: u64, task: impl Fn(u64) -> Task) -> Result<()>
where
    Task: Future<Output = Option<()>> + Send + 'static,
{
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let handles: Vec<_> = (0..tasks).map(|index| tokio::spawn(task(index))).collect();
        for handle in handles {
            anyhow::ensure!(handle.await?.is_some());
        }
        Ok(())
    })
}

fn retries(tasks: u64) -> Result<()> {
    FAILED.store(0, Relaxed);
    spawn_all(tasks, |_| fails_once(tasks, false))
}

fn turns(tasks: u64) -> Result<()> {
    anyhow::ensure!(pause_the_pacer().is_err());
    spawn_all(tasks, |index| takes_a_turn(tasks - index - 1))
}

pub fn table() -> Result<String> {
    let mut table = String::from(
        "| Waiting for | Tasks | CPU µs a task | Peak heap bytes a task |\n|---|--:|--:|--:|\n",
    );
    let waits = [("A retry", retries as fn(u64) -> Result<()>), ("A pacer's turn", turns)];
    for ((label, run), tasks) in
        waits.into_iter().flat_map(|wait| [(wait, 10_000), (wait, 100_000)])
    {
        let mut bytes = 0;
        let micros = crate::median(3, || {
            let (start, mut result) = (crate::cpu_time(RUSAGE_SELF)?, Ok(()));
            bytes = allocation_counter::measure(|| result = run(tasks)).bytes_max;
            result?;
            Ok(crate::cpu_time(RUSAGE_SELF)?.saturating_sub(start).as_secs_f64() * 1e6)
        })?;
        writeln!(
            table,
            "| {label} | {tasks} | {:.1} | {} |",
            micros / tasks as f64,
            bytes / tasks
        )?;
    }
    Ok(table)
}
