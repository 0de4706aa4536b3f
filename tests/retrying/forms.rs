//! An expression, a block, a closure and a future.

use std::cell::Cell;

use super::{Flaky, VirtualTime, awaited, io, later, retrying, secs, timed};

#[test]
fn an_expression_needs_no_options() {
    let (flaky, down) = (Flaky::failing(2), Flaky::down());
    assert_eq!(timed(|| retrying!(flaky.call())).0.unwrap(), 3);
    assert_eq!(timed(|| retrying!(down.call().ok(),)).0, None);
    assert_eq!(down.calls(), 3);
}

#[test]
fn a_question_mark_ends_only_the_attempt() {
    let (first, second) = (Flaky::failing(1), Flaky::failing(1));
    let (sum, waits) = timed(|| {
        retrying!(backoff = "linear", base_delay = "1s", {
            let count = first.call()?;
            second.call().map(|other| count + other)
        })
    });
    assert_eq!((sum.unwrap(), waits), (5, vec![secs(1), secs(2)]));
}

#[test]
fn in_braces_the_last_question_mark_may_leave_a_result() {
    let (outer, inner) = (Flaky::failing(1), Flaky::failing(1));
    let (result, _) = timed(|| retrying!({ outer.call().map(|_| inner.call())? }));
    assert_eq!((result.unwrap(), outer.calls()), (2, 3));
}

#[test]
fn bail_ends_only_the_attempt() {
    let mut runs = 0;
    let (result, _) = timed(|| -> anyhow::Result<u32> {
        retrying!({
            runs += 1;
            anyhow::ensure!(runs > 1, "not yet");
            if runs == 2 {
                anyhow::bail!("nearly");
            }
            Ok(runs)
        })
    });
    assert_eq!(result.unwrap(), 3);
}

#[test]
fn loops_and_closures_inside_keep_their_own_exits() {
    let flaky = Flaky::failing(1);
    let (result, _) = timed(|| {
        retrying!('found: {
            let halve = |number: u32| {
                if number % 2 == 1 {
                    return None;
                }
                Some(number / 2)
            };
            for number in 1..9 {
                let Some(half) = halve(number) else { continue };
                if half == 2 {
                    break 'found flaky.call();
                }
            }
            Ok(0)
        })
    });
    assert_eq!(result.unwrap(), 2);
}

#[tokio::test(start_paused = true)]
async fn code_that_awaits_lets_other_tasks_run_during_its_waits() {
    let is_up = Cell::new(false);
    let call = async {
        retrying!(
            max_attempts = 2,
            backoff = "fixed",
            base_delay = "1m",
            async { is_up.get().then_some(()) }.await
        )
    };
    let repair = async { is_up.set(true) };
    assert_eq!(tokio::join!(biased; call, repair).0, Some(()));
}

#[test]
fn an_await_counts_wherever_it_stands() {
    let flaky = Flaky::down();
    awaited(async {
        assert!(retrying!(later(flaky.call()).await).is_err());
        assert!(retrying!(futures::join!(later(flaky.call()), later(())).0).is_err());
        assert!(retrying!(vec![later(flaky.call()).await].remove(0)).is_err());
        let chosen = retrying!(tokio::select! { result = later(flaky.call()) => result });
        assert!(chosen.is_err());
    });
    assert_eq!(flaky.calls(), 12);
}

#[test]
fn an_await_inside_a_nested_future_leaves_the_call_sync() {
    let flaky = Flaky::failing(1);
    let (result, _) =
        timed(|| retrying!(futures::executor::block_on(async { later(flaky.call()).await })));
    assert_eq!(result.unwrap(), 2);
}

#[test]
fn a_closure_keeps_a_select_that_blocks_sync() {
    macro_rules! select {
        ($code:expr) => {
            $code
        };
    }
    let flaky = Flaky::failing(1);
    assert_eq!(timed(|| retrying!(|| select!(flaky.call()))).0.unwrap(), 2);
}

#[test]
fn a_closure_states_its_type_and_may_return() {
    let flaky = Flaky::failing(1);
    let (result, _) = timed(|| {
        retrying!(|| -> anyhow::Result<_> {
            let count = flaky.call()?;
            if count == 2 {
                return Err(anyhow::anyhow!("stale"));
            }
            Ok("7".parse::<u32>()? + count)
        })
    });
    assert_eq!(result.unwrap(), 10);
}

#[test]
fn each_spelling_of_a_future_is_lazy_and_retries() {
    macro_rules! check {
        ($flaky:ident, $($code:tt)*) => {{
            let $flaky = &Flaky::failing(2);
            let future = retrying!($($code)*);
            assert_eq!($flaky.calls(), 0);
            assert_eq!(awaited(future).0.unwrap(), 3);
        }};
    }
    check!(flaky, async { flaky.call() });
    check!(flaky, async move { flaky.call() });
    check!(flaky, async || later(flaky.call()).await);
    check!(flaky, || async { flaky.call() });
    check!(flaky, move || async move { flaky.call() });
    check!(flaky, async || -> anyhow::Result<_> { Ok(later(flaky.call()).await?) });
    check!(flaky, async move || -> anyhow::Result<_> { Ok(flaky.call()?) });
}

#[test]
fn a_futures_time_limit_runs_from_its_first_poll() {
    let (time, flaky) = (VirtualTime::new(), Flaky::down());
    let future = time.run(|| {
        retrying!(max_elapsed = secs(2), backoff = "fixed", base_delay = "1s", async move {
            flaky.call()
        })
    });
    time.advance(secs(60));
    assert!(futures::executor::block_on(time.run_async(future)).is_err());
    assert_eq!(time.waits(), [secs(1); 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_moved_future_can_be_spawned() {
    struct Settings {
        attempts: u32,
        budget: retry_runtime::Budget,
    }
    let settings = &Settings { attempts: 4, budget: retry_runtime::Budget::new(10, 0.0) };
    let (flaky, mut seen, name) = (Flaky::failing(3), Vec::new(), String::from("job"));
    let future = retrying!(
        max_attempts = settings.attempts,
        budget = settings.budget,
        on_retry = |_, attempt| seen.push(later(attempt.number()).await),
        async move || -> io::Result<_> { Ok(format!("{name} {} {seen:?}", flaky.call()?)) }
    );
    let result = tokio::spawn(VirtualTime::new().run_async(future)).await.unwrap();
    assert_eq!(result.unwrap(), "job 4 [1, 2, 3]");
    assert_eq!(settings.budget.available(), 7);
}

#[test]
fn variables_are_borrowed_and_their_changes_stay() {
    struct NotClone(Vec<u32>);

    let (mut log, mut hosts) = (NotClone(Vec::new()), [1, 2, 3].into_iter());
    timed(|| {
        retrying!(max_attempts = 2, {
            log.0.push(hosts.next()?);
            None::<()>
        })
    });
    awaited(async {
        retrying!(max_attempts = 2, {
            log.0.push(later(hosts.next()).await.unwrap_or(0));
            None::<()>
        })
    });
    assert_eq!(log.0, [1, 2, 3, 0]);
}
