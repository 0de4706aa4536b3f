//! A dependency that fails to order, and counts how often it is called.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// Fails a set number of times, and then succeeds.
#[derive(Debug)]
pub struct Flaky {
    failures: u32,
    calls: AtomicU32,
}

impl Flaky {
    #[must_use]
    pub const fn failing(failures: u32) -> Self {
        Self { failures, calls: AtomicU32::new(0) }
    }

    #[must_use]
    pub const fn down() -> Self {
        Self::failing(u32::MAX)
    }

    /// Gives the number of this call, from 1.
    ///
    /// # Errors
    /// A reset connection, while failures remain.
    pub fn call(&self) -> io::Result<u32> {
        self.call_or(|| io::ErrorKind::ConnectionReset.into())
    }

    /// # Errors
    /// What `error` makes, while failures remain.
    pub fn call_or<E>(&self, error: impl FnOnce() -> E) -> Result<u32, E> {
        let call = self.calls.fetch_add(1, Ordering::SeqCst) + 1;
        if call > self.failures { Ok(call) } else { Err(error()) }
    }

    pub fn calls(&self) -> u32 {
        self.calls.load(Ordering::SeqCst)
    }
}

/// Runs sync code on a virtual clock, and gives its result and its waits.
#[cfg(feature = "virtual-time")]
pub fn timed<R>(code: impl FnOnce() -> R) -> (R, Vec<Duration>) {
    let time = retry_runtime::test_util::VirtualTime::new();
    (time.run(code), time.waits())
}

#[must_use]
pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[must_use]
pub const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// A loopback address on which connections are refused for as long as the socket is kept. Since it
/// is bound, no other test can take the port.
///
/// # Errors
/// If no port is free.
pub fn refusing_address() -> io::Result<(tokio::net::TcpSocket, std::net::SocketAddr)> {
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let address = socket.local_addr()?;
    Ok((socket, address))
}
