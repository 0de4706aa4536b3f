//! A transaction retried as a whole, from `begin` to `commit`, while others compete for the database.
//!
//!     cargo run --example transaction --features sqlite

use std::path::Path;
use std::time::Duration;

use retry_runtime::{Classify, NotApplied, retry};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};
use sqlx::{Executor, SqlitePool};

#[derive(Debug, thiserror::Error, Classify)]
enum TransferError {
    #[error("the balance is only {0}")]
    #[classify(permanent)]
    Overdrawn(i64),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

/// A busy database, a deadlock or a serialization failure leaves nothing behind, so it is retried.
/// A connection lost around `commit` may have moved the money, so `NotApplied` returns that error.
#[retry(max_attempts = 20, base_delay = "5ms", max_delay = "500ms", on = NotApplied)]
async fn transfer(
    pool: &SqlitePool,
    from: &str,
    to: &str,
    amount: i64,
) -> Result<(), TransferError> {
    let mut transaction = pool.begin().await?;
    let read = sqlx::query_scalar("SELECT balance FROM accounts WHERE name = ?").bind(from);
    let balance: i64 = read.fetch_one(&mut *transaction).await?;
    if balance < amount {
        return Err(TransferError::Overdrawn(balance));
    }
    for (name, change) in [(from, -amount), (to, amount)] {
        let update = sqlx::query("UPDATE accounts SET balance = balance + ? WHERE name = ?");
        update.bind(change).bind(name).execute(&mut *transaction).await?;
    }
    Ok(transaction.commit().await?)
}

async fn open_bank(folder: &Path) -> sqlx::Result<SqlitePool> {
    let options =
        SqliteConnectOptions::new().filename(folder.join("bank.db")).create_if_missing(true);
    let pool = SqlitePool::connect_with(
        options.journal_mode(SqliteJournalMode::Wal).busy_timeout(Duration::ZERO),
    )
    .await?;
    pool.execute("CREATE TABLE accounts (name TEXT, balance INTEGER)").await?;
    pool.execute("INSERT INTO accounts VALUES ('checking', 100), ('savings', 0)").await?;
    Ok(pool)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let folder = tempfile::tempdir()?;
    let pool = open_bank(folder.path()).await?;

    let transfers = (0..5).map(|_| transfer(&pool, "checking", "savings", 25));
    for result in futures::future::join_all(transfers).await {
        println!("=> {result:?}");
    }
    let balances: Vec<(String, i64)> =
        sqlx::query_as("SELECT * FROM accounts").fetch_all(&pool).await?;
    println!("{balances:?}");
    Ok(())
}

#[cfg(feature = "virtual-time")]
#[tokio::test]
async fn no_fault_moves_the_money_twice() {
    use retry_runtime::test_util::{Fault, sweep_async};

    sweep_async(async |time| {
        time.supply_errors(|fault| match fault {
            Fault::ReplyLost => {
                TransferError::Database(sqlx::Error::Io(std::io::ErrorKind::ConnectionReset.into()))
            }
            _ => TransferError::Database(sqlx::Error::PoolTimedOut),
        });
        let folder = tempfile::tempdir().unwrap();
        let pool = open_bank(folder.path()).await.unwrap();
        let _ = time.run_async(transfer(&pool, "checking", "savings", 25)).await;
        let read = sqlx::query_scalar("SELECT balance FROM accounts WHERE name = 'savings'");
        assert!(matches!(read.fetch_one(&pool).await, Ok(0 | 25)));
    })
    .await;
}
