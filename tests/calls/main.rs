//! How many attempts a call makes, how long it waits, and what runs in between.
#![cfg(feature = "virtual-time")]

mod as_written;
mod default_attempts;
mod failing_hooks;
mod frozen_clock;
mod hints;
mod hooks;
mod limits;
mod optional_values;
mod progress;
mod schedules;
mod settings;
mod stop_reasons;

use std::io;
use std::time::Duration;

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Backoff, Policy, retry};
use retry_tests::in_both_forms;
use retry_tests::script::{Flaky, millis, secs};
