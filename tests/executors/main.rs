//! Waits and timeouts under each executor and timer.
#![cfg_attr(not(feature = "virtual-time"), allow(unused_imports))]

mod loaded_runtime;
#[cfg(feature = "virtual-time")]
mod own_sleep;
mod paused_clock;
mod real_timers;
mod teardown;
#[cfg(feature = "virtual-time")]
mod virtual_time;

use std::future::pending;
use std::io;
use std::time::Duration;

use futures::executor::block_on;
use retry_runtime::retry;
#[cfg(feature = "virtual-time")]
use retry_runtime::test_util::VirtualTime;
use retry_tests::script::{Flaky, millis, secs};
