//! Verdicts on I/O errors.

use std::io::{self, ErrorKind};
use std::string::ToString;

use super::{Classify, Link, Registered, Verdict};

impl Registered for io::Error {}

/// No kind is permanent: a missing file or a denied permission may be put right at any moment.
impl Classify for io::Error {
    fn classify(&self) -> Verdict {
        if is_failed_lookup(self) {
            return Verdict::not_applied().because("name look-up failed");
        }
        if self.kind() == ErrorKind::ConnectionRefused {
            return Verdict::not_applied().because("connection refused");
        }
        transient_kind(self.kind())
            .or_else(|| transient_code(self.raw_os_error()?))
            .map_or(Verdict::unknown(), |reason| Verdict::transient().because(reason))
    }

    /// `source()` skips the payload, and gives the payload's own source.
    fn wrapped(&self) -> Option<Link<'_>> {
        Some(self.get_ref()?)
    }
}

fn transient_kind(kind: ErrorKind) -> Option<&'static str> {
    Some(match kind {
        // A connection that is open can report these too, after it has sent.
        ErrorKind::HostUnreachable => "host unreachable",
        ErrorKind::NetworkUnreachable => "network unreachable",
        ErrorKind::NetworkDown => "network down",
        ErrorKind::AddrNotAvailable => "address not available",
        ErrorKind::ConnectionReset => "connection reset",
        ErrorKind::ConnectionAborted => "connection aborted",
        ErrorKind::NotConnected => "not connected",
        ErrorKind::BrokenPipe => "broken pipe",
        ErrorKind::UnexpectedEof => "cut short",
        ErrorKind::TimedOut => "timed out",
        ErrorKind::Interrupted => "interrupted",
        // Also what a blocking socket's read timeout gives on Linux.
        ErrorKind::WouldBlock => "would block",
        ErrorKind::ResourceBusy | ErrorKind::ExecutableFileBusy => "busy",
        ErrorKind::StaleNetworkFileHandle => "stale file handle",
        _ => return None,
    })
}

/// The system's codes for which `std` has no kind. They are spelled out, since `libc` would be one
/// more crate in every user's build.
fn transient_code(code: i32) -> Option<&'static str> {
    const IS_LINUX: bool = cfg!(any(target_os = "linux", target_os = "android"));
    const IS_BSD: bool = cfg!(any(
        target_vendor = "apple",
        target_os = "dragonfly",
        target_os = "freebsd",
        target_os = "netbsd",
        target_os = "openbsd"
    ));
    match code {
        // `ENFILE` and `EMFILE`.
        23 | 24 if cfg!(unix) => Some("no file descriptors"),
        4 | 10024 if cfg!(windows) => Some("no file descriptors"),
        // Sharing and lock violations, as when a virus scanner has the file open.
        32 | 33 if cfg!(windows) => Some("busy"),
        112 if IS_LINUX => Some("host down"),
        64 if IS_BSD => Some("host down"),
        10064 if cfg!(windows) => Some("host down"),
        _ => None,
    }
}

/// `std` gives this no kind: only a text on Unix, and Winsock's code on Windows.
fn is_failed_lookup(error: &io::Error) -> bool {
    match error.get_ref() {
        // The text of a user's own payload is not worth making.
        Some(_) if error.kind() == ErrorKind::Other => false,
        Some(text) => text.to_string().starts_with("failed to lookup address information"),
        None => cfg!(windows) && matches!(error.raw_os_error(), Some(11001..=11004)),
    }
}
