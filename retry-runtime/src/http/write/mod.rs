//! Sending a write so that its error shows whether it was applied.
//!
//! A client that follows redirects reports only how its last request ended. If that was the `GET`
//! after an applied `POST`, its 429 or refusal says nothing of the `POST`.

#[cfg(feature = "_reqwest")]
mod drop_order;
#[cfg(feature = "_reqwest")]
mod reqwest;
#[cfg(feature = "ureq")]
mod ureq;
#[cfg(feature = "_reqwest")]
pub(super) mod witness;

#[cfg(feature = "_reqwest")]
pub use self::reqwest::RequestExt;
#[cfg(feature = "ureq")]
pub use self::ureq::UreqRequestExt;
