//! Seeded trees of calls, run by real functions and compared with the model.

use futures::future::{BoxFuture, join_all};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::Attempt;

use super::model::{self, Kind, Node, Run, Step};
use super::*;

const SEEDS: u64 = 1500;

fn tree(seed: u64) -> Node {
    grow(&mut SmallRng::seed_from_u64(seed), 4, &mut 0)
}

fn grow(random: &mut SmallRng, levels: u32, count: &mut usize) -> Node {
    use ErrorKind::{ConnectionRefused, ConnectionReset, PermissionDenied};

    *count += 1;
    let errors = [ConnectionRefused, ConnectionRefused, ConnectionRefused, ConnectionReset];
    let failure_rate = [0.1, 0.6, 1.0][random.random_range(0..3)];
    let step = |_| Step {
        skips: [0, 0, 0, 1, 2][random.random_range(0..5)],
        error: random.random_bool(failure_rate).then(|| match random.random_range(0..30) {
            0 => PermissionDenied,
            draw => errors[draw % errors.len()],
        }),
        applies: random.random_bool(0.03),
        progresses: random.random_bool(0.04),
    };
    let steps = (0..12).map(step).collect();
    let width = if levels == 1 { 0 } else { random.random_range(0..=2) + u32::from(levels == 4) };
    Node {
        id: *count,
        kind: [Kind::Plain, Kind::Hooked, Kind::Write][random.random_range(0..3)],
        name: ["left", "right"][random.random_range(0..2)],
        is_sync: random.random_bool(0.25),
        attempts: random.random_range(1..=4),
        is_independent: random.random_bool(0.1),
        is_optional: random.random_bool(0.3),
        steps,
        children: (0..width).map(|_| grow(random, levels - 1, count)).collect(),
    }
}

fn finish(step: Step, attempt: Option<&Attempt>) -> io::Result<()> {
    if let Some(attempt) = attempt {
        if step.applies {
            attempt.applied();
        }
        if step.progresses {
            attempt.progressed();
        }
    }
    step.error.map_or(Ok(()), |kind| Err(error_of(kind)))
}

macro_rules! functions {
    ($module:ident $descend:path, [$($async:tt)?] [$($await:tt)*]) => {
        mod $module {
            use super::*;

            pub $($async)? fn call(node: &Node, run: &Run) -> io::Result<()> {
                match node.kind {
                    Kind::Plain => plain(node, run)$($await)*,
                    Kind::Hooked => hooked(node, run)$($await)*,
                    Kind::Write => write(node, run)$($await)*,
                }
            }

            #[retry(backoff = "none", name = node.name, max_attempts = node.attempts, independent = node.is_independent)]
            $($async)? fn plain(node: &Node, run: &Run) -> io::Result<()> {
                finish(body(node, run)$($await)*?, None)
            }

            #[retry(backoff = "none", name = node.name, max_attempts = node.attempts, independent = node.is_independent, attempt = attempt, on_retry = |_, _| {})]
            $($async)? fn hooked(node: &Node, run: &Run) -> io::Result<()> {
                finish(body(node, run)$($await)*?, Some(attempt))
            }

            #[retry(backoff = "none", name = node.name, max_attempts = node.attempts, independent = node.is_independent, on = NotApplied)]
            $($async)? fn write(node: &Node, run: &Run) -> io::Result<()> {
                finish(body(node, run)$($await)*?, None)
            }

            $($async)? fn body(node: &Node, run: &Run) -> io::Result<Step> {
                let step = run.visit(node);
                for child in node.children.iter().skip(step.skips) {
                    let outcome = $descend(child, run)$($await)*;
                    if !child.is_optional {
                        outcome?;
                    }
                }
                Ok(step)
            }
        }
    };
}

functions!(blocking call, [] []);
functions!(awaiting call_either, [async] [.await]);

fn call_either<'a>(node: &'a Node, run: &'a Run) -> BoxFuture<'a, io::Result<()>> {
    Box::pin(async move {
        let outcome =
            if node.is_sync { blocking::call(node, run) } else { awaiting::call(node, run).await };
        tokio::task::yield_now().await;
        outcome
    })
}

async fn check(seed: u64, is_sync: bool) {
    let (mut root, run) = (tree(seed), Run::default());
    root.is_sync = is_sync;
    let error = call_either(&root, &run).await.err().map(|error| error.kind());
    assert_eq!((error, run.into_visits()), model::predict(&root), "seed {seed}");
}

#[test]
fn sync_trees_one_after_another() {
    (0..SEEDS).for_each(|seed| block_on(check(seed, true)));
}

#[test]
fn async_trees_interleaved_outside_tokio() {
    block_on(join_all((0..SEEDS).map(|seed| check(seed, false))));
}

async fn check_in_tasks() {
    let tasks = (0..SEEDS).map(|seed| tokio::spawn(check(seed, false)));
    assert!(join_all(tasks).await.iter().all(Result::is_ok));
}

#[tokio::test]
async fn async_trees_in_tasks_that_share_a_thread() {
    check_in_tasks().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn async_trees_in_tasks_that_move_between_threads() {
    check_in_tasks().await;
}
