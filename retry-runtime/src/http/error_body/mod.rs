//! Reading the start of a failed response's body. The status has decided already, so a body that
//! breaks, stalls or never ends gives what came of it.

#[cfg(any(feature = "_middleware", feature = "_reqwest"))]
pub(super) mod awaiting;
#[cfg(all(any(feature = "_reqwest", feature = "ureq"), not(target_family = "wasm")))]
pub(super) mod blocking;

/// Enough for any API's explanation, and little beside the wait before a retry.
pub(super) const MAX_BYTES: usize = 64 * 1024;
const MAX_TIME: std::time::Duration = std::time::Duration::from_secs(1);
