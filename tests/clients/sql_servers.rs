//! Each SQL state against each client, on PostgreSQL and MariaDB. `.ci/with-databases` starts both,
//! and sets the URLs that these tests read.

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};
use tokio::sync::{Barrier, Mutex};

use crate::sql_clients::Client;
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
    /// One to whom the server is as the old primary is after a failover.
    read_only_user: &'static str,
}

const POSTGRES: Dialect = Dialect {
    url_variable: "RETRY_TEST_POSTGRES_URL",
    begin_snapshot: "BEGIN ISOLATION LEVEL SERIALIZABLE",
    short_lock_timeout: "SET lock_timeout = '20ms'",
    kill_own_connection: "SELECT pg_terminate_backend(pg_backend_pid())",
    next_in_sequence: "nextval('sent')",
    limited_user: "DROP USER IF EXISTS limited; CREATE USER limited CONNECTION LIMIT 1",
    read_only_user: "DROP USER IF EXISTS demoted; CREATE USER demoted SUPERUSER; ALTER USER demoted SET default_transaction_read_only = on",
};

const MARIADB: Dialect = Dialect {
    url_variable: "RETRY_TEST_MARIADB_URL",
    begin_snapshot: "SET innodb_snapshot_isolation = ON; BEGIN",
    short_lock_timeout: "SET innodb_lock_wait_timeout = 0",
    kill_own_connection: "KILL CONNECTION CONNECTION_ID()",
    next_in_sequence: "NEXTVAL(sent)",
    limited_user: "CREATE OR REPLACE USER limited WITH MAX_USER_CONNECTIONS 1; GRANT SELECT ON *.* TO limited",
    // The server runs with `--read-only`, from which only the tester is exempt.
    read_only_user: "CREATE OR REPLACE USER demoted; GRANT SELECT, UPDATE ON *.* TO demoted",
};

/// Held by a test that makes a table or a user, since each client's copy of it uses the same names.
static SCHEMA: Mutex<()> = Mutex::const_new(());

macro_rules! server_tests {
    ($server:ident, $connection:ty, $dialect:ident) => {
        mod $server {
            use super::*;

            fn url() -> String {
                std::env::var($dialect.url_variable).expect("run under .ci/with-databases")
            }

            type Error = <$connection as Client>::Error;

            async fn connect() -> $connection {
                <$connection>::open(&url()).await.unwrap()
            }

            /// Makes a table of two rows, with a balance of 0 in each.
            async fn accounts(table: &str) -> $connection {
                let mut connection = connect().await;
                let create = format!("CREATE TABLE {table} (id BIGINT PRIMARY KEY, balance BIGINT)");
                let sql = format!("DROP TABLE IF EXISTS {table}; {create}; INSERT INTO {table} VALUES (1, 0), (2, 0)");
                connection.run(&sql).await.unwrap();
                connection
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_serialization_failure_redoes_the_transaction() {
                #[retry(on = NotApplied, attempt = attempt)]
                async fn add_one(rival: &mut $connection) -> Result<u32, Error> {
                    let mut connection = connect().await;
                    connection.run($dialect.begin_snapshot).await?;
                    let seen = connection.number("SELECT balance FROM raced WHERE id = 1").await?;
                    if attempt.number() == 1 {
                        rival.run("UPDATE raced SET balance = 100").await?;
                    }
                    connection.run(&format!("UPDATE raced SET balance = {} WHERE id = 1; COMMIT", seen + 1)).await?;
                    Ok(attempt.number())
                }
                let _turn = SCHEMA.lock().await;
                let mut rival = accounts("raced").await;
                assert_eq!(VirtualTime::new().run_async(add_one(&mut rival)).await.unwrap(), 2);
                assert_eq!(rival.number("SELECT balance FROM raced WHERE id = 1").await.unwrap(), 101);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn the_victim_of_a_deadlock_runs_again() {
                #[retry(on = NotApplied, attempt = attempt, on_retry = |_, _| { meet.wait().await; })]
                async fn update_both([first, second]: [u8; 2], meet: &Barrier) -> Result<u32, Error> {
                    let mut connection = connect().await;
                    let update = |id| format!("UPDATE crossed SET balance = balance + 1 WHERE id = {id}");
                    connection.run(&format!("BEGIN; {}", update(first))).await?;
                    if attempt.number() == 1 {
                        meet.wait().await;
                    }
                    connection.run(&format!("{}; COMMIT", update(second))).await?;
                    if attempt.number() == 1 {
                        // The victim waits for this in its hook, so that the two cannot cross again.
                        meet.wait().await;
                    }
                    Ok(attempt.number())
                }
                let _turn = SCHEMA.lock().await;
                let (mut observer, meet) = (accounts("crossed").await, Barrier::new(2));
                let both = async { tokio::try_join!(update_both([1, 2], &meet), update_both([2, 1], &meet)) };
                assert!(matches!(VirtualTime::new().run_async(both).await.unwrap(), (1, 2) | (2, 1)));
                assert_eq!(observer.number("SELECT COUNT(*) FROM crossed WHERE balance = 2").await.unwrap(), 2);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_lock_timeout_was_not_applied() {
                let _turn = SCHEMA.lock().await;
                let mut holder = accounts("locked").await;
                holder.run("BEGIN; UPDATE locked SET balance = 1").await.unwrap();
                let sql = format!("{}; UPDATE locked SET balance = 2", $dialect.short_lock_timeout);
                assert_eq!(class_of(async || Ok(connect().await.run(&sql).await?)).await, Class::NotApplied);
                holder.run("COMMIT").await.unwrap();
                assert_eq!(holder.number("SELECT MAX(balance) FROM locked").await.unwrap(), 1);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_killed_connection_is_transient_with_its_outcome_unknown() {
                let during = async || Ok(connect().await.run($dialect.kill_own_connection).await?);
                let before = async || {
                    let mut connection = connect().await;
                    assert!(connection.run($dialect.kill_own_connection).await.is_err());
                    Ok(connection.run("SELECT 1").await?)
                };
                assert_eq!([class_of(during).await, class_of(before).await], [Class::Transient; 2]);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_unique_violation_is_sent_once_a_call() {
                let _turn = SCHEMA.lock().await;
                let mut observer = accounts("duplicated").await;
                observer.run("DROP SEQUENCE IF EXISTS sent; CREATE SEQUENCE sent").await.unwrap();
                let insert = format!("INSERT INTO duplicated VALUES (1, {})", $dialect.next_in_sequence);
                assert_eq!(class_of(async || Ok(connect().await.run(&insert).await?)).await, Class::Permanent);
                let sent = observer.number(&format!("SELECT {} - 1", $dialect.next_in_sequence)).await.unwrap();
                assert_eq!(usize::try_from(sent), Ok(Class::Permanent.runs()));
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_syntax_error_is_permanent() {
                assert_eq!(class_of(async || Ok(connect().await.run("SELEKT").await?)).await, Class::Permanent);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn too_many_connections_applied_nothing() {
                let _turn = SCHEMA.lock().await;
                // A user of its own, since the server may still count an earlier test's connection.
                let user = stringify!($server);
                connect().await.run(&$dialect.limited_user.replace("limited", user)).await.unwrap();
                let url = url().replace("://tester@", &format!("://{user}@"));
                let _only_connection = <$connection>::open(&url).await.unwrap();
                assert_eq!(class_of(async || Ok(<$connection>::open(&url).await?)).await, Class::NotApplied);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn a_write_to_a_read_only_server_was_not_applied() {
                let _turn = SCHEMA.lock().await;
                let mut observer = accounts("frozen").await;
                observer.run($dialect.read_only_user).await.unwrap();
                let url = url().replace("://tester@", "://demoted@");
                let write = async || Ok(<$connection>::open(&url).await?.run("UPDATE frozen SET balance = 1").await?);
                assert_eq!(class_of(write).await, Class::NotApplied);
                assert_eq!(observer.number("SELECT MAX(balance) FROM frozen").await.unwrap(), 0);
            }

            #[tokio::test]
            #[ignore = "needs a database server"]
            async fn an_unknown_user_no_row_and_a_wrong_type_are_permanent() {
                let url = url().replace("://tester@", "://stranger@");
                assert_eq!(class_of(async || Ok(<$connection>::open(&url).await?)).await, Class::Permanent);
                for sql in ["SELECT 1 FROM (SELECT 1) AS one WHERE false", "SELECT 'text'"] {
                    assert_eq!(class_of(async || Ok(connect().await.number(sql).await?)).await, Class::Permanent, "{sql}");
                }
            }
        }
    };
}

server_tests!(sqlx_postgres, sqlx::PgConnection, POSTGRES);
server_tests!(sqlx_mariadb, sqlx::MySqlConnection, MARIADB);
server_tests!(sqlx_0_8_postgres, sqlx_0_8::PgConnection, POSTGRES);
server_tests!(sqlx_0_8_mariadb, sqlx_0_8::MySqlConnection, MARIADB);
server_tests!(tokio_postgres_client, tokio_postgres::Client, POSTGRES);
