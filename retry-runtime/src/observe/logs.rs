//! The `tracing` events of a call.

use core::fmt::{self, Display};

use tracing::level_filters::LevelFilter;
use tracing::{Level, event, field};

use super::Target;
use super::volume::Volume;
use crate::clock::Moment;
use crate::decision::{Advice, Decision};

const TARGET: &str = "retry";

/// Emits at `$level` if the event `$is_notable` and its function has not been too loud, and at
/// DEBUG otherwise. An event's level must be a constant, so each needs its own call site.
macro_rules! limited_event {
    ($level:ident if $is_notable:expr, $name:ident, $message:literal, $($fields:tt)*) => {{
        let name = $name;
        match $is_notable.then(|| count_event(name, Level::$level)).flatten() {
            Some(quieted) => {
                let quieted = Some(quieted).filter(|count| *count > 0);
                event!(target: TARGET, Level::$level, name, $($fields)*, quieted, $message);
            }
            None => event!(target: TARGET, Level::DEBUG, name, $($fields)*, $message),
        }
    }};
}

fn count_event(name: &'static str, level: Level) -> Option<u64> {
    let now = Moment::now();
    Volume::with(name, |volume| volume.count_event(level, now))
}

/// False in a program with neither a subscriber nor a logger.
pub(super) fn may_be_wanted() -> bool {
    LevelFilter::current() != LevelFilter::OFF || log::max_level() != log::LevelFilter::Off
}

pub(super) fn decided(
    name: &'static str,
    target: Option<&Target>,
    decision: &Decision,
    error: Option<&dyn Display>,
) {
    let Decision { attempts: attempt, cause, is_expected, is_quiet, .. } = *decision;
    let is_notable = !is_expected && !is_quiet;
    let error = error.map(|error| field::display(WithCauses(error)));
    let (method, host) = method_and_host(target);
    match decision.next {
        Ok(wait) => {
            let (reason, hinted) = (cause, decision.is_hinted.then_some(true));
            limited_event!(WARN if is_notable, name, "retrying", method, host, attempt, error, ?wait, reason, hinted);
        }
        Err(stop) => {
            let is_new =
                |advice: &_| !is_quiet && Volume::with(name, |it| it.claim_warning(*advice));
            match decision.advice.filter(is_new) {
                Some(Advice::Classify) => warn_of_unclassified(name, error.as_ref()),
                Some(Advice::SendWrite) => warn_of_missing_proof(name),
                None => {}
            }
            let reason = stop.label();
            limited_event!(ERROR if is_notable, name, "giving up", method, host, attempt, error, reason, cause);
        }
    }
}

fn method_and_host(target: Option<&Target>) -> (Option<&str>, Option<&str>) {
    (target.map(|it| &*it.method), target.and_then(|it| it.host.as_deref()))
}

fn warn_of_missing_proof(name: &'static str) {
    tracing::warn!(
        target: TARGET,
        name,
        "`NotApplied` did not retry an HTTP error, since the client may have followed a redirect \
         after the write was applied. To have it retried when none was followed, build the reqwest \
         client as a `retry_runtime::http::WriteClient`, and use its `send_write`, or pass it to \
         `HttpRetry::for_client`. For ureq, use `send_write` from `UreqRequestExt`"
    );
}

fn warn_of_unclassified(name: &'static str, error: Option<&impl field::Value>) {
    tracing::warn!(
        target: TARGET,
        name,
        error,
        "an error with no verdict was not retried. Give its type one for the whole program with \
         `retry_runtime::register!(TheError, |error| ..)`, or name it in `except` if it is \
         expected. `log_error` shows which error it is. These clients need only their feature of \
         retry-runtime: reqwest (0.13), reqwest-0-12, reqwest-middleware (0.5), hyper (1), \
         ureq (3), tonic (0.14), sqlx-* (0.9), sqlx-0-8-*, tokio-postgres (0.7), redis (1)"
    );
}

pub(super) fn hedged(name: &'static str) {
    tracing::debug!(target: TARGET, name, "hedging");
}

pub(super) fn abandoned(
    name: &'static str,
    target: Option<&Target>,
    last: &Decision,
    reason: &str,
) {
    let (attempt, is_notable) = (last.attempts, !last.is_quiet && may_be_wanted());
    let (method, host) = method_and_host(target);
    limited_event!(WARN if is_notable, name, "abandoned after a failure", method, host, attempt, reason);
}

/// The alternate form, in which `anyhow` prints the causes too.
struct WithCauses<'a>(&'a dyn Display);

impl Display for WithCauses<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}
