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
#[cfg(feature = "std")]
pub(crate) mod pacers;
#[cfg(feature = "tracing")]
mod volume;

use core::fmt::Display;

use crate::decision::Decision;
use crate::name::Name;

/// The request that a middleware's call is for. Only the logs show it: a host is no label for a metric.
#[cfg(feature = "std")]
#[cfg_attr(not(feature = "_middleware"), allow(dead_code))]
pub(crate) struct Target {
    pub method: std::string::String,
    pub host: Option<std::string::String>,
}

#[cfg(not(feature = "std"))]
pub(crate) enum Target {}

#[inline]
pub(crate) fn called(name: Name) {
    #[cfg(feature = "metrics")]
    meters::called(name.as_str());
    let _ = name;
}

/// `error` is present only under `log_error`.
pub(crate) fn decided(
    name: Name,
    target: Option<&Target>,
    decision: &Decision,
    error: Option<&dyn Display>,
) {
    #[cfg(feature = "tracing")]
    if logs::may_be_wanted() {
        logs::decided(name.as_str(), target, decision, error);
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

pub(crate) fn abandoned(name: Name, target: Option<&Target>, last: &Decision) {
    #[cfg(feature = "std")]
    let reason = if std::thread::panicking() { "panicked" } else { "cancelled" };
    #[cfg(feature = "tracing")]
    logs::abandoned(name.as_str(), target, last, reason);
    #[cfg(feature = "metrics")]
    meters::gave_up(name.as_str(), reason);
}
