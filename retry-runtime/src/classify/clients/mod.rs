//! Verdicts on the errors of client libraries.

#[cfg(feature = "reqwest")]
mod reqwest;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
mod sqlx;
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
mod tokio;
#[cfg(feature = "tonic")]
mod tonic;
#[cfg(any(feature = "reqwest", feature = "tonic"))]
mod transport;

use super::Registration;

/// The types to look for among an error's causes.
pub(super) const ERROR_TYPES: &[Registration] = &[
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    Registration::of::<::tokio::time::error::Elapsed>(),
    #[cfg(feature = "reqwest")]
    Registration::of::<::reqwest::Error>(),
    #[cfg(feature = "tonic")]
    Registration::of::<::tonic::Status>(),
    #[cfg(feature = "tonic")]
    Registration::of::<::tonic::ConnectError>(),
    #[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
    Registration::of::<::sqlx::Error>(),
    // All that `#[error(transparent)]` leaves of a `sqlx::Error::Database`.
    #[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
    Registration::of::<std::boxed::Box<dyn ::sqlx::error::DatabaseError>>(),
];
