//! The middleware inside a retried function, and a retried function beneath the middleware.

use std::io::{self, ErrorKind};

use hyper::{Request, Response};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, TransientError, Verdict, retry, retrying};
use retry_tests::script::Flaky;
use tower::{Layer, ServiceExt, service_fn};

use crate::client::{Client, Library, kinds};
use crate::server::{Server, status, with_header};
use crate::{BoxError, at_once};

async fn get_ok(client: &Client, server: &Server) -> Result<(), BoxError> {
    let answer = client.get(&server.url()).await?;
    if answer.starts_with("200") { Ok(()) } else { Err(TransientError::new(answer).into()) }
}

#[tokio::test]
async fn each_request_gets_all_its_attempts() {
    for kind in kinds() {
        let dead = Server::running(&[status(503)]);
        let flaky = Server::running(&vec![[status(503), status(200)]; 3].concat());
        let client = kind.with(at_once());
        let outcome = retrying!(backoff = "none", {
            get_ok(&client, &flaky).await.unwrap();
            get_ok(&client, &dead).await
        });
        assert!(outcome.is_err());
        assert_eq!((dead.count(), flaky.count()), (3 * 3, 6));
    }
}

#[tokio::test]
async fn an_enclosing_write_learns_that_a_redirected_post_may_have_been_applied() {
    #[retry(on = NotApplied, backoff = "none")]
    async fn order(client: &Client, server: &Server) -> io::Result<()> {
        client.post(&server.url()).await.unwrap();
        Err(ErrorKind::ConnectionRefused.into())
    }

    for kind in kinds().filter(|kind| kind.0 == Library::Reqwest) {
        let server = Server::running(&[with_header(303, "location", "/"), status(429)]);
        order(&kind.with(at_once()), &server).await.unwrap_err();
        assert_eq!(server.lines(), ["POST /", "GET /"]);

        let server = Server::running(&[status(429)]);
        order(&kind.with(at_once()), &server).await.unwrap_err();
        assert_eq!(server.count(), 3 * 3);
    }
}

#[tokio::test]
async fn a_function_beneath_the_layer_does_not_hide_an_unknown_outcome() {
    for (method, calls) in [("GET", 3 * 3), ("POST", 3)] {
        let flaky: &Flaky = Box::leak(Box::new(Flaky::down()));
        let service = service_fn(move |_: Request<String>| async move {
            retrying!(async { flaky.call() }).await.unwrap_err();
            Err::<Response<String>, _>(io::Error::from(ErrorKind::ConnectionRefused))
        });
        let request = Request::builder().method(method).body(String::new()).unwrap();
        let outcome = VirtualTime::new().run_async(at_once().layer(service).oneshot(request)).await;
        assert!(Verdict::of(&*outcome.unwrap_err()).is_not_applied());
        assert_eq!(flaky.calls(), calls);
    }
}
