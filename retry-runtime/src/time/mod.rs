//! The clock, the waits between attempts, and timeouts.

#[cfg(feature = "std")]
mod clock;
#[cfg(feature = "std")]
mod timeout;
mod wait;

#[cfg(feature = "std")]
pub use {
    clock::Moment,
    timeout::within,
    wait::{block, sleep},
};
pub use wait::{own_async_sleep_runs, own_sleep_runs};
