//! Which ways to send a write prove that it was not applied.

use retry_runtime::http::{ResponseExt, StatusError, WriteClient, WriteError};
use retry_runtime::{NotApplied, Verdict, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::logs::Logs;
use retry_tests::script::{refusing_address, secs};

use crate::http::client;
use crate::http_clients::Request;
use crate::redirects::writing_clients;
use crate::tries::{Class, class_of};

#[tokio::test]
async fn only_send_write_proves_that_a_429_or_a_refusal_was_not_applied() {
    let (_socket, refusing) = refusing_address().unwrap();
    let limited = Server::replying([Reply::status(429, &[])]).await.unwrap();
    for request in [Request::to(format!("http://{refusing}")), Request::to(&limited.url)] {
        for client in writing_clients() {
            assert_eq!(client.class_of(&request).await, Class::NotApplied, "{client:?}");
            let bare = Request { is_bare: true, ..request.clone() };
            assert_eq!(client.class_of(&bare).await, Class::Transient, "{client:?}");
        }
    }
}

#[test]
fn the_first_stop_for_lack_of_proof_warns_of_send_write() {
    #[retry(on = NotApplied, backoff = "none")]
    fn order(url: &str, is_bare: bool) -> anyhow::Result<()> {
        let client = WriteClient::new(reqwest::blocking::Client::builder().no_proxy())?;
        let post = client.post(url);
        drop(if is_bare { post.send()?.check_status()? } else { client.send_write(post)? });
        Ok(())
    }
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let warnings = |replies: [Reply; 2], is_bare| {
        let server = runtime.block_on(Server::replying(replies)).unwrap();
        let (_, logs) = Logs::capture(|| order(&server.url, is_bare));
        logs.matching("`send_write`").iter().filter(|line| line.starts_with("WARN")).count()
    };
    let (limited, redirect) = (Reply::status(429, &[]), Reply::status(303, &[("location", "/")]));
    assert_eq!(warnings([Reply::status(503, &[]), limited.clone()], true), 0);
    assert_eq!(warnings([redirect, limited.clone()], false), 0);
    assert_eq!(warnings([limited.clone(), limited.clone()], true), 1);
    assert_eq!(warnings([limited.clone(), limited], true), 0);
}

#[tokio::test]
async fn check_status_doubts_a_429_from_ureq_and_not_one_from_hyper() {
    let verdict = |error: StatusError| Verdict::of(&error);
    let limited = || hyper::Response::builder().status(429);
    let ureqs = limited().body(ureq::Body::builder().data("")).unwrap();
    let ureqs = verdict(ureqs.check_status().unwrap_err());
    assert!(ureqs.is_transient() && ureqs.is_throttled() && !ureqs.is_not_applied());
    assert!(verdict(limited().body(()).unwrap().check_status().unwrap_err()).is_not_applied());
}

#[tokio::test]
async fn a_transparent_wrapper_neither_adds_proof_nor_loses_it() {
    #[derive(Debug, thiserror::Error)]
    enum SdkError {
        #[error(transparent)]
        Bare(#[from] reqwest::Error),
        #[error(transparent)]
        Write(#[from] WriteError),
    }
    let (_socket, refusing) = refusing_address().unwrap();
    let post = || client().post(format!("http://{refusing}"));
    let bare = async || Ok(post().send().await.map_err(SdkError::from)?);
    assert_eq!(class_of(bare).await, Class::Transient);
    let watched = async || Ok(client().send_write(post()).await.map_err(SdkError::from)?);
    assert_eq!(class_of(watched).await, Class::NotApplied);
}

#[tokio::test]
async fn a_write_error_shows_the_status_the_hint_and_the_clients_error() {
    let limited = Server::replying([Reply::status(429, &[("retry-after", "7")])]).await.unwrap();
    let error = client().send_write(client().post(&limited.url)).await.unwrap_err();
    assert_eq!(error.status().unwrap(), 429);
    assert_eq!(Verdict::of(&error).retry_after(), Some(secs(7)));

    let (_socket, refusing) = refusing_address().unwrap();
    let error = client().send_write(client().post(format!("http://{refusing}"))).await.unwrap_err();
    assert!(error.get_ref().downcast_ref::<reqwest::Error>().unwrap().is_connect());
    assert!(format!("{:#}", anyhow::Error::from(error)).contains("the write was not applied"));
}
