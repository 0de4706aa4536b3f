//! `if` after a pattern, in `on` and `except`.

use anyhow::anyhow;
use retry_tests::time::run;

use super::{BoxError, ErrorKind, TransientError, Wrapper, refused, reset, retries, retry};

#[derive(Debug, thiserror::Error)]
#[error("api")]
enum ApiError {
    Timeout,
    Http(u16),
    Proxy { code: u16, body: String },
}

fn proxy(code: u16, body: &str) -> ApiError {
    ApiError::Proxy { code, body: body.to_owned() }
}

#[test]
fn a_condition_narrows_a_variant_wherever_that_is_found() {
    macro_rules! chosen {
        ($ty:ty: $error:expr) => {
            retries!([on = ApiError::Http(code) if *code >= 500, base_delay = "1s"] $ty: $error)
        };
    }
    assert!(chosen!(ApiError: ApiError::Http(500)) && !chosen!(ApiError: ApiError::Http(499)));
    assert!(chosen!(anyhow::Error: anyhow!(ApiError::Http(503)).context("loading")));
    assert!(chosen!(BoxError: Wrapper(ApiError::Http(503))));
    assert!(!chosen!(anyhow::Error: ApiError::Http(404)) && !chosen!(ApiError: ApiError::Timeout));
}

#[test]
fn it_covers_the_alternatives_that_have_its_variables() {
    macro_rules! chosen {
        ($error:expr) => {
            retries!([
                on = TransientError | ApiError::Http(code) | ApiError::Timeout | ApiError::Proxy { code, .. }
                    if *code < 100 || (500..600).contains(code)
            ] anyhow::Error: $error)
        };
    }
    assert!(chosen!(reset()) && chosen!(ApiError::Timeout));
    assert!(chosen!(ApiError::Http(502)) && chosen!(proxy(502, "")));
    assert!(!chosen!(ApiError::Http(404)) && !chosen!(proxy(404, "")));
}

#[test]
fn a_fields_name_is_not_a_variable() {
    assert!(retries!([
        on = ApiError::Proxy { code: 502, .. } | ApiError::Http(code) if *code >= 500
    ] ApiError: proxy(502, "")));
}

#[test]
fn except_takes_one_too() {
    macro_rules! chosen {
        ($error:expr) => {
            retries!([except = ApiError::Proxy { body, .. } if body.contains("quota")] anyhow::Error: $error)
        };
    }
    assert!(chosen!(proxy(429, "slow down")) && chosen!(refused()));
    assert!(!chosen!(proxy(429, "out of quota")));
}

#[test]
fn one_that_uses_only_arguments_covers_every_alternative() {
    struct Client {
        is_patient: bool,
        calls: u32,
    }
    impl Client {
        #[retry(on = ApiError::Timeout | ErrorKind::ConnectionReset if self.is_patient && self.calls < limit)]
        fn call(&mut self, limit: u32, error: fn() -> anyhow::Error) -> anyhow::Result<()> {
            self.calls += 1;
            Err(error())
        }
    }
    let errors: [fn() -> anyhow::Error; 2] = [|| ApiError::Timeout.into(), || reset().into()];
    for error in errors {
        for (is_patient, calls) in [(true, 2), (false, 1)] {
            let mut client = Client { is_patient, calls: 0 };
            assert!(run(|| client.call(2, error)).is_err());
            assert_eq!(client.calls, calls);
        }
    }
}
