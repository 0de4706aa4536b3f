//! Every client of a SQL server behind one trait.

use std::convert::identity;
use std::error::Error;

pub trait Client: Sized {
    type Error: Error + Send + Sync + 'static;

    async fn open(url: &str) -> Result<Self, Self::Error>;

    /// Runs one or more statements.
    async fn run(&mut self, sql: &str) -> Result<(), Self::Error>;

    async fn number(&mut self, sql: &str) -> Result<i64, Self::Error>;
}

macro_rules! sqlx_client {
    ($sqlx:ident, $connection:ident, $trusted:path) => {
        impl Client for $sqlx::$connection {
            type Error = $sqlx::Error;

            async fn open(url: &str) -> $sqlx::Result<Self> {
                <Self as $sqlx::Connection>::connect(url).await
            }

            async fn run(&mut self, sql: &str) -> $sqlx::Result<()> {
                $sqlx::Executor::execute(self, $trusted(sql)).await.map(drop)
            }

            async fn number(&mut self, sql: &str) -> $sqlx::Result<i64> {
                $sqlx::query_scalar($trusted(sql)).fetch_one(self).await
            }
        }
    };
}

sqlx_client!(sqlx, PgConnection, sqlx::AssertSqlSafe);
sqlx_client!(sqlx, MySqlConnection, sqlx::AssertSqlSafe);
sqlx_client!(sqlx_0_8, PgConnection, identity);
sqlx_client!(sqlx_0_8, MySqlConnection, identity);

impl Client for tokio_postgres::Client {
    type Error = tokio_postgres::Error;

    async fn open(url: &str) -> Result<Self, Self::Error> {
        let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls).await?;
        tokio::spawn(connection);
        Ok(client)
    }

    async fn run(&mut self, sql: &str) -> Result<(), Self::Error> {
        self.batch_execute(sql).await
    }

    async fn number(&mut self, sql: &str) -> Result<i64, Self::Error> {
        self.query_one(sql, &[]).await?.try_get(0)
    }
}
