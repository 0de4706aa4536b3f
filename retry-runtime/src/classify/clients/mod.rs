//! Verdicts on the errors of client libraries.

#[cfg(feature = "reqwest")]
mod reqwest;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
mod sqlx;
#[cfg(feature = "tonic")]
mod tonic;
#[cfg(any(feature = "reqwest", feature = "tonic"))]
mod transport;
