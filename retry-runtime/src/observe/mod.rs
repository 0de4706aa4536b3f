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
#[cfg(any(feature = "metrics", feature = "tracing"))]
mod per_site;
#[cfg(feature = "tracing")]
mod volume;

use core::fmt::Display;

use crate::decision::Decision;
use crate::site::Site;

#[inline]
pub(crate) fn called(site: &Site) {
    #[cfg(feature = "metrics")]
    meters::called(site);
    let _ = site;
}

/// `error` is present only under `log_error`.
#[inline]
pub(crate) fn decided(site: &Site, decision: &Decision, error: Option<&dyn Display>) {
    #[cfg(feature = "tracing")]
    if logs::may_be_wanted() {
        logs::decided(site, decision, error);
    }
    #[cfg(feature = "metrics")]
    match decision.next {
        Ok(wait) => meters::retrying(site, decision.cause, wait),
        Err(reason) => meters::gave_up(site, reason.label()),
    }
}

#[cfg(feature = "std")]
pub(crate) fn hedged(site: &Site) {
    #[cfg(feature = "tracing")]
    logs::hedged(site);
    #[cfg(feature = "metrics")]
    meters::hedged(site);
}

pub(crate) fn abandoned(site: &Site, attempts: u32) {
    #[cfg(feature = "std")]
    let reason = if std::thread::panicking() { "panicked" } else { "cancelled" };
    #[cfg(feature = "tracing")]
    logs::abandoned(site, attempts, reason);
    #[cfg(feature = "metrics")]
    meters::gave_up(site, reason);
}
