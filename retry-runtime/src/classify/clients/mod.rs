//! Verdicts on the errors of client libraries: one file a client, and the tables that they share.

#[cfg(any(feature = "hyper", feature = "tonic", feature = "tower"))]
mod hyper;
#[cfg(all(feature = "hyper", not(target_family = "wasm")))]
mod hyper_util;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "redis")]
mod redis;
#[cfg(any(feature = "reqwest", feature = "reqwest-0-12"))]
mod reqwest;
#[cfg(feature = "reqwest-middleware")]
mod reqwest_middleware;
#[cfg(feature = "_sql")]
mod sql;
#[cfg(any(
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite",
    feature = "sqlx-0-8-mysql",
    feature = "sqlx-0-8-postgres",
    feature = "sqlx-0-8-sqlite"
))]
mod sqlx;
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
mod tokio;
#[cfg(feature = "tokio-postgres")]
mod tokio_postgres;
#[cfg(feature = "tonic")]
mod tonic;
#[cfg(feature = "tower")]
pub(super) mod tower;
#[cfg(any(
    feature = "_sql",
    feature = "hyper",
    feature = "redis",
    feature = "tonic",
    feature = "tower",
    feature = "ureq"
))]
pub(super) mod transport;
#[cfg(feature = "ureq")]
mod ureq;

use super::Registration;

/// The types to look for among an error's causes. Those that a client's error holds are here too,
/// since they are all that `#[error(transparent)]` leaves of it.
pub(super) const ERROR_TYPES: &[Registration] = &[
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    Registration::of::<::tokio::time::error::Elapsed>(),
    #[cfg(feature = "json")]
    Registration::of::<::serde_json::Error>(),
    #[cfg(any(feature = "hyper", feature = "tonic", feature = "tower"))]
    Registration::of::<::hyper::Error>(),
    #[cfg(all(feature = "hyper", not(target_family = "wasm")))]
    Registration::of::<::hyper_util::client::legacy::Error>(),
    #[cfg(feature = "reqwest")]
    Registration::of::<::reqwest::Error>(),
    #[cfg(feature = "reqwest-0-12")]
    Registration::of::<::reqwest_0_12::Error>(),
    #[cfg(feature = "reqwest-middleware")]
    Registration::of::<::reqwest_middleware::Error>(),
    #[cfg(feature = "ureq")]
    Registration::of::<::ureq::Error>(),
    #[cfg(feature = "tonic")]
    Registration::of::<::tonic::Status>(),
    #[cfg(feature = "tonic")]
    Registration::of::<::tonic::ConnectError>(),
    #[cfg(feature = "tonic")]
    Registration::of::<::tonic::TimeoutExpired>(),
    #[cfg(feature = "redis")]
    Registration::of::<::redis::RedisError>(),
    #[cfg(feature = "redis")]
    Registration::of::<::redis::ServerError>(),
    #[cfg(feature = "tokio-postgres")]
    Registration::of::<::tokio_postgres::Error>(),
    #[cfg(feature = "tokio-postgres")]
    Registration::of::<::tokio_postgres::error::DbError>(),
    #[cfg(feature = "_sqlx")]
    Registration::of::<::sqlx::Error>(),
    #[cfg(feature = "_sqlx")]
    Registration::of::<std::boxed::Box<dyn ::sqlx::error::DatabaseError>>(),
    #[cfg(feature = "_sqlx-0-8")]
    Registration::of::<::sqlx_0_8::Error>(),
    #[cfg(feature = "_sqlx-0-8")]
    Registration::of::<std::boxed::Box<dyn ::sqlx_0_8::error::DatabaseError>>(),
];
