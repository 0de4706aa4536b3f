//! sqlx. "Not applied" speaks of the whole transaction, so retry from `begin`.

use std::io::{self, ErrorKind};

use sqlx::Error;
use sqlx::error::DatabaseError;

use crate::{Classify, Registered, Verdict};

const fn not_applied(reason: &'static str) -> Verdict {
    Verdict::not_applied().because(reason)
}

const LOST_CONNECTION: Verdict = Verdict::transient().because("connection lost");
const CONSTRAINT: Verdict = Verdict::permanent().because("constraint violation");
const BAD_STATEMENT: Verdict = Verdict::permanent().because("bad statement");

impl Registered for Error {}

impl Classify for Error {
    fn classify(&self) -> Verdict {
        match self {
            Self::Database(error) => error.classify(),
            Self::Io(error) => of_io(error),
            Self::PoolTimedOut => not_applied("pool timeout"),
            Self::PoolClosed | Self::WorkerCrashed => Verdict::permanent().because("pool closed"),
            Self::Configuration(_) | Self::Tls(_) => {
                Verdict::permanent().because("bad configuration")
            }
            Self::RowNotFound => Verdict::permanent().because("row not found"),
            Self::InvalidArgument(_) | Self::Encode(_) => BAD_STATEMENT,
            Self::TypeNotFound { .. }
            | Self::ColumnIndexOutOfBounds { .. }
            | Self::ColumnNotFound(_)
            | Self::ColumnDecode { .. }
            | Self::Decode(_) => Verdict::permanent().because("undecodable row"),
            _ => Verdict::unknown(),
        }
    }
}

/// Only a refusal is sure to come before the statement was sent: an established connection can
/// find its host unreachable too.
fn of_io(error: &io::Error) -> Verdict {
    match error.kind() {
        ErrorKind::ConnectionRefused => error.classify(),
        ErrorKind::UnexpectedEof => LOST_CONNECTION,
        _ if error.classify().is_transient() => LOST_CONNECTION,
        _ => Verdict::unknown(),
    }
}

impl Registered for dyn DatabaseError {}

impl Classify for dyn DatabaseError {
    fn classify(&self) -> Verdict {
        #[cfg(feature = "sqlx-postgres")]
        if let Some(error) = self.try_downcast_ref::<sqlx::postgres::PgDatabaseError>() {
            return of_postgres(error.code());
        }
        #[cfg(feature = "sqlx-mysql")]
        if let Some(error) = self.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>() {
            return of_mysql(error.number(), error.code());
        }
        #[cfg(feature = "sqlx-sqlite")]
        if self.try_downcast_ref::<sqlx_sqlite::SqliteError>().is_some() {
            return of_sqlite(self.code().and_then(|code| code.parse().ok()).unwrap_or(0));
        }
        Verdict::unknown()
    }
}

/// Classes 08, 40 and 57 each mix transient codes with permanent ones, so none is matched whole.
#[cfg(feature = "sqlx-postgres")]
fn of_postgres(sqlstate: &str) -> Verdict {
    match sqlstate {
        "40001" => not_applied("serialization failure"),
        "40P01" => not_applied("deadlock"),
        "55P03" => not_applied("lock timeout"),
        "53300" => not_applied("too many connections"),
        "57P03" | "08001" | "08004" => not_applied("connect failed"),
        "08000" | "08003" | "08006" | "08007" | "40003" | "57P01" | "57P02" | "57P05" | "25P03" => {
            LOST_CONNECTION
        }
        "40002" => CONSTRAINT,
        "57014" => Verdict::permanent().because("query cancelled"),
        "08P01" | "57P04" => BAD_STATEMENT,
        _ => of_sqlstate_class(sqlstate),
    }
}

/// By number, since the SQLSTATE of a lock timeout is the catch-all `HY000`, and that of a user's
/// connection limit is the one for syntax errors.
#[cfg(feature = "sqlx-mysql")]
fn of_mysql(number: u16, sqlstate: Option<&str>) -> Verdict {
    match number {
        1020 => not_applied("serialization failure"),
        1213 => not_applied("deadlock"),
        1205 | 3572 => not_applied("lock timeout"),
        1040 | 1203 | 1226 => not_applied("too many connections"),
        1053 | 1152 | 1158..=1161 | 1927 | 2006 | 2013 | 4031 => LOST_CONNECTION,
        _ => of_sqlstate_class(sqlstate.unwrap_or_default()),
    }
}

#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres"))]
fn of_sqlstate_class(sqlstate: &str) -> Verdict {
    match sqlstate.get(..2) {
        Some("23") => CONSTRAINT,
        Some("0A" | "21" | "22" | "3D" | "3F" | "42") => BAD_STATEMENT,
        Some("28") => Verdict::permanent().because("access denied"),
        _ => Verdict::unknown(),
    }
}

/// The low byte of an extended code is its primary code.
#[cfg(feature = "sqlx-sqlite")]
fn of_sqlite(extended_code: i32) -> Verdict {
    const ERROR: i32 = 1;
    const BUSY: i32 = 5;
    const TOO_BIG: i32 = 18;
    const CONSTRAINT_FAILED: i32 = 19;
    const MISMATCH: i32 = 20;
    // Plain `LOCKED` can come from the connection's own cursor, which no wait cures.
    const LOCKED_SHARED_CACHE: i32 = 262;

    match (extended_code & 0xFF, extended_code) {
        (BUSY, _) | (_, LOCKED_SHARED_CACHE) => not_applied("database busy"),
        (CONSTRAINT_FAILED, _) => CONSTRAINT,
        (ERROR | TOO_BIG | MISMATCH, _) => BAD_STATEMENT,
        _ => Verdict::unknown(),
    }
}
