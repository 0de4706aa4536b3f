//! What a retried function keeps from one call to the next.

use std::sync::{Arc, OnceLock};

#[cfg(feature = "test-util")]
use crate::clock::simulation::Simulation;
use crate::engine::Settings;
use crate::guards::per_key::Keyed;
use crate::shared_settings::{Retry, Snapshot};

/// Settings that name only literals and statics. Made once, they take no room in a call.
pub struct ConstantSettings(OnceLock<Settings<'static>>);

impl ConstantSettings {
    #[expect(clippy::declare_interior_mutable_const, reason = "it is the first value of a static")]
    pub const NEW: Self = Self(OnceLock::new());

    pub fn get(&'static self, make: fn() -> Settings<'static>) -> &'static Settings<'static> {
        // They may hold a function's own guard, of which each virtual clock has its own.
        #[cfg(feature = "test-util")]
        if let Some(simulation) = Simulation::current() {
            return simulation.own(self, make);
        }
        self.0.get_or_init(make)
    }
}

/// The guard behind a bare option. No test can name it to reset it, so each virtual clock has its own.
#[inline]
pub fn own_guard<Guard: Keyed>(guard: &'static Guard) -> Option<&'static Guard> {
    #[cfg(feature = "test-util")]
    if let Some(simulation) = Simulation::current() {
        return Some(simulation.own(guard, || guard.unused_twin()));
    }
    Some(guard)
}

/// The settings that the value of `with` has now. `None` stands for the defaults.
#[inline]
pub fn snapshot(retry: Option<&Retry>) -> Arc<Snapshot> {
    static DEFAULTS: Retry = Retry::new(crate::backoff::Policy::new());
    retry.unwrap_or(&DEFAULTS).snapshot()
}
