//! The real clocks. On `wasm32-unknown-unknown` std's panic, and the JavaScript host's stand in.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time as source;
use std::time::Duration;

pub(crate) use source::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time as source;

/// tokio's clock follows `time::pause`, and is std's outside a runtime.
pub(super) fn now() -> Instant {
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    return tokio::time::Instant::now().into_std();
    #[cfg(not(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown")))))]
    Instant::now()
}

/// tokio does not say, so this looks whether its clock stands still while the system's ticks.
pub(crate) fn tokio_is_paused() -> bool {
    if cfg!(any(not(feature = "tokio"), all(target_family = "wasm", target_os = "unknown"))) {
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
