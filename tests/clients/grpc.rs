use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{TransientError, Verdict, retry};
use retry_tests::script::{millis, refusing_address, secs};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tonic_types::{ErrorDetails, StatusExt};

use crate::tries::{Class, class_of};

/// Answers every call with `status`, or never if there is none.
#[derive(Default)]
struct Service {
    status: Option<Status>,
    calls: AtomicUsize,
    called: Notify,
}

#[tonic::async_trait]
impl Health for Service {
    type WatchStream = futures::stream::Empty<Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        self.calls.fetch_add(1, SeqCst);
        self.called.notify_one();
        match &self.status {
            Some(status) => Err(status.clone()),
            None => std::future::pending().await,
        }
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Ok(Response::new(futures::stream::empty()))
    }
}

async fn serve(status: Option<Status>) -> (Arc<Service>, SocketAddr) {
    let (service, listener) = (
        Arc::new(Service { status, ..Service::default() }),
        TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let address = listener.local_addr().unwrap();
    let server = HealthServer::from_arc(Arc::clone(&service));
    tokio::spawn(
        tonic::transport::Server::builder()
            .serve_with_incoming(server, TcpIncoming::from(listener)),
    );
    (service, address)
}

pub fn endpoint(address: SocketAddr) -> Endpoint {
    Endpoint::from_shared(format!("http://{address}")).unwrap()
}

pub async fn check(channel: Channel) -> Result<(), Status> {
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.map(drop)
}

pub async fn class_at(endpoint: Endpoint) -> Class {
    class_of(async || Ok(check(endpoint.connect_lazy()).await?)).await
}

#[tokio::test]
async fn codes() {
    use Code::*;

    let table: [(Class, &[Code]); 3] = [
        (Class::Transient, &[Unavailable, Aborted, DeadlineExceeded]),
        (Class::Unknown, &[ResourceExhausted, Internal, Unknown, Cancelled]),
        (
            Class::Permanent,
            &[
                InvalidArgument,
                NotFound,
                AlreadyExists,
                PermissionDenied,
                FailedPrecondition,
                Unauthenticated,
                Unimplemented,
            ],
        ),
    ];
    for (class, code) in
        table.into_iter().flat_map(|(class, codes)| codes.iter().map(move |code| (class, *code)))
    {
        let (service, address) = serve(Some(Status::new(code, "scripted"))).await;
        assert_eq!(
            (class_at(endpoint(address)).await, service.calls.load(SeqCst)),
            (class, class.runs()),
            "{code:?}"
        );
    }
}

/// The waits of a call of two attempts, to a server that always answers with `status`.
async fn waits_after(status: Status) -> Vec<Duration> {
    #[retry(max_attempts = 2, on = TransientError)]
    async fn call(channel: Channel) -> Result<(), Status> {
        check(channel).await
    }
    let code = status.code();
    let (time, (service, address)) = (VirtualTime::new(), serve(Some(status)).await);
    let error = time.run_async(call(endpoint(address).connect_lazy())).await.unwrap_err();
    assert_eq!((error.code(), service.calls.load(SeqCst)), (code, 1 + time.waits().len()));
    time.waits()
}

#[tokio::test]
async fn retry_info() {
    let asking = |code, wait| {
        Status::with_error_details(code, "busy", ErrorDetails::with_retry_info(Some(wait)))
    };
    for code in [Code::Unavailable, Code::ResourceExhausted, Code::Internal] {
        let waits = waits_after(asking(code, secs(7))).await;
        assert!(matches!(waits[..], [wait] if wait >= secs(7)), "{code:?}: {waits:?}");
    }
    assert!(waits_after(asking(Code::NotFound, secs(7))).await.is_empty());
    assert!(waits_after(asking(Code::Unavailable, Duration::MAX)).await.is_empty());

    let unreadable = Status::with_details(Code::Unavailable, "busy", vec![0xFF; 9].into());
    assert!(matches!(waits_after(unreadable).await[..], [wait] if wait < secs(7)));
}

#[tokio::test]
async fn only_an_exhausted_resource_with_a_wait_is_throttled() {
    for (code, wait, is_throttled) in [
        (Code::ResourceExhausted, Some(secs(1)), true),
        (Code::ResourceExhausted, None, false),
        (Code::Unavailable, Some(secs(1)), false),
    ] {
        let status = Status::with_error_details(code, "busy", ErrorDetails::with_retry_info(wait));
        let (_, address) = serve(Some(status)).await;
        let verdict = Verdict::of(&check(endpoint(address).connect_lazy()).await.unwrap_err());
        assert_eq!((verdict.is_throttled(), verdict.is_not_applied()), (is_throttled, false));
    }
}

#[tokio::test]
async fn pushback() {
    let waits_for = async |code, pushback: &'static str| {
        let mut status = Status::new(code, "busy");
        status.metadata_mut().insert("grpc-retry-pushback-ms", pushback.parse().unwrap());
        waits_after(status).await
    };
    for code in [Code::Unavailable, Code::ResourceExhausted] {
        assert!(
            matches!(waits_for(code, "5000").await[..], [wait] if (secs(5)..=millis(5500)).contains(&wait))
        );
        for stop in ["-1", "soon", "", "2147483648", "60001"] {
            assert!(waits_for(code, stop).await.is_empty(), "{stop}");
        }
    }
    assert!(waits_for(Code::NotFound, "5").await.is_empty());
}

#[tokio::test]
async fn a_refused_connection_was_not_applied() {
    let (_socket, address) = refusing_address().unwrap();
    assert_eq!(class_at(endpoint(address)).await, Class::NotApplied);
    assert_eq!(class_of(async || Ok(endpoint(address).connect().await?)).await, Class::NotApplied);
}

#[tokio::test]
async fn a_timeout_of_the_channel_or_the_request_is_transient() {
    let (service, address) = serve(None).await;
    let by_request = class_of(async || {
        let mut request = Request::new(HealthCheckRequest::default());
        request.set_timeout(millis(1500));
        Ok(HealthClient::new(endpoint(address).connect_lazy()).check(request).await?)
    });
    let classes = tokio::join!(class_at(endpoint(address).timeout(millis(1500))), by_request);
    assert_eq!(
        (classes, service.calls.load(SeqCst)),
        ((Class::Transient, Class::Transient), 2 * Class::Transient.runs())
    );
}

#[tokio::test]
async fn a_connection_dropped_during_the_call_is_transient() {
    for resets in [false, true] {
        let ((service, address), proxy) =
            (serve(None).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
        let (proxy_address, watched) = (proxy.local_addr().unwrap(), Arc::clone(&service));
        tokio::spawn(async move {
            while let Ok((mut client, _)) = proxy.accept().await {
                let mut server = TcpStream::connect(address).await.unwrap();
                tokio::select! {
                    _ = tokio::io::copy_bidirectional(&mut client, &mut server) => {}
                    () = watched.called.notified() => {}
                }
                if resets {
                    client.set_zero_linger().unwrap();
                }
            }
        });
        assert_eq!(
            (class_at(endpoint(proxy_address)).await, service.calls.load(SeqCst)),
            (Class::Transient, Class::Transient.runs())
        );
    }
}
