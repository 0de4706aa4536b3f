//! Seeded draws of filters, time limits, guards, `until` and hooks, with cancellations and panics,
//! checked against what must hold whatever was drawn.

mod awaiting;
#[cfg(feature = "virtual-time")]
mod blocking;
mod functions;
mod scenario;
mod service;
mod setup;

const SEEDS: u64 = 1500;

/// Runs each scenario twice, since the first run may fill a cache that lasts.
fn for_each_seed(run: impl Fn(u64)) {
    for seed in 0..SEEDS {
        run(seed);
        let heap = allocation_counter::measure(|| run(seed));
        assert_eq!(heap.bytes_current, 0, "seed {seed} leaks");
    }
}
