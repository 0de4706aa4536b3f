use std::collections::VecDeque;

use retry_runtime::retry;

type Jobs<'a> = &'a mut VecDeque<u32>;

#[retry]
fn next(jobs: Jobs<'_>) -> Option<u32> {
    jobs.pop_front()
}

fn main() {
    let _ = next;
}
