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
