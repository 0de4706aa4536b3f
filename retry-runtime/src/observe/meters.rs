//! The `metrics` series of a call.

use std::time::Duration;

use metrics::{Key, Label, Level, Metadata, counter, histogram};

use super::per_site::PerSite;
use crate::site::Site;

/// `counter!` allocates and hashes for a label that is not a literal, and this series is counted on
/// every successful call. So each function keeps its key, of static parts, which a recorder can
/// clone for free.
pub(super) fn called(site: &Site) {
    static KEYS: PerSite<Key> = PerSite::new();
    static METADATA: Metadata<'_> =
        Metadata::new(module_path!(), Level::INFO, Some(module_path!()));

    let key = KEYS.get(site, || {
        let labels = std::vec![Label::from_static_parts("name", site.name.as_str())];
        Key::from_static_parts("retry_calls_total", labels.leak())
    });
    metrics::with_recorder(|recorder| recorder.register_counter(key, &METADATA)).increment(1);
}

pub(super) fn retrying(site: &Site, reason: &'static str, wait: Duration) {
    let name = site.name.as_str();
    counter!("retry_retries_total", "name" => name, "reason" => reason).increment(1);
    histogram!("retry_wait_seconds", "name" => name).record(wait);
}

pub(super) fn gave_up(site: &Site, reason: &'static str) {
    counter!("retry_give_ups_total", "name" => site.name.as_str(), "reason" => reason).increment(1);
}

pub(super) fn hedged(site: &Site) {
    counter!("retry_hedges_total", "name" => site.name.as_str()).increment(1);
}
