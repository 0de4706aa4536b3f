use std::sync::Arc;

use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;

use crate::tries::{Class, class_of};

/// The class of a request to a peer that treats each connection so, checked against their number.
pub async fn class_against(
    peer: impl AsyncFn(TcpStream),
    request: impl AsyncFn(String) -> anyhow::Result<()>,
) -> Class {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, mut connections) = (format!("https://{}", listener.local_addr().unwrap()), 0);
    let serve = async {
        while let Ok((stream, _)) = listener.accept().await {
            connections += 1;
            peer(stream).await;
        }
    };
    let class = tokio::select! {
        class = class_of(async || request(url.clone()).await) => class,
        () = serve => panic!("the server stopped"),
    };
    assert_eq!(connections, class.runs());
    class
}

pub async fn present_untrusted_certificate(stream: TcpStream) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let (chain, key) = (
        vec![identity.cert.der().clone()],
        identity.signing_key.serialize_der().try_into().unwrap(),
    );
    let builder = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .unwrap();
    assert!(TlsAcceptor::from(Arc::new(config)).accept(stream).await.is_err());
}

async fn get(url: String) -> anyhow::Result<()> {
    crate::http::client().get(url).send().await?;
    Ok(())
}

#[tokio::test]
async fn an_untrusted_certificate_is_permanent() {
    assert_eq!(class_against(present_untrusted_certificate, get).await, Class::Permanent);
}

#[tokio::test]
async fn a_peer_that_closes_in_the_handshake_applied_nothing() {
    let hang_up =
        async |mut stream: TcpStream| assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
    assert_eq!(class_against(hang_up, get).await, Class::NotApplied);
}

#[cfg(feature = "grpc")]
#[tokio::test]
async fn an_untrusted_certificate_is_permanent_for_tonic_too() {
    use tonic::transport::{ClientTlsConfig, Endpoint};

    let call = async |url: String| {
        let channel =
            Endpoint::from_shared(url)?.tls_config(ClientTlsConfig::new())?.connect_lazy();
        Ok(crate::grpc::check(channel).await?)
    };
    assert_eq!(class_against(present_untrusted_certificate, call).await, Class::Permanent);
}
