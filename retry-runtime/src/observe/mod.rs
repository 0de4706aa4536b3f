//! What a call tells the operator. Every label is a `&'static str`, so no argument or error text
//! can reach one.
#![cfg_attr(
    not(feature = "tracing"),
    allow(dead_code, unused_variables, reason = "only the logs use every field")
)]

#[cfg(feature = "std")]
pub(crate) mod breakers;
#[cfg(feature = "tracing")]
mod logs;
#[cfg(feature = "metrics")]
mod meters;
#[cfg(feature = "tracing")]
mod volume;

use core::fmt::Display;

use crate::decision::Decision;
use crate::name::Name;

#[inline]
pub(crate) fn called(name: Name) {
    #[cfg(feature = "metrics")]
    meters::called(name.as_str());
    let _ = name;
}

/// `error` is present only under `log_error`.
pub(crate) fn decided(name: Name, decision: &Decision, error: Option<&dyn Display>) {
    #[cfg(feature = "tracing")]
    if logs::may_be_wanted() {
        logs::decided(name.as_str(), decision, error);
    }
    #[cfg(feature = "metrics")]
    match decision.next {
        Ok(wait) => meters::retrying(name.as_str(), decision.cause, wait),
        Err(reason) => meters::gave_up(name.as_str(), reason.label()),
    }
}

#[cfg(feature = "std")]
pub(crate) fn hedged(name: Name) {
    #[cfg(feature = "tracing")]
    logs::hedged(name.as_str());
    #[cfg(feature = "metrics")]
    meters::hedged(name.as_str());
}

pub(crate) fn abandoned(name: Name, last: &Decision) {
    #[cfg(feature = "std")]
    let reason = if std::thread::panicking() { "panicked" } else { "cancelled" };
    #[cfg(feature = "tracing")]
    logs::abandoned(name.as_str(), last, reason);
    #[cfg(feature = "metrics")]
    meters::gave_up(name.as_str(), reason);
}
