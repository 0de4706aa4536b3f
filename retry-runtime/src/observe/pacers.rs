//! A pacer's events and gauges.
#![cfg_attr(
    not(all(feature = "tracing", feature = "metrics")),
    allow(unused_variables, reason = "each is for the logs or the gauges")
)]

use core::time::Duration;

use crate::name::Name;

/// Only the cut that starts the pacing is notable. The later ones are how the limit is tracked.
#[cold]
pub(crate) fn slowed(
    name: Name,
    is_notable: bool,
    hint: Option<Duration>,
    rate: Option<f64>,
    waiting: usize,
) {
    #[cfg(feature = "tracing")]
    {
        let (name, hint) = (name.as_str(), hint.map(tracing::field::debug));
        if is_notable {
            tracing::warn!(target: "retry", name, hint, rate, waiting, "pacing");
        } else {
            tracing::debug!(target: "retry", name, hint, rate, waiting, "pacing");
        }
    }
}

#[cold]
pub(crate) fn let_go(name: Name, is_notable: bool) {
    #[cfg(feature = "tracing")]
    if is_notable {
        tracing::info!(target: "retry", name = name.as_str(), "no longer pacing");
    } else {
        tracing::debug!(target: "retry", name = name.as_str(), "no longer pacing");
    }
}

pub(crate) fn rate_is(name: Name, rate: Option<f64>) {
    #[cfg(feature = "metrics")]
    metrics::gauge!("retry_pacer_rate", "name" => name.as_str()).set(rate.unwrap_or(0.0));
}

/// By the change, so that pacers which share a name add up.
pub(crate) fn waiting_changed(name: Name, change: i8) {
    #[cfg(feature = "metrics")]
    metrics::gauge!("retry_pacer_waiting", "name" => name.as_str()).increment(change);
}
