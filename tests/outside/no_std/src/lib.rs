//! Firmware in miniature. It has its own panic handler and no allocator, so it would not link if
//! anything brought in `std` or `alloc`.
#![no_std]

use core::pin::pin;
use core::task::{Context, Poll, Waker};
use core::time::Duration;

use retry_runtime::{Classify, TransientError, retry};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}

#[derive(Classify)]
enum BusError {
    #[classify(transient)]
    Busy,
    #[classify(permanent)]
    NoDevice,
}

#[derive(Default)]
struct Bus {
    reads: u32,
    waited: Duration,
}

impl Bus {
    fn read(&mut self) -> Result<u32, BusError> {
        self.reads += 1;
        Err(if self.reads < 4 { BusError::Busy } else { BusError::NoDevice })
    }

    #[retry(max_attempts = 9, backoff = "exponential", base_delay = "1ms", on = TransientError, sleep = |wait| self.waited += wait)]
    fn read_blocking(&mut self) -> Result<u32, BusError> {
        self.read()
    }

    #[retry(max_attempts = 9, on = BusError::Busy, sleep = async |wait| self.waited += wait)]
    async fn read_async(&mut self) -> Result<u32, BusError> {
        self.read()
    }

    #[cfg(feature = "needs-std")]
    #[retry(max_attempts = 9, max_elapsed = "1s", sleep = drop)]
    fn read_for_a_second(&mut self) -> Result<u32, BusError> {
        self.read()
    }
}

fn jittered_wait(seed: u64) -> Duration {
    retry_runtime::seed_jitter(seed);
    let mut bus = Bus::default();
    let result = pin!(bus.read_async()).poll(&mut Context::from_waker(Waker::noop()));
    assert!(matches!(result, Poll::Ready(Err(BusError::NoDevice))));
    bus.waited
}

/// # Panics
/// If the library misbehaves.
#[unsafe(no_mangle)]
pub extern "C" fn run() {
    let mut bus = Bus::default();
    assert!(bus.read_blocking().is_err());
    assert_eq!((bus.reads, bus.waited), (4, Duration::from_millis(1 + 2 + 4)));
    assert!(jittered_wait(1) == jittered_wait(1) && jittered_wait(1) != jittered_wait(2));
}
