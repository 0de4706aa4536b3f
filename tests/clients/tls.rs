//! Each fault of a TLS handshake against each client.

use std::sync::Arc;

use rcgen::{CertifiedKey, KeyPair};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::version::{TLS12, TLS13};
use tokio_rustls::rustls::{RootCertStore, ServerConfig, SupportedProtocolVersion};

use crate::http_clients::{Client, Request};
use crate::tries::{Class, class_of};

/// The class of a request to a peer that treats each connection so, checked against their number.
async fn class_against<T>(
    peer: impl AsyncFn(TcpStream),
    request: impl AsyncFn(String) -> anyhow::Result<T>,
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

fn identity() -> CertifiedKey<KeyPair> {
    rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap()
}

/// Presents `identity`, and demands a certificate, which no client here has.
fn strict_peer(
    identity: &CertifiedKey<KeyPair>,
    version: &'static SupportedProtocolVersion,
) -> impl AsyncFn(TcpStream) + use<> {
    let (provider, certificate) = (Arc::new(aws_lc_rs::default_provider()), identity.cert.der());
    let mut roots = RootCertStore::empty();
    roots.add(certificate.clone()).unwrap();
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider));
    let key = identity.signing_key.serialize_der().try_into().unwrap();
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[version])
        .unwrap()
        .with_client_cert_verifier(verifier.build().unwrap())
        .with_single_cert(vec![certificate.clone()], key)
        .unwrap();
    config.alpn_protocols = vec![b"http/1.1".into(), b"h2".into()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    async move |mut stream| {
        assert!(acceptor.accept(&mut stream).await.is_err());
        // Lets the client close first, so that it sees the alert and not a reset.
        let _ = stream.read_to_end(&mut Vec::new()).await;
    }
}

#[tokio::test]
async fn an_untrusted_certificate_is_permanent() {
    let (peer, root) = (strict_peer(&identity(), &TLS13), Some(identity().cert.der().clone()));
    for client in Client::ALL {
        let post =
            async |url| client.post(Request { root: root.clone(), ..Request::to(url) }).await;
        assert_eq!(class_against(&peer, post).await, Class::Permanent, "{client:?}");
    }
}

#[tokio::test]
async fn a_refused_client_certificate_is_permanent() {
    let identity = identity();
    let root = Some(identity.cert.der().clone());
    for version in [&TLS12, &TLS13] {
        for client in Client::ALL {
            let post =
                async |url| client.post(Request { root: root.clone(), ..Request::to(url) }).await;
            let class = class_against(strict_peer(&identity, version), post).await;
            assert_eq!(class, Class::Permanent, "{client:?}: {version:?}");
        }
    }
}

#[tokio::test]
async fn a_peer_that_closes_or_has_an_internal_error_in_the_handshake_applied_nothing() {
    const INTERNAL_ERROR_ALERT: &[u8] = &[21, 3, 3, 0, 2, 2, 80];

    let root = Some(identity().cert.der().clone());
    for answer in [&[], INTERNAL_ERROR_ALERT] {
        let peer = async |mut stream: TcpStream| {
            assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
            stream.write_all(answer).await.unwrap();
        };
        for client in Client::ALL {
            let post =
                async |url| client.post(Request { root: root.clone(), ..Request::to(url) }).await;
            // ureq does not say that it was still connecting.
            let class = if client == Client::Ureq { Class::Transient } else { Class::NotApplied };
            assert_eq!(
                class_against(&peer, post).await,
                client.sees(class),
                "{client:?}: {answer:?}"
            );
        }
    }
}

#[cfg(feature = "grpc")]
#[tokio::test]
async fn either_sides_bad_certificate_is_permanent_for_tonic_too() {
    use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

    let (server, stranger) = (identity(), identity());
    for (trusted, version) in [(&stranger, &TLS13), (&server, &TLS12), (&server, &TLS13)] {
        let call = async |url: String| {
            let tls =
                ClientTlsConfig::new().ca_certificate(Certificate::from_pem(trusted.cert.pem()));
            Ok(crate::grpc::check(Endpoint::from_shared(url)?.tls_config(tls)?.connect_lazy())
                .await?)
        };
        let class = class_against(strict_peer(&server, version), call).await;
        assert_eq!(class, Class::Permanent, "{version:?}");
    }
}
