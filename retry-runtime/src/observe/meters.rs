//! The `metrics` series of a call.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use metrics::{Key, Label, Level, Metadata, counter, histogram};

/// `counter!` allocates and hashes for a label that is not a literal, and this series is counted on
/// every successful call. So each function keeps its key, of static parts, which a recorder can
/// clone for free.
pub(super) fn called(name: &'static str) {
    static KEYS: RwLock<BTreeMap<&str, &Key>> = RwLock::new(BTreeMap::new());
    static METADATA: Metadata<'_> =
        Metadata::new(module_path!(), Level::INFO, Some(module_path!()));

    let known = KEYS.read().unwrap_or_else(PoisonError::into_inner).get(name).copied();
    let key = known.unwrap_or_else(|| {
        *KEYS.write().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(|| {
            let labels = std::vec![Label::from_static_parts("name", name)];
            Box::leak(Box::new(Key::from_static_parts("retry_calls_total", labels.leak())))
        })
    });
    metrics::with_recorder(|recorder| recorder.register_counter(key, &METADATA)).increment(1);
}

pub(super) fn retrying(name: &'static str, reason: &'static str, wait: Duration) {
    counter!("retry_retries_total", "name" => name, "reason" => reason).increment(1);
    histogram!("retry_wait_seconds", "name" => name).record(wait);
}

pub(super) fn gave_up(name: &'static str, reason: &'static str) {
    counter!("retry_give_ups_total", "name" => name, "reason" => reason).increment(1);
}

pub(super) fn hedged(name: &'static str) {
    counter!("retry_hedges_total", "name" => name).increment(1);
}
