//! The real clocks. On `wasm32-unknown-unknown` std's panic, and the JavaScript host's stand in.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time as source;
use std::time::Duration;

pub(crate) use source::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time as source;

/// tokio's clock follows `time::pause`, and is std's outside a runtime.
#[inline]
pub(super) fn now() -> Instant {
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    {
        // A clock that can pause panics in a destructor that runs after tokio's thread-local's.
        let is_gone = TOKIO_CAN_PAUSE
            && tokio::runtime::Handle::try_current().is_err_and(|why| !why.is_missing_context());
        if !is_gone {
            return tokio::time::Instant::now().into_std();
        }
    }
    Instant::now()
}

/// Whether tokio is built with its `test-util`, without which its clock is always the system's. The
/// glob hides the local `pause` only if tokio has one.
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
const TOKIO_CAN_PAUSE: bool = {
    #[allow(dead_code)]
    fn pause() -> bool {
        false
    }
    const fn gives_nothing<Output>(_: fn() -> Output) -> bool {
        size_of::<Output>() == 0
    }
    {
        #[allow(clippy::wildcard_imports, unused_imports)]
        use tokio::time::*;
        gives_nothing(pause)
    }
};
#[cfg(not(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown")))))]
const TOKIO_CAN_PAUSE: bool = false;

/// tokio does not say, so this looks whether its clock stands still while the system's ticks.
pub(crate) fn tokio_is_paused() -> bool {
    if !TOKIO_CAN_PAUSE {
        return false;
    }
    let before = now();
    if now() != before {
        return false;
    }
    let tick = Instant::now();
    while Instant::now() == tick {}
    now() == before
}

#[cfg_attr(not(feature = "http"), allow(dead_code, reason = "for the dates in hints"))]
pub(crate) fn since_unix_epoch() -> Duration {
    source::UNIX_EPOCH.elapsed().unwrap_or_default()
}
