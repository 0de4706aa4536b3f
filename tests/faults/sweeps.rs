//! What a sweep finds, and when it refuses to pass.

use retry_runtime::test_util::{sweep, sweep_async};
use retry_runtime::{BreakerState, Budget, CircuitBreaker};

use super::*;

in_both_forms! {
    maybe_async! {
        #[retry(on = TransientError)]
        fn charge(bank: &Bank) -> io::Result<u32> { bank.charge() }
    }
    maybe_async! {
        #[retry(on = NotApplied)]
        fn charge_once(bank: &Bank) -> io::Result<u32> { bank.charge() }
    }

    #[test]
    fn it_names_the_function_the_call_and_the_fault() {
        let parts = ["`Fault::ReplyLost` in attempt 1 of call 2 of", "::charge`: charged twice"];
        assert_panics(&parts, || sweep(|time| {
            let (harmless, bank) = (Bank::default(), Bank::default());
            let _ = finish_on!(time, charge(&harmless));
            let _ = finish_on!(time, charge(&bank));
            assert!(bank.charges() <= 1, "charged twice");
        }));
    }

    #[test]
    fn a_write_under_not_applied_passes() {
        let mut outcomes = Vec::new();
        let report = sweep(|time| {
            let bank = Bank::default();
            outcomes.push((finish_on!(time, charge_once(&bank)).is_ok(), bank.charges()));
        });
        // Clean, refused, reply lost by a reset and by a timeout, and always refused.
        assert_eq!(outcomes, [(true, 1), (true, 1), (false, 1), (false, 1), (false, 0)]);
        assert_eq!(report.runs(), 5);
    }

    #[test]
    fn it_finds_a_filter_that_lets_only_timeouts_repeat_a_write() {
        maybe_async! {
            #[retry(on = NotApplied | io::ErrorKind::TimedOut)]
            fn pay(bank: &Bank) -> io::Result<u32> { bank.charge() }
        }
        assert_panics(&["`Fault::ReplyLost`, as a timeout, in", "::pay`"], || sweep(|time| {
            let bank = Bank::default();
            let _ = finish_on!(time, pay(&bank));
            assert!(bank.charges() <= 1);
        }));
    }

    #[test]
    fn it_finds_an_outer_layer_that_repeats_a_careful_write() {
        maybe_async! {
            #[retry]
            fn pay(bank: &Bank) -> io::Result<u32> { settle!(charge_once(bank)) }
        }
        assert_panics(&["ReplyLost", "::pay`"], || sweep(|time| {
            let bank = Bank::default();
            let _ = finish_on!(time, pay(&bank));
            assert!(bank.charges() <= 1);
        }));
    }

    #[test]
    fn it_finds_a_write_that_is_repeated_when_a_later_step_gives_up() {
        maybe_async! {
            #[retry(on = NotApplied)]
            fn send_receipt() -> io::Result<()> { Ok(()) }
        }
        maybe_async! {
            #[retry(on = NotApplied)]
            fn pay(bank: &Bank) -> io::Result<()> {
                bank.charge()?;
                settle!(send_receipt())
            }
        }
        assert_panics(&["`Fault::Refused` in every attempt of call 1", "::send_receipt`"], || sweep(|time| {
            let bank = Bank::default();
            let _ = finish_on!(time, pay(&bank));
            assert!(bank.charges() <= 1);
        }));
    }

    #[test]
    fn a_scenario_may_insist_on_success() {
        maybe_async! {
            #[retry(max_attempts = 2)]
            fn page(bank: &Bank) -> io::Result<u32> { settle!(charge(bank)) }
        }
        let report = sweep(|time| assert!(finish_on!(time, page(&Bank::default())).is_ok()));
        assert_eq!(report.most_attempts("charge"), 6);
    }

    #[test]
    fn the_reply_that_is_lost_is_that_of_the_attempt_that_worked() {
        maybe_async! {
            #[retry]
            fn connect_and_charge(line: &Flaky, bank: &Bank) -> io::Result<u32> {
                line.call().and_then(|_| bank.charge())
            }
        }
        assert_panics(&["`Fault::ReplyLost` in attempt 2"], || sweep(|time| {
            let (line, bank) = (Flaky::failing(1), Bank::default());
            let _ = finish_on!(time, connect_and_charge(&line, &bank));
            assert!(bank.charges() <= 1);
        }));
    }
}

#[retry]
async fn slow_charge(bank: &Bank) -> io::Result<u32> {
    tokio::task::yield_now().await;
    bank.charge()
}

#[tokio::test]
#[should_panic = "`Fault::ReplyLost` in attempt 1 of call 3 of `faults::sweeps::slow_charge`"]
async fn an_async_sweep_tries_each_concurrent_call() {
    sweep_async(async |time| {
        let banks = [(); 3].map(|()| Bank::default());
        time.run_async(futures::future::join_all(banks.iter().map(slow_charge))).await;
        assert!(banks[2].charges() <= 1);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_async_sweep_reaches_spawned_tasks_and_can_be_spawned() {
    let sweep = sweep_async(|time| async move {
        let call = || time.run_async(async { slow_charge(&Bank::default()).await });
        for task in [tokio::spawn(call()), tokio::spawn(call())] {
            assert!(task.await.unwrap().is_ok());
        }
    });
    assert_eq!(tokio::spawn(sweep).await.unwrap().runs(), 6);
}

#[test]
fn static_guards_neither_hide_a_repeat_nor_keep_a_sweeps_failures() {
    static BUDGET: Budget = Budget::new(1, 0.01);
    static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(1, secs(600));
    #[retry(budget = BUDGET, breaker = BREAKER)]
    fn charge(bank: &Bank) -> io::Result<u32> {
        bank.charge()
    }
    let report = sweep(|time| drop(time.run(|| charge(&Bank::default()))));
    assert_eq!((report.most_attempts("charge"), BREAKER.state()), (2, BreakerState::Closed));
    assert_panics(&["ReplyLost"], || {
        sweep(|time| assert_eq!(time.run(|| charge(&Bank::default())).unwrap(), 1))
    });
}

#[retry]
fn read() -> Option<()> {
    Some(())
}

#[retry]
fn unmakeable() -> Result<(), u8> {
    Ok(())
}

#[test]
fn a_scenario_that_fails_by_itself_is_not_blamed_on_a_fault() {
    assert_panics(&["with no fault of the sweep's: broken"], || sweep(|_| panic!("broken")));
}

#[test]
fn a_sweep_that_saw_no_call_fails() {
    assert_panics(&["nothing to test"], || sweep(|_| read().unwrap()));
}

#[test]
fn a_sweep_that_cannot_make_an_error_fails_unless_the_function_is_exempt() {
    let scenario = |time: &VirtualTime| {
        let _ = catch_unwind(|| time.run(|| (read(), unmakeable())));
    };
    assert_panics(&["unmakeable` needs a `u8`"], || sweep(scenario));
    let exempting = |name| {
        sweep(|time| {
            time.exempt(name);
            scenario(time);
        })
    };
    assert_eq!(exempting("unmakeable").runs(), 4);
    assert_panics(&["no call matched `unmakable`"], || exempting("unmakable"));
}

#[test]
fn a_filter_that_retries_no_fault_fails_until_it_is_given_its_own_errors() {
    #[retry(on = io::ErrorKind::BrokenPipe)]
    fn charge(bank: &Bank) -> io::Result<u32> {
        bank.charge()
    }
    let scenario = |time: &VirtualTime| {
        let bank = Bank::default();
        let _ = time.run(|| charge(&bank));
        assert!(bank.charges() <= 1, "charged twice");
    };
    assert_panics(&["cannot test", "::charge`", "supply_errors_for"], || sweep(scenario));
    assert_panics(&["charged twice"], || {
        sweep(|time| {
            time.supply_errors_for("charge", |_| io::Error::from(io::ErrorKind::BrokenPipe));
            scenario(time);
        })
    });
}

#[test]
fn a_scenario_that_does_not_repeat_its_calls_fails() {
    let cache = std::sync::OnceLock::new();
    assert_panics(&["did not get there", "::read`"], || {
        sweep(|time| _ = cache.get_or_init(|| time.run(read)))
    });
}
