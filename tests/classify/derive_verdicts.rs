//! `#[classify(status = ..)]` and `#[classify(with = ..)]`.

use std::time::Duration;

use retry_tests::script::secs;

use super::{Classify, ErrorKind, NotApplied, TransientError, Verdict, io, reset, retries, retry};

#[derive(Debug, thiserror::Error, Classify)]
#[error("api")]
enum ApiError {
    #[classify(status = code)]
    Status { code: u16, body: String },
    #[classify(status = 0, after = 1)]
    Limited(u16, Option<Duration>),
    #[classify(with = Self::of_code)]
    Coded(u8, #[source] std::io::Error),
}

impl ApiError {
    fn of_code(&self) -> Verdict {
        match self {
            Self::Coded(1, _) => Verdict::not_applied().because("rebalancing"),
            Self::Coded(2, _) => Verdict::permanent(),
            _ => Verdict::unknown(),
        }
    }
}

fn status(code: u16) -> ApiError {
    ApiError::Status { code, body: String::new() }
}

#[test]
fn a_status_field_is_read_by_the_http_table() {
    assert!(retries!([on = TransientError] ApiError: status(503)));
    assert!(!retries!([on = NotApplied] ApiError: status(503)));
    assert!(retries!([on = NotApplied] anyhow::Error: status(429)));
    assert!(!retries!([] ApiError: status(404)));
    assert_eq!(status(503).classify().reason(), Some("http 503"));
}

#[test]
fn a_wait_beside_a_status_is_a_hint_and_makes_it_transient() {
    let limited = ApiError::Limited(403, Some(secs(2))).classify();
    assert_eq!(limited, Verdict::throttled().after(secs(2)).because("http 403"));
    assert!(ApiError::Limited(403, None).classify().is_permanent());
}

#[cfg(feature = "http")]
#[test]
fn a_status_code_serves_as_well_as_a_number() {
    #[derive(Classify)]
    #[classify(status = 0)]
    struct Rejected(reqwest::StatusCode);

    assert!(Rejected(reqwest::StatusCode::TOO_MANY_REQUESTS).classify().is_not_applied());
}

#[test]
fn a_function_decides_before_the_wrapped_error() {
    assert_eq!(
        ApiError::Coded(1, reset()).classify(),
        Verdict::not_applied().because("rebalancing")
    );
    assert_eq!(
        Verdict::of(&ApiError::Coded(2, reset())),
        Verdict::permanent().because("ApiError::Coded")
    );
    assert_eq!(ApiError::Coded(3, reset()).classify(), reset().classify());
}

#[test]
fn an_enums_function_serves_its_unmarked_variants_before_its_class() {
    #[derive(Classify)]
    #[classify(permanent, with = |error| match error {
        Self::Code(7) | Self::Marked => Verdict::transient(),
        _ => Verdict::unknown(),
    })]
    enum Broker {
        Code(u8),
        Io(std::io::Error),
        #[classify(not_applied)]
        Marked,
    }
    assert!(Broker::Code(7).classify().is_transient() && Broker::Code(8).classify().is_permanent());
    assert!(Broker::Io(reset()).classify().is_transient());
    assert!(Broker::Io(io(ErrorKind::NotFound)).classify().is_permanent());
    assert!(Broker::Marked.classify().is_not_applied());
}

#[test]
fn a_type_with_no_mark_needs_only_one_field_that_can_give_a_verdict() {
    #[derive(Classify)]
    enum Unmarked {
        Text(#[expect(dead_code)] String),
        Kept(#[expect(dead_code)] u8, Option<Verdict>),
    }
    assert!(!retries!([on = TransientError] Unmarked: Unmarked::Text(String::new())));
    assert!(
        retries!([on = TransientError] Unmarked: Unmarked::Kept(0, Some(Verdict::transient())))
    );
}

/// Holds under Clippy, which the other tests do not need.
#[deny(clippy::implicit_return)]
mod explicit_returns {
    use retry_runtime::{Classify, Verdict, register};

    #[derive(Classify)]
    #[classify(permanent)]
    enum Marked {
        #[classify(status = 0, after = 1)]
        Status(u16, std::time::Duration),
        #[classify(with = decide)]
        Decided,
        #[classify(transient, after = 0)]
        Busy(std::time::Duration),
    }

    #[derive(Classify)]
    struct Unmarked(Marked);

    #[expect(clippy::needless_return, reason = "the other lint asks for it")]
    fn decide<E>(_: &E) -> Verdict {
        return Verdict::transient();
    }

    register!(std::char::ParseCharError, decide);

    #[test]
    fn generated_code_compiles_and_decides() {
        let wait = std::time::Duration::ZERO;
        for marked in [Marked::Status(403, wait), Marked::Decided, Marked::Busy(wait)] {
            assert!(Unmarked(marked).classify().is_transient());
        }
        assert!(Verdict::of(&"ab".parse::<char>().unwrap_err()).is_transient());
    }
}
