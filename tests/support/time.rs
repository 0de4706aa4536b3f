//! Running a call whose waits the test does not look at.
//!
//! They are virtual, except under `--no-default-features`. That leaves the runtime's `test-util` off,
//! to test the code that users ship, so its waits are real, and tests that read the clock are left out.

#[cfg(feature = "virtual-time")]
use retry_runtime::test_util::VirtualTime;

pub fn run<R>(code: impl FnOnce() -> R) -> R {
    #[cfg(feature = "virtual-time")]
    return VirtualTime::new().run(code);
    #[cfg(not(feature = "virtual-time"))]
    {
        retry_runtime::seed_jitter(0);
        code()
    }
}

pub fn run_async<F: Future>(future: F) -> F::Output {
    run(|| futures::executor::block_on(future))
}
