//! A call ends early only by its own options, or by what its error says.

use retry_runtime::{Budget, NotApplied, PermanentError, StopReason, TransientError};

use super::*;

in_both_forms! {
    #[test]
    fn a_hint_holds_under_every_filter() {
        macro_rules! first_wait {
            ($filter:meta) => {{
                maybe_async! {
                    #[retry($filter)]
                    fn call() -> anyhow::Result<()> { Err(TransientError::new("busy").after(secs(30)).into()) }
                }
                let time = VirtualTime::new();
                finish_on!(time, call()).unwrap_err();
                time.waits()[0]
            }};
        }
        maybe_async! {
            #[retry(on = _)]
            fn any() -> Result<(), TransientError> { Err(TransientError::new("busy").after(secs(30))) }
        }
        let time = VirtualTime::new();
        finish_on!(time, any()).unwrap_err();
        for wait in [time.waits()[0], first_wait!(on = TransientError), first_wait!(when = |_| true)] {
            assert!((secs(30)..=secs(33)).contains(&wait), "{wait:?}");
        }
    }

    #[test]
    fn a_permanent_error_is_reported_as_one_under_a_class_filter() {
        maybe_async! {
            #[retry(on = TransientError, on_give_up = |_, at| *reason = at.stop_reason())]
            fn read(reason: &mut Option<StopReason>) -> anyhow::Result<()> { Err(PermanentError::new("no").into()) }
        }
        maybe_async! {
            #[retry(on = NotApplied, on_give_up = |_, at| *reason = at.stop_reason())]
            fn write(reason: &mut Option<StopReason>) -> anyhow::Result<()> { Err(PermanentError::new("no").into()) }
        }
        let mut reasons = [None; 2];
        finish!(read(&mut reasons[0])).unwrap_err();
        finish!(write(&mut reasons[1])).unwrap_err();
        assert_eq!(reasons, [Some(StopReason::Permanent); 2]);
    }

    #[test]
    fn a_retry_after_progress_takes_no_token() {
        maybe_async! {
            #[retry(budget = budget, backoff = "none", attempt = attempt)]
            fn download(budget: &Budget, chunks: &Flaky) -> io::Result<u32> {
                attempt.progressed();
                chunks.call()
            }
        }
        let empty = Budget::new(0, 0.0);
        assert_eq!(finish!(download(&empty, &Flaky::failing(49))).unwrap(), 50);
    }
}
