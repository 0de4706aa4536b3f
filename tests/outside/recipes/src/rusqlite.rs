use retry_runtime::{Verdict, register};
use rusqlite::{Error, ErrorCode};

register!(Error, |error| match error.sqlite_error_code() {
    Some(ErrorCode::DatabaseBusy) => Verdict::not_applied().because("database busy"),
    // `Unknown` is SQLite's plain error, such as a table that does not exist.
    Some(ErrorCode::ConstraintViolation | ErrorCode::Unknown) | None => Verdict::permanent(),
    Some(_) => Verdict::unknown(),
});
