use anyhow::anyhow;

use super::{
    BoxError, ErrorKind, NotApplied, PermanentError, TransientError, Wrapper, io, refused, reset,
    retries, retry,
};

#[derive(Debug, thiserror::Error)]
#[error("api")]
enum ApiError {
    Timeout,
    Http(u16),
    Quota { left: u32 },
    IO(#[source] std::io::Error),
}

/// Not an `Error`.
enum SdkError<A, B> {
    Dispatch(A),
    Service(B),
}

#[test]
fn with_no_filter_only_a_permanent_error_stops() {
    assert!(retries!([] String: "anything"));
    assert!(retries!([] anyhow::Error: anyhow!("unknown")));
    assert!(!retries!([] BoxError: PermanentError::new("no")));
}

#[test]
fn a_wildcard_never_inspects() {
    assert!(retries!([on = _] anyhow::Error: PermanentError::new("no")));
    assert!(!retries!([on = _, except = ErrorKind::ConnectionReset] anyhow::Error: reset()));
}

#[test]
fn a_type_matches_itself_and_what_it_causes() {
    assert!(retries!([on = ApiError] ApiError: ApiError::Timeout));
    assert!(retries!([on = ApiError] Box<ApiError>: ApiError::Timeout));
    assert!(retries!([on = ApiError] Wrapper<ApiError>: Wrapper(ApiError::Timeout)));
    assert!(retries!([on = ApiError] std::io::Error: std::io::Error::other(ApiError::Timeout)));
    assert!(retries!([on = ApiError] anyhow::Error: anyhow!("root").context(ApiError::Timeout)));
    assert!(
        retries!([on = ApiError] anyhow::Error: anyhow!("root").context(PermanentError::new("no")).context(ApiError::Timeout))
    );
    assert!(retries!([on = std::io::Error] BoxError: ApiError::IO(reset())));
    assert!(!retries!([on = ApiError] anyhow::Error: reset()));
    assert!(
        retries!([on = SdkError<u8, u16> | SdkError<u8, u16>, base_delay = "1s"] SdkError<u8, u16>: SdkError::Service(1))
    );
}

#[test]
fn a_users_own_transient_error_is_only_a_type() {
    #[derive(Debug, thiserror::Error)]
    #[error("mine")]
    struct TransientError;

    assert!(retries!([on = TransientError] anyhow::Error: TransientError));
    assert!(retries!([on = TransientError] anyhow::Error: Wrapper(TransientError)));
    assert!(!retries!([on = TransientError] anyhow::Error: reset()));
    assert!(retries!([on = TransientError] BoxError: TransientError));
    assert!(!retries!([on = TransientError] BoxError: reset()));
}

#[test]
fn so_is_one_that_is_only_context() {
    #[derive(Debug)]
    struct NotApplied;

    impl std::fmt::Display for NotApplied {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("mine")
        }
    }
    assert!(retries!([on = NotApplied] anyhow::Error: anyhow::anyhow!("a").context(NotApplied)));
    assert!(!retries!([on = NotApplied] anyhow::Error: super::refused()));
}

#[test]
fn patterns() {
    macro_rules! chosen {
        ($ty:ty: $error:expr) => {
            retries!([on = ApiError::Timeout | ApiError::Http(429 | 500..=599) | ApiError::Quota { left: 1.. }] $ty: $error)
        };
    }
    assert!(chosen!(ApiError: ApiError::Timeout) && chosen!(ApiError: ApiError::Http(503)));
    assert!(
        chosen!(anyhow::Error: ApiError::Http(429))
            && chosen!(BoxError: Wrapper(ApiError::Quota { left: 2 }))
    );
    assert!(
        !chosen!(ApiError: ApiError::Http(404))
            && !chosen!(anyhow::Error: ApiError::Quota { left: 0 })
    );
}

#[test]
fn a_bare_variant_needs_no_fields() {
    assert!(retries!([on = ApiError::Http] ApiError: ApiError::Http(1)));
    assert!(retries!([on = ApiError::Quota] ApiError: ApiError::Quota { left: 0 }));
    assert!(retries!([on = ApiError::IO] ApiError: ApiError::IO(reset())));
    assert!(retries!([on = SdkError::Dispatch] SdkError<u8, u16>: SdkError::Dispatch(1)));
    assert!(!retries!([on = SdkError::Dispatch] SdkError<u8, u16>: SdkError::Service(1)));
}

#[test]
fn an_associated_constant_is_a_pattern() {
    #[derive(PartialEq)]
    struct Code(u16);
    impl Code {
        const BAD_GATEWAY: Self = Self(502);
        const GONE: Self = Self(410);
    }
    assert!(retries!([on = &Code::GONE | Code::BAD_GATEWAY] Code: Code(410)));
    assert!(!retries!([on = &Code::GONE] Code: Code(404)));
    assert!(!retries!([except = &Code::GONE] Code: Code(410)));
    assert!(retries!([on = Code::BAD_GATEWAY] Code: Code(502)));
    assert!(!retries!([on = Code::BAD_GATEWAY] Code: Code(404)));
}

#[test]
fn a_code_in_capitals_is_a_variant() {
    #[derive(Debug, thiserror::Error)]
    #[error("vendor")]
    enum Vendor {
        E1001(u8),
        ORA00060 { session: u8 },
        E42,
    }
    assert!(retries!([on = Vendor::E1001] Vendor: Vendor::E1001(0)));
    assert!(retries!([on = Vendor::ORA00060] anyhow::Error: Vendor::ORA00060 { session: 1 }));
    assert!(retries!([on = Vendor::E1001 | Vendor::E42] Vendor: Vendor::E42));
    assert!(!retries!([on = Vendor::E1001] Vendor: Vendor::E42));
}

#[test]
fn an_io_kind_is_found_anywhere() {
    let missing = || io(ErrorKind::NotFound);
    assert!(retries!([on = ErrorKind::NotFound] std::io::Error: missing()));
    assert!(
        retries!([on = std::io::ErrorKind::NotFound] std::io::Error: std::io::Error::other(missing()))
    );
    assert!(retries!([on = ErrorKind::NotFound] ApiError: ApiError::IO(missing())));
    assert!(
        retries!([on = ErrorKind::NotFound] anyhow::Error: anyhow!(ApiError::IO(missing())).context("a"))
    );
    assert!(!retries!([on = ErrorKind::NotFound] anyhow::Error: reset()));
}

#[test]
fn classes_types_and_patterns_mix() {
    assert!(
        retries!([on = NotApplied | ApiError::Timeout | std::fmt::Error] anyhow::Error: refused())
    );
    assert!(
        retries!([on = NotApplied | ApiError::Timeout | std::fmt::Error] anyhow::Error: std::fmt::Error)
    );
    assert!(
        !retries!([on = NotApplied | ApiError::Timeout | std::fmt::Error] anyhow::Error: reset())
    );
}

#[test]
fn no_filter_looks_inside_a_permanent_error() {
    assert!(
        !retries!([on = ErrorKind::ConnectionReset] anyhow::Error: PermanentError::new(reset()))
    );
    assert!(
        !retries!([on = ApiError] anyhow::Error: anyhow!(ApiError::Timeout).context(PermanentError::new("no")))
    );
    assert!(!retries!([on = ApiError] PermanentError: PermanentError::new(ApiError::Timeout)));
}

#[test]
fn except_wins() {
    assert!(
        !retries!([except = ErrorKind::ConnectionReset, on = TransientError] std::io::Error: reset())
    );
    assert!(
        retries!([except = ErrorKind::ConnectionReset, on = TransientError] std::io::Error: refused())
    );
    assert!(
        !retries!([except = ApiError::Http(400..500) | ApiError::Quota] ApiError: ApiError::Http(404))
    );
    assert!(!retries!([except = ApiError] anyhow::Error: PermanentError::new("still permanent")));
}

#[test]
fn when_decides_alone_or_together_with_on() {
    assert!(retries!([when = |error| error == "again"] String: "again"));
    assert!(!retries!([when = |error| error == "again"] String: "stop"));
    assert!(retries!([when = |_| true] anyhow::Error: PermanentError::new("no")));
    assert!(!retries!([on = TransientError, when = |_| false] std::io::Error: reset()));
    assert!(!retries!([on = TransientError, when = |_| true] std::io::Error: ErrorKind::NotFound));
}
