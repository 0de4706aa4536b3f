//! Verdicts on I/O errors.

use std::io::{self, ErrorKind};

use super::{Classify, Link, Registered, Verdict};

impl Registered for io::Error {}

/// No kind is permanent: a missing file or a denied permission may be put right at any moment.
impl Classify for io::Error {
    fn classify(&self) -> Verdict {
        let (verdict, reason) = match self.kind() {
            ErrorKind::ConnectionRefused => (Verdict::not_applied(), "connection refused"),
            ErrorKind::HostUnreachable => (Verdict::not_applied(), "host unreachable"),
            ErrorKind::NetworkUnreachable => (Verdict::not_applied(), "network unreachable"),
            ErrorKind::ConnectionReset => (Verdict::transient(), "connection reset"),
            ErrorKind::ConnectionAborted => (Verdict::transient(), "connection aborted"),
            ErrorKind::BrokenPipe => (Verdict::transient(), "broken pipe"),
            ErrorKind::TimedOut => (Verdict::transient(), "timed out"),
            ErrorKind::Interrupted => (Verdict::transient(), "interrupted"),
            // Also what a blocking socket's read timeout gives on Linux.
            ErrorKind::WouldBlock => (Verdict::transient(), "would block"),
            ErrorKind::ResourceBusy | ErrorKind::ExecutableFileBusy => {
                (Verdict::transient(), "busy")
            }
            _ => return Verdict::unknown(),
        };
        verdict.because(reason)
    }

    /// `source()` skips the payload, and gives the payload's own source.
    fn wrapped(&self) -> Option<Link<'_>> {
        Some(self.get_ref()?)
    }
}
