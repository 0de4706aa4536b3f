//! An outage does not flood the log, and hides nothing.

use retry_runtime::{NotApplied, TransientError};
use retry_tests::in_both_forms;
use retry_tests::logs::Logs;
use retry_tests::script::millis;

use super::{Flaky, VirtualTime, io, retry, secs};

fn counts<const N: usize>(logs: &Logs, texts: [&str; N]) -> [usize; N] {
    texts.map(|text| logs.matching(text).len())
}

const RETRIES: [&str; 2] = ["WARN retry: retrying", "DEBUG retry: retrying"];
const GIVE_UPS: [&str; 2] = ["ERROR retry: giving up", "DEBUG retry: giving up"];

in_both_forms! {
    #[test]
    fn past_ten_a_second_retries_are_quiet_and_the_next_loud_one_counts_them() {
        maybe_async! { #[retry(max_attempts = 99, backoff = "none")] fn noisy(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        maybe_async! { #[retry(backoff = "none")] fn other(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        let time = VirtualTime::new();
        let retries = |count| Logs::capture(|| finish_on!(time, noisy(&Flaky::failing(count)))).1;
        let logs = retries(25);
        assert_eq!((counts(&logs, RETRIES), counts(&logs, ["quieted"])), ([10, 15], [0]));
        let logs = Logs::capture(|| finish_on!(time, other(&Flaky::failing(2)))).1;
        assert_eq!(counts(&logs, RETRIES), [2, 0]);

        time.advance(millis(999));
        assert_eq!(counts(&retries(1), RETRIES), [0, 1]);
        time.advance(millis(1));
        let logs = retries(2);
        assert_eq!((counts(&logs, RETRIES), counts(&logs, ["quieted"])), ([2, 0], [1]));
        assert!(logs.0[0].ends_with("quieted=16"), "{logs:?}");
    }

    #[test]
    fn retries_do_not_use_up_the_allowance_for_giving_up() {
        maybe_async! { #[retry(max_attempts = 20, backoff = "none")] fn call() -> Option<()> { None } }
        let time = VirtualTime::new();
        let calls = |count| Logs::capture(|| (0..count).find_map(|_| finish_on!(time, call()))).1;
        assert_eq!(counts(&calls(1), GIVE_UPS), [1, 0]);
        assert_eq!(counts(&calls(12), GIVE_UPS), [9, 3]);
        time.advance(secs(1));
        let logs = calls(1);
        assert!(logs.matching(GIVE_UPS[0])[0].ends_with("quieted=3"), "{logs:?}");
    }

    #[test]
    fn polling_uses_none_of_it() {
        maybe_async! {
            #[retry(max_attempts = 31, backoff = "none", attempt = attempt, until = |()| false)]
            fn poll() -> Option<()> { (attempt.number() != 30).then_some(()) }
        }
        let logs = Logs::capture(|| finish!(poll())).1;
        assert_eq!((counts(&logs, RETRIES), counts(&logs, ["quieted"])), ([1, 29], [0]));
    }

    #[test]
    fn an_event_says_when_a_hint_set_the_wait() {
        maybe_async! {
            #[retry(keep = hints, max_attempts = 4, backoff = "fixed", base_delay = "2s")]
            fn call(hints: &mut Vec<u64>) -> Result<(), TransientError> {
                let error = TransientError::new("busy");
                Err(match hints.pop() { Some(hint) => error.after(secs(hint)), None => error })
            }
        }
        let logs = Logs::capture(|| finish!(call(&mut vec![5, 1]))).1;
        let hinted: Vec<_> = logs.0.iter().map(|line| line.contains("hinted")).collect();
        assert_eq!(hinted, [false, true, false, false]);
        assert!(logs.0[1].ends_with("hinted=true"), "{logs:?}");
    }

    #[test]
    fn an_error_with_no_verdict_is_warned_of_once_a_function() {
        maybe_async! { #[retry(on = TransientError)] fn read() -> anyhow::Result<()> { anyhow::bail!("strange") } }
        maybe_async! { #[retry(on = NotApplied)] fn write() -> anyhow::Result<()> { anyhow::bail!("strange") } }
        maybe_async! {
            #[retry(on = TransientError, except = std::fmt::Error)]
            fn expected() -> anyhow::Result<()> { Err(std::fmt::Error.into()) }
        }
        let ((), logs) = Logs::capture(|| for _ in 0..3 {
            assert!([finish!(read()), finish!(write()), finish!(expected())].iter().all(Result::is_err));
        });
        let texts = ["WARN retry: an error with no verdict", "reqwest-0-12", r#"reason="unclassified error""#];
        assert_eq!(counts(&logs, texts), [2, 2, 6], "{logs:?}");
    }

    #[test]
    fn that_warning_names_register_and_shows_the_error_only_under_log_error() {
        maybe_async! { #[retry(on = TransientError)] fn hidden() -> anyhow::Result<()> { anyhow::bail!("secret") } }
        maybe_async! { #[retry(on = TransientError, log_error)] fn shown() -> anyhow::Result<()> { anyhow::bail!("strange") } }
        let (_, logs) = Logs::capture(|| [finish!(hidden()), finish!(shown())]);
        let shows_error: Vec<_> = logs.matching("register!").iter().map(|it| it.contains("error=strange")).collect();
        assert_eq!(shows_error, [false, true], "{logs:?}");
        assert!(logs.matching("secret").is_empty());
    }
}
