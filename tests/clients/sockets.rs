//! Bare sockets, and the system's errors.

use std::io::{self, ErrorKind};

use retry_tests::script::refusing_address;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};

use crate::tries::{Class, class_of};

/// In the shape that `std` gives it on Unix, so that no test looks up a name.
pub fn failed_lookup() -> io::Error {
    let uncategorized = io::Error::from_raw_os_error(9999).kind();
    io::Error::new(uncategorized, "failed to lookup address information: Try again")
}

async fn class_of_error(error: impl Fn() -> io::Error) -> Class {
    class_of(async || Err::<(), _>(error().into())).await
}

#[tokio::test]
async fn a_refusal_and_a_failed_lookup_were_not_applied() {
    let (_socket, address) = refusing_address().unwrap();
    assert_eq!(class_of(async || Ok(TcpStream::connect(address).await?)).await, Class::NotApplied);
    assert_eq!(class_of_error(failed_lookup).await, Class::NotApplied);
    assert_eq!(class_of_error(|| io::Error::other(failed_lookup())).await, Class::NotApplied);
}

#[tokio::test]
async fn a_peer_that_closes_is_transient() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let read = async || {
        let mut socket = TcpStream::connect(listener.local_addr()?).await?;
        drop(listener.accept().await?);
        Ok(socket.read_u8().await?)
    };
    assert_eq!(class_of(read).await, Class::Transient);
}

#[tokio::test]
async fn what_an_open_connection_can_report_is_only_transient() {
    use ErrorKind::*;

    for kind in [HostUnreachable, NetworkUnreachable, NetworkDown, NotConnected, AddrNotAvailable] {
        assert_eq!(class_of_error(|| kind.into()).await, Class::Transient, "{kind:?}");
    }
    for kind in [NotFound, PermissionDenied, InvalidData, Other] {
        assert_eq!(class_of_error(|| kind.into()).await, Class::Unknown, "{kind:?}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_systems_codes_that_have_no_kind() {
    let class_of_code = async |code| class_of_error(|| io::Error::from_raw_os_error(code)).await;
    for code in [libc::EMFILE, libc::ENFILE, libc::EHOSTDOWN, libc::ESTALE] {
        assert_eq!(class_of_code(code).await, Class::Transient, "{code}");
    }
    assert_eq!(class_of_code(libc::EBADF).await, Class::Unknown);
}

/// On Unix these numbers are `EPIPE` and `EDOM`.
#[test]
fn sharing_and_lock_violations_are_busy_on_windows_alone() {
    for code in [32, 33] {
        let verdict = retry_runtime::Verdict::of(&io::Error::from_raw_os_error(code));
        assert_eq!(verdict.reason() == Some("busy"), cfg!(windows), "{code}");
    }
}
