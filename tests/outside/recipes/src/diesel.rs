use diesel::result::{DatabaseErrorKind as Kind, Error};
use retry_runtime::{Verdict, register};

register!(Error, |error| match error {
    Error::DatabaseError(kind, info) => match kind {
        Kind::SerializationFailure | Kind::ReadOnlyTransaction => Verdict::not_applied(),
        Kind::ClosedConnection | Kind::UnableToSendCommand => Verdict::transient(),
        Kind::UniqueViolation
        | Kind::ForeignKeyViolation
        | Kind::NotNullViolation
        | Kind::CheckViolation => Verdict::permanent(),
        // PostgreSQL's deadlock and SQLite's busy have no kind.
        _ if info.sqlstate().is_some_and(|state| state.as_str() == "40P01") =>
            Verdict::not_applied(),
        _ if info.message() == "database is locked" => Verdict::not_applied(),
        _ => Verdict::unknown(),
    },
    Error::NotFound | Error::DeserializationError(_) => Verdict::permanent(),
    _ => Verdict::unknown(),
});
