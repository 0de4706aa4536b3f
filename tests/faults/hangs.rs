//! `Fault::Hang`, and faults in the copies of a hedged attempt.

use futures::stream::{FuturesUnordered, StreamExt};
use retry_runtime::{Hedge, Policy, Retry};

use super::*;

#[retry(max_attempts = 1)]
async fn unlimited(bank: &Bank) -> io::Result<u32> {
    bank.charge()
}

#[retry(max_attempts = 1, hedge = hedge, attempt_timeout = "1h")]
async fn hedged(hedge: &Hedge, bank: &Bank) -> io::Result<u32> {
    bank.charge()
}

fn is_timeout<T>(result: io::Result<T>) -> bool {
    result.is_err_and(|error| error.downcast().is_ok_and(|it| RetryError::timed_out(true) == it))
}

#[test]
fn a_hang_ends_at_the_calls_own_timeouts() {
    #[retry(attempt_timeout = "1h", total_timeout = "90m", backoff = "none")]
    async fn limited(bank: &Bank) -> io::Result<u32> {
        bank.charge()
    }
    let (time, bank) = (injecting("limited", [Fault::Hang; 3]), Bank::default());
    assert!(is_timeout(block_on(time.run_async(limited(&bank)))));
    assert_eq!((time.elapsed(), bank.charges()), (secs(5400), 0));
    assert_eq!(block_on(time.run_async(limited(&bank))).unwrap(), 1);
}

#[test]
fn a_hang_ends_at_an_enclosing_timeout_behind_a_combinator_that_keeps_wakers() {
    #[retry(attempt_timeout = "1h", backoff = "none")]
    async fn both(bank: &Bank) -> io::Result<usize> {
        Ok(FuturesUnordered::from_iter([unlimited(bank), unlimited(bank)]).count().await)
    }
    let (time, bank) = (injecting("unlimited", [Fault::Hang; 2]), Bank::default());
    assert_eq!(block_on(time.run_async(both(&bank))).unwrap(), 2);
    assert_eq!((time.elapsed(), bank.charges()), (secs(3600), 2));
}

#[tokio::test(start_paused = true)]
async fn a_hang_ends_at_a_timeout_of_the_tests_own() {
    let (time, bank) = (injecting("unlimited", [Fault::Hang]), Bank::default());
    assert!(tokio::time::timeout(secs(60), time.run_async(unlimited(&bank))).await.is_err());
}

#[test]
fn a_hang_that_nothing_ends_fails_the_test() {
    assert_panics(&["hangs::unlimited` would hang for ever", "attempt_timeout"], || {
        block_on(injecting("unlimited", [Fault::Hang]).run_async(unlimited(&Bank::default())))
    });
}

#[test]
fn a_sync_hang_takes_the_time_that_its_retry_allows() {
    #[retry(with = retry)]
    fn read(retry: &Retry) -> io::Result<()> {
        Ok(())
    }
    let retry = Retry::new(Policy::new().max_attempts(1));
    let time = injecting("read", [Fault::Hang]);
    assert!(is_timeout(time.run(|| read(&retry.clone().attempt_timeout(secs(7))))));
    assert_eq!(time.elapsed(), secs(7));

    assert_panics(&["read` would hang for ever", "a sync function"], || {
        injecting("read", [Fault::Hang]).run(|| read(&Retry::new(Policy::new())))
    });
}

fn race<const N: usize>(faults: [Fault; N]) -> (io::Result<u32>, u32, std::time::Duration) {
    let (time, bank) = (injecting("hedged", faults), Bank::default());
    let result = block_on(time.run_async(hedged(&Hedge::after(millis(50)), &bank)));
    (result, bank.charges(), time.elapsed())
}

#[test]
fn a_hedged_copy_overtakes_a_hang() {
    let (result, charges, elapsed) = race([Fault::Hang]);
    assert_eq!((result.unwrap(), charges, elapsed), (1, 1, millis(50)));
}

#[test]
fn a_lost_reply_is_slow_enough_for_a_hedge_to_repeat_the_write() {
    let (result, charges, elapsed) = race([Fault::ReplyLost]);
    assert_eq!((result.unwrap(), charges, elapsed), (2, 2, millis(50)));
}

#[test]
fn the_fault_that_decides_a_race_gives_its_error() {
    let (result, _, elapsed) = race([Fault::Refused]);
    assert_eq!((result.unwrap_err().kind(), elapsed), (io::ErrorKind::ConnectionRefused, secs(0)));
    let (result, charges, _) = race([Fault::ReplyLost; 2]);
    assert_eq!((result.unwrap_err().kind(), charges), (io::ErrorKind::ConnectionReset, 2));
}

#[test]
fn a_race_that_no_copy_wins_times_out() {
    for second in [Fault::Hang, Fault::Refused] {
        let (result, _, elapsed) = race([Fault::Hang, second]);
        assert!(is_timeout(result) && elapsed == secs(3600), "{second:?}");
    }
}

#[test]
fn an_enclosing_hedge_overtakes_a_nested_hang() {
    #[retry(hedge = hedge)]
    async fn outer(hedge: &Hedge, bank: &Bank) -> io::Result<u32> {
        unlimited(bank).await
    }
    let (time, bank) = (injecting("unlimited", [Fault::Hang]), Bank::default());
    assert_eq!(block_on(time.run_async(outer(&Hedge::after(secs(60)), &bank))).unwrap(), 1);
    assert_eq!(time.elapsed(), secs(60));
}
