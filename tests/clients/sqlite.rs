//! SQLite. It is compiled once for each version of sqlx, which its parent module names.

use std::time::Duration;

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};
use retry_tests::script::millis;

use super::sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use super::sqlx::{ConnectOptions, Executor, SqlitePool};

use super::sqlx;
use crate::tries::{Class, class_of};

async fn database() -> (tempfile::TempDir, SqlitePool) {
    let folder = tempfile::tempdir().unwrap();
    let options =
        SqliteConnectOptions::new().filename(folder.path().join("test.db")).create_if_missing(true);
    let pool = SqlitePool::connect_with(
        options.journal_mode(SqliteJournalMode::Wal).busy_timeout(Duration::ZERO),
    )
    .await
    .unwrap();
    pool.execute("CREATE TABLE items (id INTEGER PRIMARY KEY); INSERT INTO items VALUES (1)")
        .await
        .unwrap();
    (folder, pool)
}

async fn ids(pool: &SqlitePool) -> Vec<i64> {
    sqlx::query_scalar("SELECT id FROM items ORDER BY id").fetch_all(pool).await.unwrap()
}

#[tokio::test]
async fn a_write_to_a_busy_database_lands_once_the_lock_is_free() {
    #[retry(max_attempts = 5, on = NotApplied, on_retry = |_, attempt| if attempt.number() == 2 { holder.execute("COMMIT").await.unwrap(); })]
    async fn insert(pool: &SqlitePool, holder: &mut sqlx::SqliteConnection) -> sqlx::Result<()> {
        pool.execute("INSERT INTO items VALUES (NULL)").await.map(drop)
    }
    let (time, (_folder, pool)) = (VirtualTime::new(), database().await);
    let mut holder = pool.acquire().await.unwrap();
    holder.execute("BEGIN IMMEDIATE").await.unwrap();
    time.run_async(insert(&pool, &mut holder)).await.unwrap();
    assert_eq!((time.waits().len(), ids(&pool).await), (2, vec![1, 2]));
}

#[tokio::test]
async fn a_stale_snapshot_was_not_applied() {
    let (_folder, pool) = database().await;
    let read_then_write = async || {
        let mut transaction = pool.begin().await?;
        transaction.execute("SELECT * FROM items").await?;
        pool.execute("UPDATE items SET id = id + 1").await?;
        Ok(transaction.execute("DELETE FROM items").await?)
    };
    assert_eq!((class_of(read_then_write).await, ids(&pool).await), (Class::NotApplied, vec![7]));
}

#[tokio::test]
async fn constraint_syntax_and_decode_errors_are_permanent() {
    let (_folder, pool) = database().await;
    for statement in
        ["INSERT INTO items VALUES (1)", "SELEKT", "SELECT 'text'", "SELECT id FROM items WHERE 0"]
    {
        let class =
            class_of(async || Ok(sqlx::query_scalar::<_, i64>(statement).fetch_one(&pool).await?))
                .await;
        assert_eq!(class, Class::Permanent, "{statement}");
    }
}

#[tokio::test]
async fn a_transparent_wrapper_without_the_derive_keeps_the_verdict_inside_anyhow() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Hiding(sqlx::Error);

    let (_folder, pool) = database().await;
    assert_eq!(
        class_of(async || Ok(pool.execute("SELEKT").await.map_err(Hiding)?)).await,
        Class::Permanent
    );
}

#[tokio::test]
async fn a_pool_timeout_was_not_applied_and_a_closed_pool_is_permanent() {
    let pool = SqlitePoolOptions::new()
        .max_connections(1)
        .acquire_timeout(millis(20))
        .connect_lazy("sqlite::memory:")
        .unwrap();
    let only_connection = loop {
        match pool.acquire().await {
            Err(sqlx::Error::PoolTimedOut) => {}
            other => break other.unwrap(),
        }
    };
    assert_eq!(class_of(async || Ok(pool.execute("SELECT 1").await?)).await, Class::NotApplied);
    drop(only_connection);
    pool.close().await;
    assert_eq!(class_of(async || Ok(pool.execute("SELECT 1").await?)).await, Class::Permanent);
}

/// Outside a transaction SQLite commits each statement alone, and the error does not say which failed.
#[tokio::test]
async fn several_statements_in_a_transaction_land_once_though_a_later_one_was_busy() {
    const BOTH: &str = "INSERT INTO items VALUES (NULL); INSERT INTO other.log VALUES (1)";

    #[retry(on = NotApplied, on_retry = |_, _| { holder.execute("COMMIT").await.unwrap(); })]
    async fn both(pool: &SqlitePool, holder: &mut sqlx::SqliteConnection) -> sqlx::Result<()> {
        let mut transaction = pool.begin().await?;
        transaction.execute(BOTH).await?;
        transaction.commit().await
    }
    let (folder, first) = database().await;
    let other = SqliteConnectOptions::new().filename(folder.path().join("other.db"));
    let mut holder = other.create_if_missing(true).connect().await.unwrap();
    holder.execute("CREATE TABLE log (id INTEGER)").await.unwrap();
    // One connection, since an attachment belongs to one.
    let options = first.connect_options().as_ref().clone();
    let pool = SqlitePoolOptions::new().max_connections(1).connect_lazy_with(options);
    let path = folder.path().join("other.db").display().to_string();
    sqlx::query("ATTACH ? AS other").bind(path).execute(&pool).await.unwrap();
    holder.execute("BEGIN IMMEDIATE").await.unwrap();

    assert!(pool.execute(BOTH).await.is_err());
    assert_eq!(ids(&pool).await, [1, 2], "with no transaction, the first statement stays");

    let time = VirtualTime::new();
    time.run_async(both(&pool, &mut holder)).await.unwrap();
    assert_eq!((time.waits().len(), ids(&pool).await), (1, vec![1, 2, 3]));
}
