//! The verdict that says that the caller is over a rate limit.

use std::time::Duration;

use retry_tests::script::secs;

use super::{
    Classify, NotApplied, PermanentError, TransientError, Verdict, Wrapper, retries, retry,
};

#[derive(Debug, thiserror::Error, Classify)]
#[error("api")]
enum ApiError {
    #[classify(throttled)]
    Slow,
    #[classify(not_applied, throttled, after = 0)]
    TurnedAway(Duration),
    #[classify(transient)]
    Down,
}

#[test]
fn whether_it_was_applied_is_a_separate_matter() {
    assert!(retries!([on = TransientError] ApiError: ApiError::Slow));
    assert!(!retries!([on = NotApplied] ApiError: ApiError::Slow));
    assert!(retries!([on = NotApplied] ApiError: ApiError::TurnedAway(secs(1))));
    assert_eq!(ApiError::Slow.classify(), Verdict::throttled().because("ApiError::Slow"));
    assert_eq!(
        ApiError::TurnedAway(secs(1)).classify(),
        Verdict::not_applied().and_throttled().after(secs(1)).because("ApiError::TurnedAway")
    );
    assert!(!ApiError::Down.classify().is_throttled());
    assert_ne!(Verdict::throttled(), Verdict::transient());
}

#[test]
fn it_shows_through_any_outer_verdict_but_a_permanent_one() {
    let verdict = Verdict::of(&TransientError::new(Wrapper(ApiError::TurnedAway(secs(1)))));
    assert!(verdict.is_throttled() && !verdict.is_not_applied());
    assert!(!Verdict::of(&PermanentError::new(ApiError::Slow)).is_throttled());
}

#[test]
fn of_the_statuses_it_is_429_and_a_403_or_503_with_a_wait() {
    let throttled = |wait| -> Vec<u16> {
        (100..700).filter(|status| Verdict::of_status(*status, wait).is_throttled()).collect()
    };
    assert_eq!((throttled(None), throttled(Some(secs(1)))), (vec![429], vec![403, 429, 503]));
}
