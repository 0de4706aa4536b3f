use std::time::Duration;

use diesel::result::{DatabaseErrorInformation, DatabaseErrorKind, SqlState};
use diesel::{Connection, RunQueryDsl, SqliteConnection, sql_query};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, Verdict, retry};

use super::is_repeated;

const INSERT: &str = "INSERT INTO items VALUES (1)";

/// Gives the database's path, and a connection that holds its write lock.
fn locked_database() -> (tempfile::TempDir, String, rusqlite::Connection) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db").display().to_string();
    let holder = rusqlite::Connection::open(&path).unwrap();
    holder.execute_batch("CREATE TABLE items (id INTEGER PRIMARY KEY); BEGIN IMMEDIATE").unwrap();
    (folder, path, holder)
}

#[test]
fn rusqlite() {
    #[retry(on = NotApplied, on_retry = |_, _| holder.execute_batch("COMMIT").unwrap())]
    fn insert(
        writer: &rusqlite::Connection,
        holder: &rusqlite::Connection,
    ) -> rusqlite::Result<usize> {
        writer.execute(INSERT, ())
    }
    let (_folder, path, holder) = locked_database();
    let writer = rusqlite::Connection::open(path).unwrap();
    writer.busy_timeout(Duration::ZERO).unwrap();
    assert!(is_repeated(|| writer.execute(INSERT, ())));
    assert_eq!(VirtualTime::new().run(|| insert(&writer, &holder)), Ok(1));
    for sql in [INSERT, "SELEKT", "DELETE FROM missing"] {
        assert!(Verdict::of(&writer.execute(sql, ()).unwrap_err()).is_permanent(), "{sql}");
    }
}

#[test]
fn diesel_on_sqlite() {
    #[retry(on = NotApplied, on_retry = |_, _| holder.execute_batch("COMMIT").unwrap())]
    fn insert(
        writer: &mut SqliteConnection,
        holder: &rusqlite::Connection,
    ) -> diesel::QueryResult<usize> {
        sql_query(INSERT).execute(writer)
    }
    let (_folder, path, holder) = locked_database();
    let mut writer = SqliteConnection::establish(&path).unwrap();
    assert!(is_repeated(|| sql_query(INSERT).execute(&mut writer)));
    assert_eq!(VirtualTime::new().run(|| insert(&mut writer, &holder)), Ok(1));
    assert!(Verdict::of(&sql_query(INSERT).execute(&mut writer).unwrap_err()).is_permanent());
}

/// diesel's other backends need C libraries, so their errors are made by hand.
#[test]
fn diesel_on_a_server() {
    struct Answer(&'static str);

    macro_rules! unstated {
        ($($part:ident: $type:ty),*) => {$(
            fn $part(&self) -> Option<$type> {
                None
            }
        )*};
    }

    impl DatabaseErrorInformation for Answer {
        fn message(&self) -> &str {
            self.0
        }

        fn sqlstate(&self) -> Option<SqlState> {
            self.0.parse().ok()
        }

        unstated!(details: &str, hint: &str, table_name: &str, column_name: &str);
        unstated!(constraint_name: &str, statement_position: i32);
    }

    let verdict = |kind, sqlstate| {
        let verdict =
            Verdict::of(&diesel::result::Error::DatabaseError(kind, Box::new(Answer(sqlstate))));
        (verdict.is_transient(), verdict.is_not_applied())
    };
    assert_eq!(verdict(DatabaseErrorKind::SerializationFailure, "40001"), (true, true));
    assert_eq!(verdict(DatabaseErrorKind::Unknown, "40P01"), (true, true));
    assert_eq!(verdict(DatabaseErrorKind::ClosedConnection, "08006"), (true, false));
    assert_eq!(verdict(DatabaseErrorKind::Unknown, "42601"), (false, false));
}
