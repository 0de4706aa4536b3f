//! Real client libraries against real peers on loopback. The tests assert what the peer saw.

#[cfg(feature = "grpc")]
mod grpc;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod retry_after;
#[cfg(feature = "sql-servers")]
mod sql_servers;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "tls")]
mod tls;
#[cfg(any(feature = "grpc", feature = "http", feature = "sql-servers", feature = "sqlite"))]
mod tries;
