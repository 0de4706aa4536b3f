//! PostgreSQL and MariaDB. `.ci/with-databases` starts both, and sets the URLs that these tests read.

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};
use sqlx::{AssertSqlSafe, Connection, Executor};
use tokio::sync::Barrier;

use crate::tries::{Class, class_of};

/// What differs between the two servers.
struct Dialect {
    url_variable: &'static str,
    begin_snapshot: &'static str,
    short_lock_timeout: &'static str,
    kill_own_connection: &'static str,
    /// Counts the statements that reach the server, whether or not they are rolled back.
    next_in_sequence: &'static str,
    limited_user: &'static str,
}

const POSTGRES: Dialect = Dialect {
    url_variable: "RETRY_TEST_POSTGRES_URL",
    begin_snapshot: "BEGIN ISOLATION LEVEL SERIALIZABLE",
    short_lock_timeout: "SET lock_timeout = '20ms'",
    kill_own_connection: "SELECT pg_terminate_backend(pg_backend_pid())",
    next_in_sequence: "nextval('sent')",
    limited_user: "DROP USER IF EXISTS limited; CREATE USER limited CONNECTION LIMIT 1",
};

const MARIADB: Dialect = Dialect {
    url_variable: "RETRY_TEST_MARIADB_URL",
    begin_snapshot: "SET innodb_snapshot_isolation = ON; BEGIN",
    short_lock_timeout: "SET innodb_lock_wait_timeout = 0",
    kill_own_connection: "KILL CONNECTION CONNECTION_ID()",
    next_in_sequence: "NEXTVAL(sent)",
    limited_user: "CREATE OR REPLACE USER limited WITH MAX_USER_CONNECTIONS 1; GRANT SELECT ON *.* TO limited",
};

macro_rules! server_tests {
    ($server:ident, $connection:ty, $dialect:ident) => {
        mod $server {
            use super::*;

            fn url() -> String {
                std::env::var($dialect.url_variable).expect("run under .ci/with-databases")
            }

            async fn connect() -> $connection {
                <$connection>::connect(&url()).await.unwrap()
            }

            async fn run(connection: &mut $connection, sql: &str) -> sqlx::Result<()> {
                connection.execute(AssertSqlSafe(sql)).await.map(drop)
            }

            async fn number(connection: &mut $connection, sql: &str) -> sqlx::Result<i64> {
                sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(connection).await
            }

            /// Makes a table of two rows, with a balance of 0 in each.
            async fn accounts(table: &str) -> $connection {
                let mut connection = connect().await;
                let create = format!("CREATE TABLE {table} (id BIGINT PRIMARY KEY, balance BIGINT)");
                let sql = format!("DROP TABLE IF EXISTS {table}; {create}; INSERT INTO {table} VALUES (1, 0), (2, 0)");
                run(&mut connection, &sql).await.unwrap();
                connection
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_serialization_failure_redoes_the_transaction() {
                #[retry(on = NotApplied, attempt = attempt)]
                async fn add_one(rival: &mut $connection) -> sqlx::Result<u32> {
                    let mut connection = connect().await;
                    run(&mut connection, $dialect.begin_snapshot).await?;
                    let seen = number(&mut connection, "SELECT balance FROM raced WHERE id = 1").await?;
                    if attempt.number() == 1 {
                        run(rival, "UPDATE raced SET balance = 100").await?;
                    }
                    run(&mut connection, &format!("UPDATE raced SET balance = {} WHERE id = 1; COMMIT", seen + 1)).await?;
                    Ok(attempt.number())
                }
                let mut rival = accounts("raced").await;
                assert_eq!(VirtualTime::new().run_async(add_one(&mut rival)).await.unwrap(), 2);
                assert_eq!(number(&mut rival, "SELECT balance FROM raced WHERE id = 1").await.unwrap(), 101);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn the_victim_of_a_deadlock_runs_again() {
                #[retry(on = NotApplied, attempt = attempt, on_retry = |_, _| { meet.wait().await; })]
                async fn update_both([first, second]: [u8; 2], meet: &Barrier) -> sqlx::Result<u32> {
                    let mut connection = connect().await;
                    let update = |id| format!("UPDATE crossed SET balance = balance + 1 WHERE id = {id}");
                    run(&mut connection, &format!("BEGIN; {}", update(first))).await?;
                    if attempt.number() == 1 {
                        meet.wait().await;
                    }
                    run(&mut connection, &format!("{}; COMMIT", update(second))).await?;
                    if attempt.number() == 1 {
                        // The victim waits for this in its hook, so that the two cannot cross again.
                        meet.wait().await;
                    }
                    Ok(attempt.number())
                }
                let (mut observer, meet) = (accounts("crossed").await, Barrier::new(2));
                let both = async { tokio::try_join!(update_both([1, 2], &meet), update_both([2, 1], &meet)) };
                assert!(matches!(VirtualTime::new().run_async(both).await.unwrap(), (1, 2) | (2, 1)));
                assert_eq!(number(&mut observer, "SELECT COUNT(*) FROM crossed WHERE balance = 2").await.unwrap(), 2);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_lock_timeout_was_not_applied() {
                let mut holder = accounts("locked").await;
                run(&mut holder, "BEGIN; UPDATE locked SET balance = 1").await.unwrap();
                let sql = format!("{}; UPDATE locked SET balance = 2", $dialect.short_lock_timeout);
                assert_eq!(class_of(async || Ok(run(&mut connect().await, &sql).await?)).await, Class::NotApplied);
                run(&mut holder, "COMMIT").await.unwrap();
                assert_eq!(number(&mut holder, "SELECT MAX(balance) FROM locked").await.unwrap(), 1);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_killed_connection_is_transient_with_its_outcome_unknown() {
                let during = async || Ok(run(&mut connect().await, $dialect.kill_own_connection).await?);
                let before = async || {
                    let mut connection = connect().await;
                    assert!(run(&mut connection, $dialect.kill_own_connection).await.is_err());
                    Ok(run(&mut connection, "SELECT 1").await?)
                };
                assert_eq!([class_of(during).await, class_of(before).await], [Class::Transient; 2]);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_unique_violation_is_sent_once_a_call() {
                let mut observer = accounts("duplicated").await;
                run(&mut observer, "DROP SEQUENCE IF EXISTS sent; CREATE SEQUENCE sent").await.unwrap();
                let insert = format!("INSERT INTO duplicated VALUES (1, {})", $dialect.next_in_sequence);
                assert_eq!(class_of(async || Ok(run(&mut connect().await, &insert).await?)).await, Class::Permanent);
                let sent = number(&mut observer, &format!("SELECT {} - 1", $dialect.next_in_sequence)).await.unwrap();
                assert_eq!(usize::try_from(sent), Ok(Class::Permanent.runs()));
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_syntax_error_is_permanent() {
                assert_eq!(class_of(async || Ok(run(&mut connect().await, "SELEKT").await?)).await, Class::Permanent);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn too_many_connections_applied_nothing() {
                run(&mut connect().await, $dialect.limited_user).await.unwrap();
                let url = url().replace("://tester@", "://limited@");
                let _only_connection = <$connection>::connect(&url).await.unwrap();
                assert_eq!(class_of(async || Ok(<$connection>::connect(&url).await?)).await, Class::NotApplied);
            }
        }
    };
}

server_tests!(postgres, sqlx::PgConnection, POSTGRES);
server_tests!(mariadb, sqlx::MySqlConnection, MARIADB);
