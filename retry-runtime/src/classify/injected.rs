//! The `io::Error` of a fault that a test has injected.

use std::io::{self, ErrorKind};
use std::string::String;

use super::{Classify, TransientError, Verdict};

const REASON: &str = "injected fault";

/// The payload carries what the kind cannot: the hint, and that the caller is throttled.
pub(crate) fn error(text: String, verdict: Verdict) -> io::Error {
    let is_refused = verdict.is_not_applied();
    let kind = if is_refused { ErrorKind::ConnectionRefused } else { ErrorKind::ConnectionReset };
    io::Error::new(kind, TransientError::holding(text.into(), verdict.because(REASON)))
}

#[allow(dead_code, reason = "only some clients need it")]
pub(super) fn verdict(error: &io::Error) -> Option<Verdict> {
    let verdict = error.get_ref()?.downcast_ref::<TransientError>()?.classify();
    (verdict.reason() == Some(REASON)).then_some(verdict)
}
