//! A generated tonic client under the layer.

use std::sync::{Arc, Mutex};

use retry_runtime::http::{HttpRetry, HttpRetryService};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Backoff, CircuitBreaker, Hedge, Policy, Verdict};
use retry_tests::script::{millis, secs};
use tokio::sync::oneshot;
use tonic::metadata::MetadataMap;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tower::ServiceBuilder;

use crate::server::{self, Port};
use crate::{at_once, patient};

/// Fails with each status in turn, or hangs for a `None`, and then succeeds.
#[derive(Default)]
struct Service {
    faults: Vec<Option<Status>>,
    received: Mutex<Vec<String>>,
    metadata: Mutex<Vec<MetadataMap>>,
}

#[tonic::async_trait]
impl Health for Service {
    type WatchStream = futures::stream::Empty<Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        let number = self.count();
        self.metadata.lock().unwrap().push(request.metadata().clone());
        self.received.lock().unwrap().push(request.into_inner().service);
        match self.faults.get(number) {
            Some(Some(status)) => Err(status.clone()),
            Some(None) => std::future::pending().await,
            None => Ok(Response::new(HealthCheckResponse { status: 1 })),
        }
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Ok(Response::new(futures::stream::empty()))
    }
}

impl Service {
    /// Gives a future that shuts the server down.
    fn serve(self: &Arc<Self>, port: &Port) -> impl Future<Output = ()> + use<> {
        let (stop, stopped) = oneshot::channel::<()>();
        let task = tokio::spawn(Server::builder().serve_with_incoming_shutdown(
            HealthServer::from_arc(Arc::clone(self)),
            TcpIncoming::from(port.listen()),
            async { drop(stopped.await) },
        ));
        async {
            drop(stop);
            task.await.unwrap().unwrap();
        }
    }

    fn count(&self) -> usize {
        self.received.lock().unwrap().len()
    }
}

type Client = HealthClient<HttpRetryService<Channel>>;

fn endpoint(port: &Port) -> Endpoint {
    Endpoint::from_shared(port.url()).unwrap()
}

fn client(endpoint: &Endpoint, retry: HttpRetry) -> Client {
    HealthClient::new(ServiceBuilder::new().layer(retry).service(endpoint.connect_lazy()))
}

async fn check(mut client: Client, name: String) -> Result<i32, Status> {
    Ok(client.check(HealthCheckRequest { service: name }).await?.into_inner().status)
}

/// Gives the outcome of one call, and how many times the server received it.
async fn call(
    retry: HttpRetry,
    faults: &[Option<Status>],
    size: usize,
) -> (Result<i32, Code>, usize) {
    let (service, port) =
        (Arc::new(Service { faults: faults.to_vec(), ..Service::default() }), Port::new());
    let (_server, name) = (service.serve(&port), "x".repeat(size));
    let outcome = check(client(&endpoint(&port), retry), name.clone()).await;
    assert!(service.received.lock().unwrap().iter().all(|received| *received == name));
    (outcome.map_err(|status| status.code()), service.count())
}

fn failing(code: Code, times: usize) -> Vec<Option<Status>> {
    vec![Some(Status::new(code, "scripted")); times]
}

#[tokio::test]
async fn a_status_is_retried_if_it_is_transient_and_the_call_is_declared_safe() {
    let (safe, unavailable) = (at_once().idempotent(), Code::Unavailable);
    assert_eq!(call(safe.clone(), &failing(unavailable, 2), 10).await, (Ok(1), 3));
    assert_eq!(call(safe.clone(), &failing(unavailable, 3), 10).await, (Err(unavailable), 3));
    for code in [Code::NotFound, Code::Internal] {
        assert_eq!(call(safe.clone(), &failing(code, 1), 10).await, (Err(code), 1));
    }
    assert_eq!(call(at_once(), &failing(unavailable, 1), 10).await, (Err(unavailable), 1));
    assert_eq!(call(safe, &failing(unavailable, 1), 100_000).await, (Err(unavailable), 1));
}

#[tokio::test]
async fn pushback_sets_the_wait_or_forbids_the_retry() {
    let pushing_back = |millis: &str| {
        let mut status = Status::resource_exhausted("later");
        status.metadata_mut().insert("grpc-retry-pushback-ms", millis.parse().unwrap());
        [Some(status)]
    };
    let (time, safe) = (VirtualTime::new(), at_once().idempotent());
    assert_eq!(time.run_async(call(safe.clone(), &pushing_back("4000"), 10)).await, (Ok(1), 2));
    assert!((secs(4)..secs(5)).contains(&time.elapsed()));
    assert_eq!(call(safe, &pushing_back("-1"), 10).await, (Err(Code::ResourceExhausted), 1));
}

#[tokio::test]
async fn a_slow_call_is_hedged_only_if_it_is_declared_safe() {
    let hedged = at_once().hedge(Hedge::after(millis(200)));
    assert_eq!(call(hedged.clone().idempotent(), &[None], 10).await, (Ok(1), 2));
    let (outcome, received) = call(hedged.attempt_timeout(millis(500)), &[None], 10).await;
    assert!(outcome.is_err() && received <= 1);
}

#[tokio::test]
async fn the_channels_own_timeout_is_retried() {
    let (service, port) =
        (Arc::new(Service { faults: vec![None], ..Service::default() }), Port::new());
    let _server = service.serve(&port);
    let client = client(&endpoint(&port).timeout(millis(300)), patient().idempotent());
    assert_eq!(check(client, String::new()).await.unwrap(), 1);
    assert!(service.count() >= 2);
}

#[tokio::test]
async fn a_proxys_error_page_is_retried() {
    let proxy = server::Server::running(&[server::status(502)]);
    check(client(&endpoint(&proxy.port), at_once().idempotent()), "x".into()).await.unwrap_err();
    assert_eq!(proxy.lines(), ["POST /grpc.health.v1.Health/Check"; 3]);
}

#[tokio::test]
async fn a_restart_is_ridden_out_with_no_declaration_and_the_call_arrives_once() {
    let (service, port) = (Arc::new(Service::default()), Port::new());
    let (shut_down, client) = (service.serve(&port), client(&endpoint(&port), patient()));
    check(client.clone(), "before".into()).await.unwrap();
    shut_down.await;
    let during = tokio::spawn(check(client, "during".into()));
    tokio::time::sleep(millis(100)).await;
    assert!(!during.is_finished());
    let _server = service.serve(&port);
    assert_eq!(during.await.unwrap().unwrap(), 1);
    assert_eq!(*service.received.lock().unwrap(), ["before", "during"]);
}

#[tokio::test]
async fn channels_under_one_layer_have_guards_of_their_own() {
    let retry = at_once().breaker(CircuitBreaker::consecutive(1, secs(3600)));
    let (service, dead, healthy) = (Arc::new(Service::default()), Port::new(), Port::new());
    let _server = service.serve(&healthy);
    let (dead, healthy) =
        (client(&endpoint(&dead), retry.clone()), client(&endpoint(&healthy), retry));
    assert_eq!(check(dead.clone(), String::new()).await.unwrap_err().code(), Code::Unavailable);
    let refusal = check(dead, String::new()).await.unwrap_err();
    assert_eq!(Verdict::of(&refusal).reason(), Some("nested circuit open"));
    assert_eq!(check(healthy, String::new()).await.unwrap(), 1);
}

fn with_deadline(limit: std::time::Duration) -> Request<HealthCheckRequest> {
    let mut request = Request::new(HealthCheckRequest::default());
    request.set_timeout(limit);
    request
}

#[tokio::test]
async fn a_deadline_bounds_the_whole_call_and_each_attempt_sends_what_is_left() {
    let faults = failing(Code::Unavailable, 9);
    let (service, port) = (Arc::new(Service { faults, ..Service::default() }), Port::new());
    let _server = service.serve(&port);
    let policy = Policy::new().max_attempts(9).backoff(Backoff::Fixed).base_delay(secs(20));
    let mut client = client(&endpoint(&port), HttpRetry::new(policy).idempotent());
    let outcome = VirtualTime::new().run_async(client.check(with_deadline(secs(50)))).await;
    assert_eq!(outcome.unwrap_err().code(), Code::Unavailable);

    let sent = |name| {
        let metadata = service.metadata.lock().unwrap();
        let values = metadata.iter().map(|it| it.get(name).map_or("", |it| it.to_str().unwrap()));
        values.map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(sent("grpc-timeout"), ["50000000u", "30000000u", "10000000u"]);
    assert_eq!(sent("grpc-previous-rpc-attempts"), ["", "1", "2"]);
}

#[tokio::test]
async fn a_deadline_that_passes_in_an_attempt_gives_the_status_that_tonic_does() {
    let (service, port) =
        (Arc::new(Service { faults: vec![None; 9], ..Service::default() }), Port::new());
    let _server = service.serve(&port);
    let mut client = client(&endpoint(&port), patient().idempotent());
    let status = client.check(with_deadline(millis(200))).await.unwrap_err();
    assert_eq!((status.code(), status.message()), (Code::Cancelled, "Timeout expired"));
    assert!(service.count() <= 1);
}
