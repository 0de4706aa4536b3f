//! sqlx 0.9 and 0.8.

use std::error::Error;

use super::{sql, transport};
use crate::classify::{Classify, Registered, Verdict};

/// Takes one version's crates, and the features that turn on its drivers.
macro_rules! classify {
    ($sqlx:ident, $sqlx_sqlite:ident, $postgres:literal, $mysql:literal, $sqlite:literal) => {
        impl Registered for $sqlx::Error {}

        impl Classify for $sqlx::Error {
            fn classify(&self) -> Verdict {
                match self {
                    Self::Database(error) => error.classify(),
                    // A pool keeps a refusal to connect to itself, and times out instead.
                    Self::Io(error) => transport::of_open_socket(error),
                    Self::Tls(_) => transport::of_failed_handshake(self.source()),
                    // 0.8 reads a closed connection as a zero, and 0x45 begins the error of a
                    // PostgreSQL that cannot start another process.
                    Self::Protocol(text)
                        if text.contains("SSLRequest: 0x00")
                            || text.contains("SSLRequest: 0x45") =>
                    {
                        transport::CONNECTION_LOST
                    }
                    Self::PoolTimedOut => sql::POOL_TIMEOUT,
                    Self::PoolClosed | Self::WorkerCrashed => {
                        Verdict::permanent().because("pool closed")
                    }
                    Self::Configuration(_) => sql::BAD_CONFIGURATION,
                    Self::RowNotFound => sql::ROW_NOT_FOUND,
                    Self::InvalidArgument(_) | Self::Encode(_) => sql::BAD_STATEMENT,
                    Self::TypeNotFound { .. }
                    | Self::ColumnIndexOutOfBounds { .. }
                    | Self::ColumnNotFound(_)
                    | Self::ColumnDecode { .. }
                    | Self::Decode(_) => sql::UNDECODABLE_ROW,
                    _ => Verdict::unknown(),
                }
            }
        }

        impl Registered for dyn $sqlx::error::DatabaseError {}

        impl Classify for dyn $sqlx::error::DatabaseError {
            fn classify(&self) -> Verdict {
                #[cfg(feature = $postgres)]
                if let Some(error) = self.try_downcast_ref::<$sqlx::postgres::PgDatabaseError>() {
                    return sql::of_postgres(error.code(), error.message());
                }
                #[cfg(feature = $mysql)]
                if let Some(error) = self.try_downcast_ref::<$sqlx::mysql::MySqlDatabaseError>() {
                    return sql::of_mysql(error.number(), error.code(), error.message());
                }
                #[cfg(feature = $sqlite)]
                if self.try_downcast_ref::<$sqlx_sqlite::SqliteError>().is_some() {
                    let code = self.code().and_then(|code| code.parse().ok());
                    return code.map_or(Verdict::unknown(), sql::of_sqlite);
                }
                Verdict::unknown()
            }
        }
    };
}

#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
classify!(sqlx, sqlx_sqlite, "sqlx-postgres", "sqlx-mysql", "sqlx-sqlite");
#[cfg(any(feature = "sqlx-0-8-mysql", feature = "sqlx-0-8-postgres", feature = "sqlx-0-8-sqlite"))]
classify!(sqlx_0_8, sqlx_sqlite_0_8, "sqlx-0-8-postgres", "sqlx-0-8-mysql", "sqlx-0-8-sqlite");
