//! Redis Cluster, whose client hides how much of a request took effect.

use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::{Commands, RedisResult, cmd};
use retry_runtime::{NotApplied, Verdict, retry};

use crate::redis::url_of;
use crate::tries::{Class, class_of};

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_pipeline_that_meets_a_moving_slot_is_not_repeated() {
    #[retry(on = NotApplied, backoff = "none")]
    async fn count_and_rename(connection: &mut ClusterConnection) -> RedisResult<()> {
        redis::pipe().incr("{u}count", 1).rename("{u}old", "{u}new").exec_async(connection).await
    }
    let url = url_of("CLUSTER");
    let mut node = redis::Client::open(&*url).unwrap().get_connection().unwrap();
    cmd("MSET").arg(&["{u}count", "0", "{u}old", "text"]).exec(&mut node).unwrap();
    let slot: u16 = cmd("CLUSTER").arg(&["KEYSLOT", "u"]).query(&mut node).unwrap();
    let nodes: String = cmd("CLUSTER").arg("NODES").query(&mut node).unwrap();
    let other = nodes.lines().find(|line| !line.contains("myself")).unwrap().split(' ').next();
    cmd("CLUSTER").arg("SETSLOT").arg(slot).arg("MIGRATING").arg(other).exec(&mut node).unwrap();

    let client = ClusterClient::builder([url]).retries(0).build().unwrap();
    let mut connection = client.get_async_connection().await.unwrap();
    let error = count_and_rename(&mut connection).await.unwrap_err();
    assert_eq!(error.code(), Some("TRYAGAIN"));
    assert!(Verdict::of(&error).is_transient());
    assert_eq!(node.get("{u}count"), Ok(1));
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_wrong_password_is_permanent() {
    let url = url_of("CLUSTER").replace("://", "://stranger:guess@");
    let client = ClusterClient::new([url]).unwrap();
    assert_eq!(class_of(async || Ok(client.get_connection()?)).await, Class::Permanent);
    assert_eq!(class_of(async || Ok(client.get_async_connection().await?)).await, Class::Permanent);
}
