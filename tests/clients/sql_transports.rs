//! What lies between a SQL client and its server: the socket, and `PgBouncer`.

use std::io::{self, ErrorKind};

use retry_tests::script::refusing_address;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::sockets::failed_lookup;
use crate::sql_clients::Client;
use crate::tries::{Class, class_of};

async fn class_of_opening<C: Client>(url: &str) -> Class {
    class_of(async || Ok(C::open(url).await?)).await
}

/// For sqlx's two drivers in each version, and last for tokio-postgres.
async fn classes_of_opening(address: std::net::SocketAddr) -> [Class; 5] {
    let [postgres, mysql] =
        ["postgres", "mysql"].map(|scheme| format!("{scheme}://me@{address}/db"));
    [
        class_of_opening::<sqlx::PgConnection>(&postgres).await,
        class_of_opening::<sqlx::MySqlConnection>(&mysql).await,
        class_of_opening::<sqlx_0_8::PgConnection>(&postgres).await,
        class_of_opening::<sqlx_0_8::MySqlConnection>(&mysql).await,
        class_of_opening::<tokio_postgres::Client>(&postgres).await,
    ]
}

#[tokio::test]
async fn a_refusal_was_not_applied_where_the_client_says_that_it_was_connecting() {
    let (_socket, address) = refusing_address().unwrap();
    let [sqlx @ .., tokio_postgres] = classes_of_opening(address).await;
    assert_eq!((sqlx, tokio_postgres), ([Class::Transient; 4], Class::NotApplied));

    let options = sqlx::postgres::PgPoolOptions::new();
    let options = options.acquire_timeout(std::time::Duration::from_millis(20));
    let pool = options.connect_lazy(&format!("postgres://me@{address}/db")).unwrap();
    assert_eq!(class_of(async || Ok(pool.acquire().await?)).await, Class::NotApplied);
}

#[tokio::test]
async fn a_server_that_hangs_up_is_transient() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            socket.shutdown().await.unwrap();
            // Lets the client close first, so that it sees the end and not a reset.
            let _ = socket.read_to_end(&mut Vec::new()).await;
        }
    });
    assert_eq!(classes_of_opening(address).await, [Class::Transient; 5]);
}

#[tokio::test]
async fn the_io_errors_inside_sqlx() {
    let bad_certificate = || io::Error::new(ErrorKind::InvalidData, "invalid peer certificate");
    let table: [(fn() -> io::Error, Class); 5] = [
        (failed_lookup, Class::NotApplied),
        (|| ErrorKind::HostUnreachable.into(), Class::Transient),
        (|| ErrorKind::AddrNotAvailable.into(), Class::Transient),
        (bad_certificate, Class::Permanent),
        (|| ErrorKind::PermissionDenied.into(), Class::Unknown),
    ];
    for (error, class) in table {
        let new = class_of(async || Err::<(), _>(sqlx::Error::Io(error()).into())).await;
        let old = class_of(async || Err::<(), _>(sqlx_0_8::Error::Io(error()).into())).await;
        assert_eq!([new, old], [class; 2], "{}", error());
    }
}

/// `.ci/with-databases` gives it one connection to the server, and room for few clients.
async fn overload_pgbouncer<C: Client>(url: &str) {
    let mut holder = C::open(url).await.unwrap();
    holder.run("BEGIN; SELECT 1").await.unwrap();
    let waiting = async || Ok(C::open(url).await?.run("SELECT 1").await?);
    assert_eq!(class_of(waiting).await, Class::NotApplied, "no server is free");
    holder.run("COMMIT").await.unwrap();

    let down = url.replace("/pooled", "/down");
    assert_eq!(class_of_opening::<C>(&down).await, Class::NotApplied, "its server is down");
    let unknown = url.replace("/pooled", "/unknown");
    assert_eq!(class_of_opening::<C>(&unknown).await, Class::Permanent, "no such database");

    let mut crowd = Vec::new();
    for _ in 0..20 {
        crowd.extend(C::open(url).await.ok());
    }
    assert_eq!(class_of_opening::<C>(url).await, Class::NotApplied, "too many clients");
    // The server closes each one, so the places are free once this returns.
    for mut client in crowd {
        assert!(client.run("SELECT pg_terminate_backend(pg_backend_pid())").await.is_err());
    }
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn pgbouncer_applied_nothing_when_overloaded_but_may_have_at_its_timeout() {
    let url = std::env::var("RETRY_TEST_PGBOUNCER_URL").expect("run under .ci/with-databases");
    overload_pgbouncer::<sqlx::PgConnection>(&url).await;
    overload_pgbouncer::<sqlx_0_8::PgConnection>(&url).await;
    overload_pgbouncer::<tokio_postgres::Client>(&url).await;

    // This changes a setting that the above rely on, so it cannot be a test of its own.
    let mut admin =
        tokio_postgres::Client::open(&url.replace("/pooled", "/pgbouncer")).await.unwrap();
    admin.run("SET query_timeout = '0.1'").await.unwrap();
    let slow = async || Ok(sqlx::PgConnection::open(&url).await?.run("SELECT pg_sleep(5)").await?);
    let class = class_of(slow).await;
    admin.run("SET query_timeout = 0").await.unwrap();
    assert_eq!(class, Class::Transient, "the server had the statement");
}

#[tokio::test]
async fn what_a_pgbouncer_says_when_it_is_full_or_stopping() {
    for (message, class) in [
        ("client connections exceeded (max_db_client_connections)", Class::NotApplied),
        ("client connections exceeded (max_user_client_connections)", Class::NotApplied),
        ("bouncer resources exhaustion", Class::NotApplied),
        ("pooler is shutting down", Class::NotApplied),
        ("suspend_timeout", Class::Transient),
        ("query_timeout", Class::Transient),
        ("unsupported startup parameter: options", Class::Permanent),
    ] {
        assert_eq!(class_of_fatal("08P01", message).await, class, "{message}");
    }
}

#[tokio::test]
async fn a_session_that_postgres_ends_for_taking_too_long_is_transient() {
    for sqlstate in ["57P05", "25P03", "25P04"] {
        assert_eq!(class_of_fatal(sqlstate, "terminating").await, Class::Transient, "{sqlstate}");
    }
}

/// Against a peer that answers every connection with this error, as a Postgres server would.
async fn class_of_fatal(sqlstate: &str, message: &str) -> Class {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("postgres://me@{}/db", listener.local_addr().unwrap());
    let fields = format!("SFATAL\0C{sqlstate}\0M{message}\0\0");
    let length = u32::try_from(fields.len() + 4).unwrap().to_be_bytes();
    let reply = [b"E", &length[..], fields.as_bytes()].concat();
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            socket.write_all(&reply).await.unwrap();
            let _ = socket.read_to_end(&mut Vec::new()).await;
        }
    });
    class_of_opening::<tokio_postgres::Client>(&url).await
}
