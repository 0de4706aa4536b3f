//! Says in the log what a reload has changed, since a file that is empty in mid-save reads as the
//! defaults.

use std::vec::Vec;

use super::SharedSettings;
use crate::guards::{Budget, Bulkhead, CircuitBreaker, Pacer};

pub(super) fn log(old: &SharedSettings, new: &SharedSettings) {
    let (mut changed, mut removed) = (Vec::new(), Vec::new());
    macro_rules! compare {
        ($key:ident, $old:expr, $new:expr, $is_same:expr) => {
            match (&$old, &$new) {
                (None, None) => {}
                (Some(old), Some(new)) if $is_same(old, new) => {}
                (_, Some(_)) => changed.push(stringify!($key)),
                (Some(_), None) => removed.push(stringify!($key)),
            }
        };
    }
    let (before, after) = (old.policy, new.policy);
    compare!(max_attempts, before.max_attempts, after.max_attempts, PartialEq::eq);
    compare!(backoff, Some(before.backoff), Some(after.backoff), PartialEq::eq);
    compare!(base_delay, Some(before.base_delay), Some(after.base_delay), PartialEq::eq);
    compare!(max_delay, before.max_delay, after.max_delay, PartialEq::eq);
    compare!(factor, Some(before.factor), Some(after.factor), PartialEq::eq);
    compare!(max_elapsed, before.max_elapsed, after.max_elapsed, PartialEq::eq);
    compare!(
        max_retry_after,
        Some(before.max_retry_after),
        Some(after.max_retry_after),
        PartialEq::eq
    );
    compare!(attempt_timeout, old.attempt_timeout, new.attempt_timeout, PartialEq::eq);
    compare!(total_timeout, old.total_timeout, new.total_timeout, PartialEq::eq);
    compare!(breaker, old.breaker, new.breaker, CircuitBreaker::has_settings_of);
    compare!(budget, old.budget, new.budget, Budget::has_settings_of);
    compare!(bulkhead, old.bulkhead, new.bulkhead, Bulkhead::has_settings_of);
    compare!(pacer, old.pacer, new.pacer, Pacer::has_settings_of);

    let [changed, removed] = [changed, removed].map(|it| (!it.is_empty()).then(|| it.join(", ")));
    if changed.is_some() || removed.is_some() {
        tracing::info!(target: "retry", name = new.name, changed, removed, "settings reloaded");
    }
}
