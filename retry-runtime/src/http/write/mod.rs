//! Sending a write so that its error shows whether it was applied.
//!
//! A client that follows redirects reports only how its last request ended. If that was the `GET`
//! after an applied `POST`, its 429 or refusal says nothing of the `POST`.
//!
//! | Request | Proof that no such redirect came |
//! |---|---|
//! | A `POST` | `witness` or `drop_order`, which let a 307 or 308 pass |
//! | Any other method | `yields` too, since a 301 or 302 leaves its body in place. A blocking client has none |
//! | Through middleware | `yields`, since one may keep a clone, and `witness`, since one may send from another task |

#[cfg(feature = "_reqwest")]
mod drop_order;
#[cfg(any(feature = "reqwest", feature = "reqwest-0-12"))]
mod reqwest;
#[cfg(feature = "ureq")]
mod ureq;
#[cfg(feature = "_reqwest")]
pub(super) mod witness;
#[cfg(feature = "_reqwest")]
pub(super) mod yields;

#[cfg(any(feature = "reqwest", feature = "reqwest-0-12"))]
pub use self::reqwest::RequestExt;
#[cfg(feature = "ureq")]
pub use self::ureq::UreqRequestExt;
