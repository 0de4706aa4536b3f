//! Every HTTP client behind one call, which posts to a URL and reads the reply as JSON.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::Method;
use hyper::body::Bytes;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector, dns};
use hyper_util::rt::TokioExecutor;
use retry_runtime::http::{ResponseExt, UreqRequestExt, WriteClient};
use retry_tests::script::secs;
use tokio::task::spawn_blocking;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

use crate::sockets::failed_lookup;
use crate::tries::{Class, class_of};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    Reqwest,
    ReqwestBlocking,
    Reqwest012,
    Reqwest012Blocking,
    Middleware,
    Hyper,
    Ureq,
}

#[derive(Clone, Default)]
pub struct Request {
    pub url: String,
    pub timeout: Option<Duration>,
    pub proxy: Option<String>,
    /// The only certificate to trust, if any.
    pub root: Option<CertificateDer<'static>>,
    pub is_http2: bool,
    /// Whether to send with the client's own method, and not with `send_write`.
    pub is_bare: bool,
    /// In place of `POST`, for reqwest.
    pub method: Option<Method>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn to(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(secs(60))
    }
}

/// Builds a client of either version, async or blocking, but for its roots.
macro_rules! builder {
    ($reqwest:ident, $client:ty, $request:ident) => {{
        let mut builder = <$client>::builder().no_proxy().timeout($request.timeout());
        if let Some(proxy) = &$request.proxy {
            builder = builder.proxy($reqwest::Proxy::all(proxy)?);
        }
        if $request.is_http2 {
            builder = builder.http2_prior_knowledge();
        }
        builder.dns_resolver(Arc::new(NoNames))
    }};
}

macro_rules! reqwest_0_13 {
    ($client:ty, $request:ident) => {{
        let roots = $request.root.iter().map(|root| reqwest::Certificate::from_der(root).unwrap());
        WriteClient::new(builder!(reqwest, $client, $request).tls_certs_only(roots))?
    }};
}

macro_rules! reqwest_0_12 {
    ($client:ty, $request:ident) => {{
        let mut builder = builder!(reqwest_0_12, $client, $request);
        if let Some(root) = &$request.root {
            builder = builder.add_root_certificate(reqwest_0_12::Certificate::from_der(root)?);
        }
        WriteClient::new(builder)?
    }};
}

macro_rules! post {
    ($client:ident, $request:ident) => {
        $client
            .request($request.method.clone().unwrap_or(Method::POST), &$request.url)
            .body($request.body.clone())
    };
}

/// Sends with `send_write`, or if the request is bare with `send` and this check of the status.
macro_rules! send {
    ($client:ident, $request:ident, $check:ident $(, $await:tt)?) => {{
        let post = post!($client, $request);
        if $request.is_bare {
            post.send()$(.$await)??.$check()?
        } else {
            $client.send_write(post)$(.$await)??
        }
    }};
}

impl Client {
    pub const ALL: [Self; 7] = [
        Self::Reqwest,
        Self::ReqwestBlocking,
        Self::Reqwest012,
        Self::Reqwest012Blocking,
        Self::Middleware,
        Self::Hyper,
        Self::Ureq,
    ];

    /// What it makes of a fault of this class. reqwest-middleware's own `send` proves nothing.
    pub fn sees(self, class: Class) -> Class {
        if (self, class) == (Self::Middleware, Class::NotApplied) {
            Class::Transient
        } else {
            class
        }
    }

    pub async fn class_of(self, request: &Request) -> Class {
        class_of(async || self.post(request.clone()).await).await
    }

    pub async fn post(self, request: Request) -> anyhow::Result<Vec<u32>> {
        Ok(match self {
            Self::Reqwest => {
                let client = reqwest_0_13!(reqwest::Client, request);
                send!(client, request, check_status, await).json().await?
            }
            Self::Reqwest012 => {
                let client = reqwest_0_12!(reqwest_0_12::Client, request);
                send!(client, request, error_for_status, await).json().await?
            }
            Self::Middleware => {
                let client = reqwest_0_13!(reqwest::Client, request);
                let client = reqwest_middleware::ClientBuilder::new(client.into_inner()).build();
                post!(client, request).send().await?.error_for_status()?.json().await?
            }
            Self::Hyper => tokio::time::timeout(request.timeout(), with_hyper(&request)).await??,
            blocking => spawn_blocking(move || blocking.post_blocking(&request)).await??,
        })
    }

    /// These stream the body into the parser, which hides a fault in other ways than `json` does.
    fn post_blocking(self, request: &Request) -> anyhow::Result<Vec<u32>> {
        Ok(match self {
            Self::ReqwestBlocking => {
                let client = reqwest_0_13!(reqwest::blocking::Client, request);
                serde_json::from_reader(send!(client, request, error_for_status))?
            }
            Self::Reqwest012Blocking => {
                let client = reqwest_0_12!(reqwest_0_12::blocking::Client, request);
                send!(client, request, check_status).json()?
            }
            _ => {
                let (post, body) = (ureq_agent(request)?.post(&request.url), &request.body[..]);
                let mut response =
                    if request.is_bare { post.send(body)? } else { post.send_write(body)? };
                response.body_mut().read_json()?
            }
        })
    }
}

async fn with_hyper(request: &Request) -> anyhow::Result<Vec<u32>> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(request.root.clone());
    let tls = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let tls = hyper_rustls::HttpsConnectorBuilder::new().with_tls_config(tls);
    let tls = tls.https_or_http().enable_http1();
    let mut tcp = HttpConnector::new_with_resolver(NoNames);
    tcp.enforce_http(!request.url.starts_with("https:"));
    match &request.proxy {
        Some(proxy) => through(tls.wrap_connector(Tunnel::new(proxy.parse()?, tcp)), request).await,
        None if request.url.starts_with("https:") => {
            through(tls.wrap_connector(tcp), request).await
        }
        None => through(tcp, request).await,
    }
}

async fn through(
    connector: impl Connect + Clone + Send + Sync + 'static,
    request: &Request,
) -> anyhow::Result<Vec<u32>> {
    let mut builder = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    let client = builder.http2_only(request.is_http2).build(connector);
    let post = hyper::Request::post(&request.url).body(Full::<Bytes>::default())?;
    let body = client.request(post).await?.check_status()?.collect().await?;
    Ok(serde_json::from_slice(&body.to_bytes())?)
}

fn ureq_agent(request: &Request) -> anyhow::Result<ureq::Agent> {
    let roots = request.root.iter().map(|root| ureq::tls::Certificate::from_der(root).to_owned());
    let config = ureq::Agent::config_builder()
        .tls_config(ureq::tls::TlsConfig::builder().root_certs(roots.into()).build())
        .proxy(request.proxy.as_deref().map(ureq::Proxy::new).transpose()?)
        .timeout_global(Some(request.timeout()));
    Ok(ureq::Agent::with_parts(config.build(), DefaultConnector::new(), NoNames))
}

/// A resolver that fails for every name. Its message holds the name, as some resolvers' do.
#[derive(Clone, Debug)]
struct NoNames;

macro_rules! resolve {
    ($($reqwest:ident),*) => {$(
        impl $reqwest::dns::Resolve for NoNames {
            fn resolve(&self, name: $reqwest::dns::Name) -> $reqwest::dns::Resolving {
                Box::pin(async move { Err(format!("no answer for {}", name.as_str()).into()) })
            }
        }
    )*};
}

resolve!(reqwest, reqwest_0_12);

impl tower_service::Service<dns::Name> for NoNames {
    type Response = std::iter::Empty<SocketAddr>;
    type Error = io::Error;
    type Future = std::future::Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: dns::Name) -> Self::Future {
        std::future::ready(Err(failed_lookup()))
    }
}

impl Resolver for NoNames {
    fn resolve(
        &self,
        uri: &hyper::Uri,
        _: &ureq::config::Config,
        _: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let address = uri.authority().and_then(|authority| authority.as_str().parse().ok());
        let mut addresses = self.empty();
        addresses.push(address.ok_or_else(failed_lookup)?);
        Ok(addresses)
    }
}
