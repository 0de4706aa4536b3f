//! An enclosing `NotApplied` does not retry once a nested call may have had its effect.

use retry_runtime::RetryError;

use super::*;

const LOST: ErrorKind = ErrorKind::ConnectionReset;
const REFUSED: ErrorKind = ErrorKind::ConnectionRefused;

in_each_loop! {
    retried! { #[retry(attempt = attempt)]
    fn charge(errors: [ErrorKind; 3]) -> io::Result<()> {
        Err(error_of(errors[attempt.number() as usize - 1]))
    }}

    /// How many attempts a call under `NotApplied` makes, if each runs `$nested` and is then refused.
    macro_rules! attempts_around {
        ($nested:expr) => {{
            retried! { #[retry(on = NotApplied)] fn checkout(attempts: &mut u32) -> io::Result<()> {
                *attempts += 1;
                let _ = ended!($nested);
                refused()
            }}
            let mut attempts = 0;
            ended!(checkout(&mut attempts)).unwrap_err();
            attempts
        }};
    }

    case! { fn any_attempt_of_unknown_outcome_stops_it() {
        assert_eq!(attempts_around!(charge([LOST, REFUSED, REFUSED])), 1);
        assert_eq!(attempts_around!(charge([REFUSED, REFUSED, LOST])), 1);
        assert_eq!(attempts_around!(charge([LOST, ErrorKind::PermissionDenied, LOST])), 1);
        assert_eq!(attempts_around!(charge([ErrorKind::Other; 3])), 1);
    }}

    case! { fn known_outcomes_do_not_stop_it() {
        retried! { #[retry()] fn find() -> Option<()> { None }}
        retried! { #[retry()] fn look_up(service: &Flaky) -> io::Result<u32> { service.call() }}
        assert_eq!(attempts_around!(charge([REFUSED; 3])), 3);
        assert_eq!(attempts_around!(charge([ErrorKind::PermissionDenied; 3])), 3);
        assert_eq!(attempts_around!(find()), 3);
        assert_eq!(attempts_around!(look_up(&Flaky::failing(1))), 3);
    }}

    case! { fn neither_a_layer_between_nor_a_fallback_hides_it() {
        retried! { #[retry()] fn best_effort() -> io::Result<()> {
            ended!(charge([LOST; 3])).or(Ok(()))
        }}
        retried! { #[retry(fallback = |_| Ok(()))] fn queued() -> io::Result<()> { Err(LOST.into()) }}
        assert_eq!(attempts_around!(best_effort()), 1);
        assert_eq!(attempts_around!(queued()), 1);
    }}

    case! { fn applied_stops_it_whether_the_nested_call_then_fails_or_not() {
        retried! { #[retry(attempt = attempt)] fn write(succeeds: bool) -> io::Result<()> {
            attempt.applied();
            if succeeds { Ok(()) } else { refused() }
        }}
        retried! { #[retry()] fn between() -> io::Result<()> { ended!(write(true)) }}
        assert_eq!(attempts_around!(write(true)), 1);
        assert_eq!(attempts_around!(write(false)), 1);
        assert_eq!(attempts_around!(between()), 1);
    }}

    case! { fn a_call_that_polls_stops_too() {
        retried! { #[retry(on = NotApplied, until = |()| false)]
        fn submit(attempts: &mut u32) -> anyhow::Result<()> {
            *attempts += 1;
            ended!(charge([LOST; 3])).or(Ok(()))
        }}
        let mut attempts = 0;
        let error = ended!(submit(&mut attempts)).unwrap_err();
        assert_eq!((error.downcast_ref(), attempts), (Some(&RetryError::NotReady), 1));
    }}

    case! { fn the_nested_error_is_returned_and_the_hook_is_told_why() {
        retried! { #[retry(on = NotApplied, on_give_up = |_, at| *reason = at.stop_reason())]
        fn checkout(reason: &mut Option<StopReason>) -> io::Result<()> {
            ended!(charge([LOST, REFUSED, REFUSED]))
        }}
        let mut reason = None;
        assert_eq!(ended!(checkout(&mut reason)).unwrap_err().kind(), REFUSED);
        assert_eq!(reason, Some(StopReason::NestedCallApplied));
    }}

    case! { fn a_later_write_in_the_same_enclosing_call_still_retries() {
        retried! { #[retry(on = NotApplied)] fn ship(service: &Flaky) -> io::Result<u32> {
            service.call_or(|| REFUSED.into())
        }}
        retried! { #[retry(max_attempts = 1)] fn order(service: &Flaky) -> io::Result<u32> {
            ended!(charge([LOST; 3])).unwrap_err();
            ended!(ship(service))
        }}
        assert_eq!(ended!(order(&Flaky::failing(2))).unwrap(), 3);
    }}
}

/// Like `attempts_around!`, for any sync code.
pub fn attempts_of_a_write(mut nested: impl FnMut()) -> u32 {
    let mut attempts = 0;
    let outcome: io::Result<()> = retrying!(on = NotApplied, backoff = "none", {
        attempts += 1;
        nested();
        refused()
    });
    outcome.unwrap_err();
    attempts
}

#[test]
fn applied_is_heard_from_each_hook() {
    #[retry(backoff = "none", on_retry = |_, attempt| attempt.applied())]
    fn checked_between_attempts() -> io::Result<()> {
        refused()
    }
    #[retry(backoff = "none", on_give_up = |_, attempt| attempt.applied())]
    fn sent_another_way() -> io::Result<()> {
        refused()
    }
    assert_eq!(attempts_of_a_write(|| drop(checked_between_attempts())), 1);
    assert_eq!(attempts_of_a_write(|| drop(sent_another_way())), 1);
}

#[test]
fn a_write_that_a_hook_makes_between_attempts_does_not_stop_its_own_call() {
    #[retry(on = NotApplied, backoff = "none", on_retry = |_, _| drop(read(&Flaky::down())))]
    fn write(service: &Flaky) -> io::Result<u32> {
        service.call_or(|| REFUSED.into())
    }
    assert_eq!(write(&Flaky::failing(2)).unwrap(), 3);
}

#[test]
fn not_applied_is_known_under_any_name() {
    macro_rules! attempts_under {
        ($alias:ident) => {{
            use NotApplied as $alias;
            let service = Flaky::down();
            retrying!(on = $alias, backoff = "none", read(&service).or_else(|_| refused()))
                .unwrap_err();
            service.calls() / 3
        }};
    }
    assert_eq!([attempts_under!(Unsent), attempts_under!(TransientError)], [1, 1]);
}
