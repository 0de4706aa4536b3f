//! Real client libraries against real peers on loopback. The tests assert what the peer saw.
#![cfg(feature = "virtual-time")]

#[cfg(feature = "http-clients")]
mod answers;
#[cfg(feature = "grpc")]
mod grpc;
#[cfg(feature = "http")]
mod http;
#[cfg(all(feature = "grpc", feature = "http-clients"))]
mod http2;
#[cfg(feature = "http-clients")]
mod http_clients;
#[cfg(feature = "http-clients")]
mod http_matrix;
#[cfg(feature = "http-clients")]
mod proof;
#[cfg(feature = "http")]
mod quotas;
#[cfg(feature = "http-clients")]
mod redirects;
#[cfg(feature = "redis")]
mod redis;
#[cfg(feature = "redis-cluster")]
mod redis_cluster;
#[cfg(feature = "http")]
mod retry_after;
mod sockets;
#[cfg(feature = "sql-servers")]
mod sql_clients;
#[cfg(feature = "sql-servers")]
mod sql_servers;
#[cfg(feature = "sql-servers")]
mod sql_transports;
#[cfg(feature = "http-clients")]
mod tls;
mod tries;

#[cfg(feature = "http-clients")]
mod write_clients;

#[cfg(feature = "sqlite")]
#[path = "."]
mod on_sqlx {
    use ::sqlx;

    mod sqlite;
}

#[cfg(feature = "sqlite-0-8")]
#[path = "."]
#[allow(clippy::duplicate_mod, reason = "the same tests, of another version")]
mod on_sqlx_0_8 {
    use sqlx_0_8 as sqlx;

    mod sqlite;
}
