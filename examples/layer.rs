//! A tonic client that waits for a server which is still starting.
//!
//!     cargo run --example layer --features middleware

use std::time::Duration;

use retry_runtime::Policy;
use retry_runtime::http::HttpRetry;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tower::ServiceBuilder;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let (socket, address) = retry_tests::script::refusing_address()?;
    tokio::spawn(async move {
        tokio::time::sleep(Duration::from_millis(300)).await;
        let (incoming, (_reporter, health)) =
            (socket.listen(8)?, tonic_health::server::health_reporter());
        anyhow::Ok(
            Server::builder().serve_with_incoming(health, TcpIncoming::from(incoming)).await?,
        )
    });

    let channel = Endpoint::from_shared(format!("http://{address}"))?.connect_lazy();
    let retry = HttpRetry::new(Policy::new().max_elapsed(Duration::from_secs(30))).idempotent();
    let mut client = HealthClient::new(ServiceBuilder::new().layer(retry).service(channel));

    let health = client.check(HealthCheckRequest::default()).await?.into_inner();
    println!("=> {:?}", health.status());
    Ok(())
}
