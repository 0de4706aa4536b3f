//! An API client whose error has a status and a body, and which renews its token on a 401.
//!
//!     cargo run --example api_client --features http

use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode};
use retry_runtime::http::ResponseExt;
use retry_runtime::{Classify, TransientError, retry};
use retry_tests::http_server::{Reply, Server};

#[derive(Debug, thiserror::Error, Classify)]
enum ApiError {
    #[error("{status}: {body}")]
    #[classify(status = status, after = wait)]
    Rejected { status: StatusCode, wait: Option<Duration>, body: String },
    #[error(transparent)]
    Transport(#[from] reqwest::Error),
}

async fn send(request: RequestBuilder) -> Result<String, ApiError> {
    match request.send().await?.check_status_and_body().await {
        Ok(response) => Ok(response.text().await?),
        Err(error) => Err(ApiError::Rejected {
            status: error.status(),
            wait: error.retry_after(),
            body: String::from_utf8_lossy(error.body()).into(),
        }),
    }
}

struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl Client {
    /// If the token cannot be renewed, the `?` in the hook ends the call with that error.
    #[retry(
        max_attempts = 4,
        on = TransientError | ApiError::Rejected { status: StatusCode::UNAUTHORIZED, .. },
        on_retry = |error, _| if let ApiError::Rejected { status: StatusCode::UNAUTHORIZED, .. } = error {
            self.token = self.log_in().await?;
        },
    )]
    async fn get(&mut self, path: &str) -> Result<String, ApiError> {
        send(self.http.get(format!("{}{path}", self.url)).bearer_auth(&self.token)).await
    }

    #[retry(on = TransientError)]
    async fn log_in(&self) -> Result<String, ApiError> {
        send(self.http.post(format!("{}/token", self.url))).await
    }
}

fn refusal(status: StatusCode, body: &'static str) -> Reply {
    let mut response = hyper::Response::new(body.into());
    *response.status_mut() = status;
    Reply::Respond(response)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let server = Server::replying([
        refusal(StatusCode::UNAUTHORIZED, "the token has expired"),
        Reply::ok("fresh"),
        Reply::status(429, &[("retry-after", "0.2")]),
        Reply::ok("the report"),
        refusal(StatusCode::NOT_FOUND, "no such page"),
        refusal(StatusCode::UNAUTHORIZED, "the token was revoked"),
        refusal(StatusCode::FORBIDDEN, "the account is closed"),
    ])
    .await?;
    let http = reqwest::Client::builder().timeout(Duration::from_secs(10)).no_proxy().build()?;
    let mut client = Client { http, url: server.url.clone(), token: "stale".into() };

    for (path, expected) in [
        ("/report", "the report"),
        ("/missing", "404 Not Found: no such page"),
        ("/report", "403 Forbidden: the account is closed"),
    ] {
        let outcome = client.get(path).await.unwrap_or_else(|error| error.to_string());
        println!("=> {outcome}");
        assert_eq!(outcome, expected);
    }

    let received: Vec<_> = (server.received().iter())
        .map(|request| match request.headers().get("authorization") {
            Some(token) => {
                format!("{} {}", request.uri(), String::from_utf8_lossy(token.as_bytes()))
            }
            None => request.uri().to_string(),
        })
        .collect();
    assert_eq!(
        received,
        [
            "/report Bearer stale",
            "/token",
            "/report Bearer fresh",
            "/report Bearer fresh",
            "/missing Bearer fresh",
            "/report Bearer fresh",
            "/token",
        ]
    );
    Ok(())
}

#[cfg(feature = "virtual-time")]
#[tokio::test]
async fn no_fault_keeps_the_client_from_its_report() {
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    retry_runtime::test_util::sweep_async(async |time| {
        time.supply_errors(|_| ApiError::Rejected {
            status: StatusCode::SERVICE_UNAVAILABLE,
            wait: None,
            body: String::new(),
        });
        let server = Server::start(|request, _| match request.headers().get("authorization") {
            None => Reply::ok("fresh"),
            Some(token) if token == "Bearer fresh" => Reply::ok("the report"),
            Some(_) => refusal(StatusCode::UNAUTHORIZED, "the token has expired"),
        })
        .await
        .unwrap();
        let mut client =
            Client { http: http.clone(), url: server.url.clone(), token: "stale".into() };
        assert_eq!(time.run_async(client.get("/report")).await.unwrap(), "the report");
    })
    .await;
}
