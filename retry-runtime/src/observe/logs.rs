//! The `tracing` events.

use core::fmt::{self, Display};
use core::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing::{Level, event, field};

use super::Failed;
use crate::call::{Cause, Stop};

const TARGET: &str = "retry";

/// An event's level must be a constant, so each level needs its own call site.
macro_rules! failure_event {
    ($level:ident, $failed:ident, $($rest:tt)*) => {
        event!(
            target: TARGET,
            Level::$level,
            name = $failed.name.as_str(),
            attempt = $failed.attempt,
            error = $failed.error.map(|error| field::display(WithCauses(error))),
            $($rest)*
        )
    };
}

/// False in a program with neither a subscriber nor a logger.
#[inline]
pub(super) fn may_be_wanted() -> bool {
    LevelFilter::current() != LevelFilter::OFF || log::max_level() != log::LevelFilter::Off
}

pub(super) fn retrying(failed: &Failed<'_>, wait: Duration) {
    let reason = failed.failure.reason;
    // Polling is the normal course of `until`.
    if failed.failure.cause == Cause::NotReady {
        failure_event!(DEBUG, failed, ?wait, reason, "retrying");
    } else {
        failure_event!(WARN, failed, ?wait, reason, "retrying");
    }
}

pub(super) fn gave_up(failed: &Failed<'_>, stop: Stop) {
    let (reason, cause) = (stop.reason(), failed.failure.reason);
    // An ordinary error, such as a 404, is the caller's to report. So is a refusal by an open
    // breaker, which has logged its opening and would otherwise log every call of an outage.
    let is_ordinary = failed.failure.cause == Cause::Error && !failed.failure.is_retryable();
    match failed.attempt {
        attempt if attempt == 0 || (attempt == 1 && is_ordinary) => {
            failure_event!(DEBUG, failed, reason, cause, "giving up");
        }
        _ => failure_event!(ERROR, failed, reason, cause, "giving up"),
    }
}

pub(super) fn cancelled(name: &str, attempt: u32, reason: &str) {
    tracing::warn!(target: TARGET, name, attempt, reason, "abandoned after a failure");
}

/// The alternate form, in which `anyhow` prints the causes too.
struct WithCauses<'a>(&'a dyn Display);

impl Display for WithCauses<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}
