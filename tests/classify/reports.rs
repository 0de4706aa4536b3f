//! miette's and error-stack's reports.

use error_stack::Report;
use miette::IntoDiagnostic;

use super::{
    Classify, ErrorKind, NotApplied, PermanentError, TransientError, Wrapper, refused, reset,
    retries, retry,
};

#[derive(Debug, thiserror::Error)]
#[error("saving")]
struct Saving;

fn diagnosed(error: impl std::error::Error + Send + Sync + 'static) -> miette::Report {
    Err::<(), _>(error).into_diagnostic().unwrap_err()
}

#[test]
fn miette_shows_a_permanent_error() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("declined")]
    #[classify(permanent)]
    struct Declined;

    impl miette::Diagnostic for Declined {}

    assert!(!retries!([] miette::Report: diagnosed(PermanentError::new("no"))));
    assert!(!retries!([] miette::Report: diagnosed(PermanentError::new("no")).wrap_err("a")));
    assert!(!retries!([] miette::Report: diagnosed(reset()).wrap_err(PermanentError::new("no"))));
    assert!(!retries!([] miette::Report: Declined));
    assert!(
        !retries!([] Box<dyn miette::Diagnostic + Send + Sync>: diagnosed(PermanentError::new("no")))
    );
    assert!(retries!([] miette::Report: diagnosed(reset())));
}

#[test]
fn error_stack_shows_every_context() {
    fn saving(error: impl std::error::Error + Send + Sync + 'static) -> Report<Saving> {
        Report::new(error).attach("a").change_context(Saving)
    }
    assert!(!retries!([] Report<Saving>: saving(PermanentError::new("no"))));
    assert!(!retries!([] Report<Saving>: saving(reset()).attach(PermanentError::new("no"))));
    assert!(retries!([on = NotApplied] Report<Saving>: saving(Wrapper(refused()))));
    assert!(retries!([on = TransientError] Report<[Saving]>: saving(reset()).expand()));
    assert!(!retries!([on = TransientError] Report<Saving>: Saving));
    assert!(retries!([on = ErrorKind::ConnectionReset] Report<Saving>: saving(reset())));
    assert!(
        !retries!([on = ErrorKind::ConnectionReset] Report<Saving>: saving(PermanentError::new(reset())))
    );
}
