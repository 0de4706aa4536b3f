use std::time::Duration;

use anyhow::anyhow;

use super::{
    BoxError, Classify, Error, ErrorKind, NotApplied, PermanentError, TransientError, Verdict,
    Wrapper, io, refused, reset, retries, retry,
};

#[derive(Debug, thiserror::Error, Classify)]
enum StoreError {
    #[error("timeout")]
    #[classify(transient)]
    Timeout,
    #[error("locked")]
    #[classify(not_applied, after = 1)]
    Locked(String, Duration),
    #[error("throttled")]
    #[classify(transient, after = wait)]
    Throttled { wait: Option<Duration> },
    #[error("corrupt")]
    #[classify(permanent)]
    Corrupt(#[source] std::io::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Other(#[from] anyhow::Error),
    #[error("unlinked")]
    Unlinked(u32, std::io::Error),
    #[error("optional")]
    Optional { source: Option<std::io::Error> },
    #[error("nested")]
    Nested(#[source] Box<Self>),
    #[error("odd")]
    Odd,
}

#[test]
fn marks_give_verdicts() {
    let second = Duration::from_secs(1);
    assert!(retries!([on = TransientError] StoreError: StoreError::Timeout));
    assert!(!retries!([on = NotApplied] StoreError: StoreError::Timeout));
    assert!(retries!([on = NotApplied] StoreError: StoreError::Locked(String::new(), second)));
    assert!(!retries!([] StoreError: StoreError::Corrupt(reset())));
    assert!(
        retries!([] StoreError: StoreError::Odd)
            && !retries!([on = TransientError] StoreError: StoreError::Odd)
    );
    assert_eq!(StoreError::Locked(String::new(), second).classify().retry_after(), Some(second));
    assert_eq!(StoreError::Throttled { wait: Some(second) }.classify().retry_after(), Some(second));
    assert_eq!(StoreError::Throttled { wait: None }.classify().retry_after(), None);
    assert_eq!(StoreError::Timeout.classify().reason(), Some("StoreError::Timeout"));
}

#[test]
fn an_unmarked_variant_asks_what_it_wraps() {
    assert!(retries!([on = NotApplied] StoreError: refused()));
    assert!(!retries!([on = TransientError] StoreError: io(ErrorKind::NotFound)));
    assert!(!retries!([] StoreError: anyhow!("a").context(PermanentError::new("b"))));
    assert!(retries!([on = TransientError] StoreError: StoreError::Unlinked(0, reset())));
    assert!(
        retries!([on = TransientError] StoreError: StoreError::Optional { source: Some(reset()) })
    );
    assert!(
        retries!([on = TransientError] StoreError: StoreError::Nested(Box::new(StoreError::Timeout)))
    );
}

#[test]
fn filters_see_through_transparent() {
    assert!(retries!([on = std::io::Error] StoreError: reset()));
    assert!(retries!([on = ErrorKind::ConnectionReset] anyhow::Error: StoreError::from(reset())));
    assert!(retries!([on = std::fmt::Error] StoreError: anyhow!(std::fmt::Error)));
}

#[test]
fn the_verdict_holds_inside_anyhow_and_boxes() {
    assert!(
        retries!([on = TransientError] anyhow::Error: anyhow!(StoreError::Timeout).context("saving"))
    );
    assert!(retries!([on = TransientError] BoxError: Wrapper(Box::new(StoreError::from(reset())))));
    assert!(!retries!([] BoxError: StoreError::Corrupt(reset())));
}

#[test]
fn structs() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("busy")]
    #[classify(transient, after = 0)]
    struct Busy(Duration);

    #[derive(Debug, thiserror::Error, Classify)]
    #[error(transparent)]
    struct Opaque(std::io::Error);

    assert_eq!(Verdict::of(&Busy(Duration::MAX)).retry_after(), Some(Duration::MAX));
    assert!(retries!([on = NotApplied] anyhow::Error: Opaque(refused())));
}

#[test]
fn an_enums_mark_covers_what_is_otherwise_unknown() {
    #[derive(Classify)]
    #[classify(permanent)]
    enum Strict {
        #[classify(transient)]
        Busy,
        Invalid,
        Io(std::io::Error),
        Both(std::io::Error, Option<std::io::Error>),
    }
    assert!(retries!([] Strict: Strict::Busy) && retries!([] Strict: Strict::Io(reset())));
    assert!(
        !retries!([] Strict: Strict::Invalid)
            && !retries!([] Strict: Strict::Io(io(ErrorKind::NotFound)))
    );
    assert!(retries!([] Strict: Strict::Both(io(ErrorKind::NotFound), Some(reset()))));
    assert!(!retries!([] Strict: Strict::Both(io(ErrorKind::NotFound), None)));
}

#[test]
fn generic_and_borrowing_types() {
    #[derive(Debug, thiserror::Error, Classify)]
    enum Layer<'a, E> {
        #[error("{0}")]
        #[classify(permanent)]
        Rejected(&'a str),
        #[error("{0}")]
        Said(&'a str),
        #[error(transparent)]
        Inner(E),
    }
    assert!(retries!([on = NotApplied] Layer<'static, std::io::Error>: Layer::Inner(refused())));
    let text = String::from("no");
    assert!(Layer::<std::fmt::Error>::Rejected(&text).classify().is_permanent());
    assert!(!Layer::<std::fmt::Error>::Said(&text).classify().is_permanent());
}

#[test]
fn generic_types_inside_anyhow() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("{0}")]
    #[classify(permanent)]
    struct Rejected<'a>(&'a str);

    #[derive(Debug, thiserror::Error, Classify)]
    #[error(transparent)]
    struct Layer<E>(E);
    retry_runtime::register!(for Layer<std::io::Error>);

    assert!(!retries!([] anyhow::Error: Rejected("no")));
    assert!(retries!([on = NotApplied] anyhow::Error: Layer(refused())));
}

#[test]
fn context_decides_before_its_root_and_only_if_it_knows() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("invalid")]
    #[classify(permanent)]
    enum Strict {
        Invalid,
    }
    let missing = || StoreError::from(io(ErrorKind::NotFound));
    assert!(!retries!([] anyhow::Error: anyhow!(reset()).context(Strict::Invalid)));
    assert!(anyhow!(reset()).context(missing()).classify().is_transient());
    assert!(anyhow!(BoxError::from(reset())).context(missing()).classify().is_transient());
}

#[test]
fn wrapped_gives_the_error_inside() {
    assert!(StoreError::from(reset()).wrapped().is_some_and(<dyn Error>::is::<std::io::Error>));
    assert!(StoreError::Odd.wrapped().is_none());
}

#[test]
fn a_message_that_is_not_an_error_holds_inside_anyhow() {
    #[derive(Debug, Classify)]
    #[classify(transient)]
    struct Electing;

    impl std::fmt::Display for Electing {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("electing")
        }
    }
    assert!(retries!([on = TransientError] anyhow::Error: anyhow!(Electing).context("a")));
    assert!(retries!([on = Electing] anyhow::Error: anyhow!(Electing)));
}

#[test]
fn a_hand_written_impl() {
    #[derive(Debug, thiserror::Error)]
    #[error("code {0}")]
    struct Coded(u8, std::io::Error);

    impl Classify for Coded {
        fn classify(&self) -> Verdict {
            if self.0 == 0 { Verdict::unknown() } else { Verdict::permanent() }
        }

        fn wrapped(&self) -> Option<&(dyn Error + 'static)> {
            Some(&self.1)
        }
    }
    retry_runtime::register!(Coded);

    assert!(retries!([on = TransientError] anyhow::Error: Coded(0, reset())));
    assert!(!retries!([] anyhow::Error: Coded(1, reset())));
}
