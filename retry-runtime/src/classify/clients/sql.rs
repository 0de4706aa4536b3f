//! The verdicts on what SQL servers answer, which every SQL client shares. "Not applied" speaks of
//! the whole transaction, so retry from `begin`.
#![allow(dead_code, reason = "each client asks only some of these")]

use super::transport::{CONNECT_FAILED, CONNECTION_LOST, TIMED_OUT};
use crate::classify::Verdict;

const SERIALIZATION_FAILURE: Verdict = Verdict::not_applied().because("serialization failure");
const DEADLOCK: Verdict = Verdict::not_applied().because("deadlock");
const LOCK_TIMEOUT: Verdict = Verdict::not_applied().because("lock timeout");
const TOO_MANY_CONNECTIONS: Verdict = Verdict::not_applied().because("too many connections");
/// In a failover, the old primary answers so until the name or the proxy points at the new one.
const READ_ONLY: Verdict = Verdict::not_applied().because("read-only");
const CONSTRAINT: Verdict = Verdict::permanent().because("constraint violation");

pub const POOL_TIMEOUT: Verdict = Verdict::not_applied().because("pool timeout");
pub const ACCESS_DENIED: Verdict = Verdict::permanent().because("access denied");
pub const BAD_CONFIGURATION: Verdict = Verdict::permanent().because("bad configuration");
pub const BAD_STATEMENT: Verdict = Verdict::permanent().because("bad statement");
pub const ROW_NOT_FOUND: Verdict = Verdict::permanent().because("row not found");
pub const UNDECODABLE_ROW: Verdict = Verdict::permanent().because("undecodable row");

/// Classes 08, 40 and 57 each mix transient codes with permanent ones, so none is matched whole.
pub fn of_postgres(sqlstate: &str, message: &str) -> Verdict {
    match sqlstate {
        "40001" => SERIALIZATION_FAILURE,
        "40P01" => DEADLOCK,
        "55P03" => LOCK_TIMEOUT,
        "53300" => TOO_MANY_CONNECTIONS,
        "25006" => READ_ONLY,
        "57P03" | "08001" | "08004" => CONNECT_FAILED,
        "08000" | "08003" | "08006" | "08007" | "40003" | "57P01" | "57P02" | "57P05" | "25P03"
        | "25P04" => CONNECTION_LOST,
        "40002" => CONSTRAINT,
        "57014" => Verdict::permanent().because("query cancelled"),
        "08P01" => of_pgbouncer(message).unwrap_or(BAD_STATEMENT),
        "57P04" => BAD_STATEMENT,
        _ => of_sqlstate_class(sqlstate),
    }
}

/// `PgBouncer` gives every error of its own the code of a protocol violation.
fn of_pgbouncer(message: &str) -> Option<Verdict> {
    const STARTS: &[(&str, Verdict)] = &[
        ("no more connections allowed", TOO_MANY_CONNECTIONS),
        ("client connections exceeded", TOO_MANY_CONNECTIONS),
        ("bouncer resources exhaustion", CONNECT_FAILED),
        ("no memory for", CONNECT_FAILED),
        ("pooler is shutting down", CONNECT_FAILED),
        // The client waited for a server, and was never given one.
        ("query_wait_timeout", POOL_TIMEOUT),
        ("client_login_timeout", CONNECT_FAILED),
        ("server login has been failing", CONNECT_FAILED),
        ("pgbouncer cannot connect to server", CONNECT_FAILED),
        // The rest can strike a statement that the server has.
        ("query_timeout", TIMED_OUT),
        ("query timeout", TIMED_OUT),
        ("transaction timeout", TIMED_OUT),
        ("suspend_timeout", CONNECTION_LOST),
        ("out of memory", CONNECTION_LOST),
        ("server conn crashed?", CONNECTION_LOST),
        ("server shutting down", CONNECTION_LOST),
        ("client_idle_timeout", CONNECTION_LOST),
        ("idle transaction timeout", CONNECTION_LOST),
    ];
    if message.starts_with("database ") && message.ends_with(" is disabled") {
        return Some(CONNECT_FAILED);
    }
    STARTS.iter().find(|(start, _)| message.starts_with(start)).map(|&(_, verdict)| verdict)
}

/// By number, since the SQLSTATE of a lock timeout is the catch-all `HY000`, and that of a user's
/// connection limit is the one for syntax errors.
pub fn of_mysql(number: u16, sqlstate: Option<&str>, message: &str) -> Verdict {
    match number {
        1020 => SERIALIZATION_FAILURE,
        1213 => DEADLOCK,
        1205 | 3572 => LOCK_TIMEOUT,
        1040 | 1203 | 1226 => TOO_MANY_CONNECTIONS,
        1792 | 1836 => READ_ONLY,
        // Any option of the server's can forbid a statement, and the message names it.
        1290 if message.contains("read-only") || message.contains("read_only") => READ_ONLY,
        1053 | 1152 | 1158..=1161 | 1927 | 2006 | 2013 | 4031 => CONNECTION_LOST,
        _ => of_sqlstate_class(sqlstate.unwrap_or_default()),
    }
}

fn of_sqlstate_class(sqlstate: &str) -> Verdict {
    match sqlstate.get(..2) {
        Some("23") => CONSTRAINT,
        Some("0A" | "21" | "22" | "3D" | "3F" | "42") => BAD_STATEMENT,
        Some("28") => ACCESS_DENIED,
        _ => Verdict::unknown(),
    }
}

/// The low byte of an extended code is its primary code.
pub fn of_sqlite(extended_code: i32) -> Verdict {
    const ERROR: i32 = 1;
    const BUSY: i32 = 5;
    const TOO_BIG: i32 = 18;
    const CONSTRAINT_FAILED: i32 = 19;
    const MISMATCH: i32 = 20;
    // Plain `LOCKED` can come from the connection's own cursor, which no wait cures.
    const LOCKED_SHARED_CACHE: i32 = 262;

    match (extended_code & 0xFF, extended_code) {
        (BUSY, _) | (_, LOCKED_SHARED_CACHE) => Verdict::not_applied().because("database busy"),
        (CONSTRAINT_FAILED, _) => CONSTRAINT,
        (ERROR | TOO_BIG | MISMATCH, _) => BAD_STATEMENT,
        _ => Verdict::unknown(),
    }
}
