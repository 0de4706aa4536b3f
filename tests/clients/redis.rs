//! Redis, through the sync and the async client. `.ci/with-databases` starts a primary and a replica.

use redis::{Cmd, Pipeline, cmd};
use retry_tests::script::{millis, refusing_address};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;

use crate::tries::{Class, class_of};

/// The class of what is sent, which must be the same for both clients.
macro_rules! class_of_sending {
    ($name:ident, $sent:ty) => {
        async fn $name(url: &str, sent: &$sent) -> Class {
            let client = redis::Client::open(url).unwrap();
            let config = redis::AsyncConnectionConfig::new().set_connection_timeout(None);
            let config = config.set_response_timeout(Some(millis(2000)));
            let from_async = class_of(async || {
                let mut connection =
                    client.get_multiplexed_async_connection_with_config(&config).await?;
                Ok(sent.exec_async(&mut connection).await?)
            });
            let from_sync = class_of(async || {
                let (client, sent) = (client.clone(), sent.clone());
                let send = move || {
                    let mut connection = client.get_connection()?;
                    connection.set_read_timeout(Some(millis(2000)))?;
                    sent.exec(&mut connection)
                };
                Ok(spawn_blocking(send).await??)
            });
            let (from_async, from_sync) = tokio::join!(from_async, from_sync);
            assert_eq!(from_async, from_sync, "async and sync");
            from_sync
        }
    };
}

class_of_sending!(class_of_command, Cmd);
class_of_sending!(class_of_pipeline, Pipeline);

fn url_of(server: &str) -> String {
    std::env::var(format!("RETRY_TEST_REDIS_{server}_URL")).expect("run under .ci/with-databases")
}

/// The class of an `INCR` to a stand-in that writes `reply` and closes, or with none stays silent.
async fn class_of_reply(reply: Option<String>) -> Class {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("redis://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (reply, (reader, mut writer)) = (reply.clone(), socket.into_split());
            tokio::spawn(async move {
                let mut lines = BufReader::new(reader).lines();
                while let Ok(Some(line)) = lines.next_line().await {
                    match (line.as_str(), &reply) {
                        ("CLIENT", _) => writer.write_all(b"+OK\r\n").await.unwrap(),
                        ("counter", Some(reply)) => {
                            return writer.write_all(reply.as_bytes()).await.unwrap();
                        }
                        _ => {}
                    }
                }
            });
        }
    });
    class_of_command(&url, cmd("INCR").arg("counter")).await
}

#[tokio::test]
async fn the_replies_of_a_server_that_cannot_serve_yet() {
    let table: [(Class, &[&str]); 3] = [
        (
            Class::NotApplied,
            &[
                "LOADING the dataset",
                "BUSY running a script",
                "TRYAGAIN later",
                "CLUSTERDOWN for now",
                "MASTERDOWN for now",
                "NOREPLICAS to write",
                "MOVED 1 node.invalid:1",
                "ASK 1 node.invalid:1",
                "ERR max number of clients reached",
            ],
        ),
        (Class::Unknown, &["OOM command not allowed", "MYMODULE says no"]),
        (Class::Permanent, &["CROSSSLOT keys", "NOAUTH required", "NOPERM for this"]),
    ];
    for (class, replies) in table {
        for reply in replies {
            assert_eq!(class_of_reply(Some(format!("-{reply}\r\n"))).await, class, "{reply}");
        }
    }
}

#[tokio::test]
async fn a_connection_that_closes_or_stalls_is_transient() {
    for reply in [Some(""), Some("$9\r\nhalf"), None] {
        assert_eq!(class_of_reply(reply.map(String::from)).await, Class::Transient, "{reply:?}");
    }
}

#[tokio::test]
async fn a_refused_connection_was_not_applied() {
    let (_socket, address) = refusing_address().unwrap();
    let class = class_of_command(&format!("redis://{address}"), &cmd("PING")).await;
    assert_eq!(class, Class::NotApplied);
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_wrong_command_type_or_password_is_permanent() {
    let url = url_of("PRIMARY");
    let mut connection = redis::Client::open(&*url).unwrap().get_connection().unwrap();
    cmd("SET").arg(&["text", "words"]).exec(&mut connection).unwrap();
    for command in [&cmd("NONSENSE"), cmd("INCR").arg("text"), cmd("LPOP").arg("text")] {
        assert_eq!(class_of_command(&url, command).await, Class::Permanent);
    }
    let stranger = url.replace("://", "://stranger:guess@");
    assert_eq!(class_of_command(&stranger, &cmd("PING")).await, Class::Permanent);
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_replica_applies_no_command_and_no_transaction_but_part_of_a_pipeline() {
    let url = url_of("REPLICA");
    assert_eq!(class_of_command(&url, cmd("INCR").arg("count")).await, Class::NotApplied);

    let mut subscriber = redis::Client::open(&*url).unwrap().get_connection().unwrap();
    let mut news = subscriber.as_pubsub();
    news.subscribe("news").unwrap();
    let publishing = |text| redis::pipe().publish("news", text).incr("count", 1).clone();
    assert_eq!(class_of_pipeline(&url, publishing("atomic").atomic()).await, Class::NotApplied);
    assert_eq!(class_of_pipeline(&url, &publishing("piped")).await, Class::Transient);
    assert_eq!(news.get_message().unwrap().get_payload::<String>().unwrap(), "piped");

    let also_wrong = publishing("piped").cmd("NONSENSE").clone();
    assert_eq!(class_of_pipeline(&url, &also_wrong).await, Class::Permanent);
}
