//! `classify = |error| ..`

use retry_tests::script::{secs, timed};

use super::{
    ErrorKind, NotApplied, PermanentError, TransientError, Verdict, io, refused, reset, retries,
    retry,
};

/// Not an `Error`.
struct Code(u16);

fn verdict_of(code: &Code) -> Verdict {
    Verdict::of_status(code.0, None)
}

#[test]
fn it_lets_a_class_filter_read_any_type() {
    assert!(retries!([on = TransientError, classify = verdict_of] Code: Code(503)));
    assert!(!retries!([on = TransientError, classify = verdict_of] Code: Code(200)));
    assert!(retries!([on = NotApplied, classify = verdict_of] Code: Code(429)));
    assert!(!retries!([on = NotApplied, classify = verdict_of] Code: Code(503)));
    assert!(!retries!([except = NotApplied, classify = verdict_of] Code: Code(429)));
    assert!(retries!([
        on = TransientError,
        classify = |text| if text == "busy" { Verdict::transient() } else { Verdict::unknown() }
    ] String: "busy"));
}

#[test]
fn with_no_filter_only_what_it_calls_permanent_stops() {
    assert!(!retries!([classify = verdict_of] Code: Code(404)));
    assert!(retries!([classify = verdict_of] Code: Code(200)));
    assert!(retries!([on = _, classify = verdict_of] Code: Code(404)));
    assert!(!retries!([when = |_| false, classify = verdict_of] Code: Code(503)));
}

#[test]
fn it_is_asked_before_the_built_in_verdicts() {
    assert!(
        !retries!([on = TransientError, classify = |_| Verdict::permanent()] std::io::Error: reset())
    );
    assert!(
        !retries!([on = NotApplied, classify = |_| Verdict::transient()] std::io::Error: refused())
    );
    assert!(
        retries!([classify = |_| Verdict::transient()] anyhow::Error: PermanentError::new("no"))
    );
}

#[test]
fn an_unknown_verdict_falls_to_them() {
    macro_rules! chosen {
        ($error:expr) => {
            retries!([on = TransientError, classify = |_| Verdict::unknown()] anyhow::Error: $error)
        };
    }
    assert!(chosen!(reset()) && !chosen!(io(ErrorKind::NotFound)));
    assert!(
        !retries!([classify = |_| Verdict::unknown()] anyhow::Error: PermanentError::new("no"))
    );
}

#[test]
fn it_may_use_the_arguments_and_give_a_wait() {
    #[retry(on = TransientError, classify = |code| { *asked += 1; Verdict::of_status(code.0, Some(secs(wait))) })]
    fn call(wait: u64, asked: &mut u32) -> Result<(), Code> {
        Err(Code(429))
    }
    let mut asked = 0;
    let (_, waits) = timed(|| call(5, &mut asked));
    assert_eq!((waits.iter().map(std::time::Duration::as_secs).collect(), asked), (vec![5, 5], 3));
}

#[tokio::test]
async fn it_cannot_call_the_calls_own_timeout_not_applied() {
    #[retry(on = NotApplied, attempt_timeout = "1s", classify = |_| Verdict::not_applied())]
    async fn call() -> Result<(), String> {
        std::future::pending().await
    }
    let time = retry_runtime::test_util::VirtualTime::new();
    assert!(time.run_async(call()).await.is_err());
    assert_eq!(time.elapsed(), secs(1));
}
