//! What time it is: by a test's virtual clock, by tokio's, or by the system's.

mod moment;
#[cfg(feature = "test-util")]
pub(crate) mod simulation;
#[cfg(feature = "std")]
mod system;
#[cfg(feature = "test-util")]
pub(crate) mod timeline;

pub use moment::Moment;
#[cfg(feature = "std")]
pub(crate) use system::*;

/// Whether the clock moves only when a test moves it.
pub(crate) fn is_frozen() -> bool {
    #[cfg(feature = "test-util")]
    if simulation::Simulation::current().is_some() {
        return true;
    }
    #[cfg(feature = "std")]
    return tokio_is_paused();
    #[cfg(not(feature = "std"))]
    false
}
