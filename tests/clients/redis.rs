//! Redis, through the sync and the async client. `.ci/with-databases` starts the servers.

use redis::{Cmd, Pipeline, cmd};
use retry_runtime::Verdict;
use retry_tests::script::{millis, refusing_address};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;

use crate::tries::{Class, class_of};

/// The class of a command that the server or the network turned away.
const TURNED_AWAY: Class =
    if cfg!(feature = "redis-cluster") { Class::Transient } else { Class::NotApplied };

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

pub fn url_of(server: &str) -> String {
    std::env::var(format!("RETRY_TEST_REDIS_{server}_URL")).expect("run under .ci/with-databases")
}

/// A stand-in that answers the word `trigger` with `reply` and closes, or with none stays silent.
async fn stand_in(trigger: &'static str, reply: Option<String>) -> String {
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
                        (word, Some(reply)) if word == trigger => {
                            return writer.write_all(reply.as_bytes()).await.unwrap();
                        }
                        _ => {}
                    }
                }
            });
        }
    });
    url
}

async fn class_of_reply(reply: Option<String>) -> Class {
    class_of_command(&stand_in("counter", reply).await, cmd("INCR").arg("counter")).await
}

#[tokio::test]
async fn the_replies_of_a_server_that_cannot_serve_yet() {
    let table: [(Class, &[&str]); 4] = [
        (
            TURNED_AWAY,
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
        (
            Class::Transient,
            &[
                "ERR Error running script (call to f_1): @user_script:1: -READONLY You can't write",
                "ERR Script attempted to execute a command while the cluster is down script: 1",
            ],
        ),
        (
            Class::Unknown,
            &["OOM command not allowed", "UNBLOCKED client unblocked", "MYMODULE says no"],
        ),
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
async fn a_refused_connection_was_turned_away() {
    let (_socket, address) = refusing_address().unwrap();
    let class = class_of_command(&format!("redis://{address}"), &cmd("PING")).await;
    assert_eq!(class, TURNED_AWAY);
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
    for url in [stranger, format!("{url}/99")] {
        assert_eq!(class_of_command(&url, &cmd("PING")).await, Class::Permanent, "{url}");
    }
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_replica_applies_no_command_and_no_transaction_but_part_of_a_pipeline() {
    let url = url_of("REPLICA");
    assert_eq!(class_of_command(&url, cmd("INCR").arg("count")).await, TURNED_AWAY);

    let mut subscriber = redis::Client::open(&*url).unwrap().get_connection().unwrap();
    let mut news = subscriber.as_pubsub();
    news.subscribe("news").unwrap();
    let publishing = |text| redis::pipe().publish("news", text).incr("count", 1).clone();
    assert_eq!(class_of_pipeline(&url, publishing("atomic").atomic()).await, TURNED_AWAY);
    assert_eq!(class_of_pipeline(&url, &publishing("piped")).await, Class::Transient);
    assert_eq!(news.get_message().unwrap().get_payload::<String>().unwrap(), "piped");

    let also_wrong = publishing("piped").cmd("NONSENSE").clone();
    assert_eq!(class_of_pipeline(&url, &also_wrong).await, Class::Permanent);
}

#[tokio::test]
async fn a_full_server_that_is_asked_for_a_database_applied_nothing() {
    let replies = "-ERR max number of clients reached\r\n".repeat(3);
    let url = stand_in("SELECT", Some(replies)).await;
    assert_eq!(class_of_command(&format!("{url}/1"), &cmd("PING")).await, Class::NotApplied);
}

#[tokio::test]
async fn an_atomic_pipeline_whose_exec_is_refused_is_transient() {
    let replies = "+OK\r\n+QUEUED\r\n-EXECABORT Transaction discarded because of: READONLY no\r\n";
    let url = stand_in("EXEC", Some(replies.into())).await;
    let class = class_of_pipeline(&url, redis::pipe().atomic().incr("count", 1)).await;
    assert_eq!(class, Class::Transient);
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_script_that_is_turned_away_midway_may_have_been_applied() {
    let url = url_of("REPLICA");
    let mut subscriber = redis::Client::open(&*url).unwrap().get_connection().unwrap();
    let mut news = subscriber.as_pubsub();
    news.subscribe("scripted").unwrap();
    let script = "redis.call('PUBLISH', 'scripted', 'sent'); redis.call('INCR', 'count')";
    assert_eq!(class_of_command(&url, cmd("EVAL").arg(script).arg(0)).await, Class::Transient);
    assert_eq!(news.get_message().unwrap().get_payload::<String>().unwrap(), "sent");
}

#[test]
#[ignore = "needs a database server"]
fn a_failover_ends_a_blocked_command_and_discards_a_transaction() {
    let (client, primary) = (redis::Client::open(url_of("DEMOTED")).unwrap(), url_of("PRIMARY"));
    let [mut admin, mut blocked, mut queued] = [(); 3].map(|()| client.get_connection().unwrap());
    cmd("REPLICAOF").arg(&["NO", "ONE"]).exec(&mut admin).unwrap();
    cmd("MULTI").exec(&mut queued).unwrap();
    cmd("INCR").arg("count").exec(&mut queued).unwrap();
    let popping = std::thread::spawn(move || cmd("BLPOP").arg("jobs").arg(60).exec(&mut blocked));
    while !popping.is_finished()
        && !cmd("INFO").query::<String>(&mut admin).unwrap().contains("blocked_clients:1")
    {
        std::thread::sleep(millis(5));
    }
    let port = primary.rsplit(':').next().unwrap();
    cmd("REPLICAOF").arg(&["127.0.0.1", port]).exec(&mut admin).unwrap();

    let unblocked = Verdict::of(&popping.join().unwrap().unwrap_err());
    assert_eq!(unblocked, Verdict::transient().because("redis failover"));
    assert!(Verdict::of(&cmd("EXEC").exec(&mut queued).unwrap_err()).is_not_applied());
}
