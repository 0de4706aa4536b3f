//! Sending a write so that its error shows whether it was applied.
//!
//! A client that follows redirects reports only how its last request ended. If that was the `GET`
//! after an applied `POST`, its 429 or refusal says nothing of the `POST`. A 307 is no exception:
//! some frameworks answer a handled `POST` with one.

#[cfg(feature = "_reqwest")]
pub(super) mod redirects;
#[cfg(any(feature = "reqwest", feature = "reqwest-0-12"))]
mod reqwest;
#[cfg(feature = "ureq")]
mod ureq;

#[cfg(any(feature = "reqwest", feature = "reqwest-0-12"))]
pub use self::reqwest::WriteClient;
#[cfg(feature = "ureq")]
pub use self::ureq::UreqRequestExt;
