//! The clock, the waits between attempts, and timeouts.

#[cfg(feature = "std")]
mod clock;
#[cfg(feature = "std")]
mod timeout;
mod wait;

pub use wait::{own_async_sleep_runs, own_sleep_runs};
#[cfg(feature = "std")]
pub use {
    clock::Moment,
    timeout::within,
    wait::{block, sleep},
};
