//! Many tasks that all wait to retry at once.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use nix::sys::resource::UsageWho::RUSAGE_SELF;
use retry_runtime::retry;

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

fn run(tasks: u64) -> Result<()> {
    FAILED.store(0, Relaxed);
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let handles: Vec<_> = (0..tasks).map(|_| tokio::spawn(fails_once(tasks, false))).collect();
        for handle in handles {
            anyhow::ensure!(handle.await?.is_some());
        }
        Ok(())
    })
}

pub fn table() -> Result<String> {
    let mut table =
        String::from("| Waiting tasks | CPU µs a task | Peak heap bytes a task |\n|--:|--:|--:|\n");
    for tasks in [10_000, 100_000] {
        let mut bytes = 0;
        let micros = crate::median(3, || {
            let (start, mut result) = (crate::cpu_time(RUSAGE_SELF)?, Ok(()));
            bytes = allocation_counter::measure(|| result = run(tasks)).bytes_max;
            result?;
            Ok(crate::cpu_time(RUSAGE_SELF)?.saturating_sub(start).as_secs_f64() * 1e6)
        })?;
        writeln!(table, "| {tasks} | {:.1} | {} |", micros / tasks as f64, bytes / tasks)?;
    }
    Ok(table)
}
