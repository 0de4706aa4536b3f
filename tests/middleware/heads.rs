//! What is kept of a request's head, and read from it.

use hyper::{Request, Response};
use retry_runtime::{Budget, PerKey};
use tower::{ServiceBuilder, ServiceExt};

use crate::at_once;
use crate::client::reqwest_client;
use crate::server::{Act, Server, status};

#[tokio::test]
async fn a_retry_has_the_requests_extensions_and_every_value_of_a_header() {
    let (report, seen) = std::sync::mpsc::channel();
    let service = tower::service_fn(move |request: Request<String>| {
        report.send(format!("{request:?} {:?}", request.extensions().get::<u8>())).unwrap();
        async { Response::builder().status(503).body(String::new()) }
    });
    let mut secret = hyper::header::HeaderValue::from_static("secret");
    secret.set_sensitive(true);
    let request = Request::put("/a?b").version(hyper::Version::HTTP_2).extension(7_u8);
    let request =
        request.header("x", "1").header("y", secret).header("x", "2").body("text".to_owned());
    ServiceBuilder::new()
        .layer(at_once())
        .service(service)
        .oneshot(request.unwrap())
        .await
        .unwrap();
    let first = r#"Request { method: PUT, uri: /a?b, version: HTTP/2.0, headers: {"x": "1", "x": "2", "y": Sensitive}, body: "text" } Some(7)"#;
    assert_eq!(seen.try_iter().collect::<Vec<_>>(), [first; 3]);
}

#[tokio::test]
async fn reqwest_sends_a_retry_to_the_very_same_url() {
    let server = Server::running(&[status(503)]);
    let budgets = PerKey::new(|| Budget::new(5, 0.0));
    let client = reqwest_client(hyper::Version::HTTP_11, at_once().budget(budgets.clone())).build();
    let mut url: reqwest::Url = server.url().parse().unwrap();
    url.path_segments_mut().unwrap().extend(["a/b", "é %2e", "", "@:^|"]);
    url.query_pairs_mut().append_pair("q", "#&/");
    assert_eq!(*client.get(url.clone()).send().await.unwrap().url(), url);
    assert_eq!(server.lines(), vec![format!("GET {}", url.path()); 3]);
    assert_eq!(budgets.get(server.port.address().to_string()).available(), 3);
}

#[tokio::test]
async fn one_host_has_one_key_however_its_url_is_written() {
    let budgets = PerKey::new(|| Budget::new(100, 0.0));
    let stub = tower::service_fn(async |_: Request<String>| {
        Response::builder().status(503).body(String::new())
    });
    let service = ServiceBuilder::new().layer(at_once().budget(budgets.clone())).service(stub);
    for url in [
        "https://host.test/a",
        "https://u:1@HOST.test:443",
        "http://host.test",
        "http://[::1]",
        "http://[::1]:80",
    ] {
        service.clone().oneshot(Request::get(url).body(String::new()).unwrap()).await.unwrap();
    }
    let left =
        ["host.test:443", "host.test:80", "[::1]:80"].map(|key| budgets.get(key).available());
    assert_eq!((left, budgets.key_count()), ([96, 98, 96], 3));
}

#[tokio::test]
async fn grpc_details_that_cannot_be_read_cause_no_panic_and_the_code_still_decides() {
    // A `RetryInfo` whose wait is the most negative number of seconds.
    let extreme = "GjkKKHR5cGUuZ29vZ2xlYXBpcy5jb20vZ29vZ2xlLnJwYy5SZXRyeUluZm8SDQoLCICAgICAgICAgAE";
    for kind in crate::client::kinds() {
        for details in ["CAMS_-8", "=", "AAAA", extreme] {
            for (code, attempts) in [("3", 1), ("14", 3)] {
                let headers = [("grpc-status", code), ("grpc-status-details-bin", details)];
                let headers = headers.map(|(name, value)| (name, value.into()));
                let server = Server::running(&[Act::Answer(200, headers.into())]);
                kind.with(at_once()).get(&server.url()).await.unwrap();
                assert_eq!(server.count(), attempts, "{code} {details}");
            }
        }
    }
}
