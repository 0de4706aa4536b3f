//! `serde_json`, which is the first to notice when a body with no length is cut short.

use std::io::{self, ErrorKind};

use crate::classify::{Classify, Registered, Verdict};

const CUT_SHORT: Verdict = Verdict::transient().because("json cut short");

impl Registered for serde_json::Error {}

impl Classify for serde_json::Error {
    fn classify(&self) -> Verdict {
        // An empty body is far more often the whole reply to a write than a reply that was cut.
        let is_empty = (self.line(), self.column()) == (1, 0);
        // `source()` skips the I/O error, so only its kind is left.
        match self.io_error_kind() {
            None if self.is_eof() && !is_empty => CUT_SHORT,
            // What the readers of reqwest and ureq make of a timeout or a lost connection.
            Some(ErrorKind::Other) => CUT_SHORT,
            Some(kind) if io::Error::from(kind).classify().is_transient() => CUT_SHORT,
            _ => Verdict::unknown(),
        }
    }
}
