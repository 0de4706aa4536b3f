//! The `metrics` series.

use std::sync::OnceLock;
use std::time::Duration;

use metrics::{Key, Label, Level, Metadata, counter, histogram};

pub(super) fn called(name: &'static str) {
    static METADATA: Metadata<'_> =
        Metadata::new(module_path!(), Level::INFO, Some(module_path!()));
    const SERIES: &str = "retry_calls_total";

    match static_label(name) {
        Some(label) => {
            let key = Key::from_static_parts(SERIES, label);
            metrics::with_recorder(|recorder| recorder.register_counter(&key, &METADATA))
                .increment(1);
        }
        None => counter!(SERIES, "name" => name).increment(1),
    }
}

/// `counter!` allocates for a label that is not a literal, and this one is counted on every
/// successful call. So the labels live in a table, found by the name's address.
fn static_label(name: &'static str) -> Option<&'static [Label; 1]> {
    const SLOTS: usize = 1021;
    const PROBES: usize = 16;
    static LABELS: [OnceLock<[Label; 1]>; SLOTS] = [const { OnceLock::new() }; SLOTS];

    let first = name.as_ptr().addr() % SLOTS;
    (first..first + PROBES)
        .map(|slot| LABELS[slot % SLOTS].get_or_init(|| [Label::from_static_parts("name", name)]))
        .find(|[label]| label.value() == name)
}

pub(super) fn retrying(name: &'static str, reason: &'static str, wait: Duration) {
    counter!("retry_retries_total", "name" => name, "reason" => reason).increment(1);
    histogram!("retry_wait_seconds", "name" => name).record(wait);
}

pub(super) fn gave_up(name: &'static str, reason: &'static str) {
    counter!("retry_give_ups_total", "name" => name, "reason" => reason).increment(1);
}
