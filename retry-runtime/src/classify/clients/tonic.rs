//! tonic.

use std::error::Error;
use std::string::ToString;
use std::time::Duration;

use tonic::{Code, ConnectError, Status, TimeoutExpired};

use super::transport;
use crate::classify::Chain;
use crate::{Classify, Registered, Verdict};

impl Registered for ConnectError {}

impl Classify for ConnectError {
    fn classify(&self) -> Verdict {
        transport::of_failed_connect(self.source())
    }
}

impl Registered for Status {}

impl Classify for Status {
    fn classify(&self) -> Verdict {
        if let Some(verdict) = of_transport(self) {
            return verdict;
        }
        let Some(pushback) = self.metadata().get("grpc-retry-pushback-ms") else {
            return of_code(self.code());
        };
        // A pushback that is negative or unreadable means "do not retry".
        let millis = pushback.to_str().ok().and_then(|text| text.parse::<i32>().ok());
        match (
            millis.and_then(|millis| u64::try_from(millis).ok()).map(Duration::from_millis),
            self.code(),
        ) {
            (None, code) => of_code(code).do_not_retry(),
            (wait, Code::ResourceExhausted) => {
                Verdict::transient().because("grpc resource exhausted").after(wait)
            }
            (wait, code) => of_code(code).after(wait),
        }
    }
}

/// tonic gives its own failures misleading codes: `Cancelled` for a timeout, `Unknown` for a reset
/// connection, `Unavailable` for a bad certificate. Their causes tell the truth.
fn of_transport(status: &Status) -> Option<Verdict> {
    let causes = Chain::starting_at(status.source());
    if let Some(connect) =
        causes.links_to_filter().find_map(<dyn Error>::downcast_ref::<ConnectError>)
    {
        return Some(connect.classify());
    }
    // A tonic server enforces the caller's timeout too, and if it is first, only the text arrives.
    let timed_out_at_server =
        status.code() == Code::Cancelled && status.message() == TimeoutExpired(()).to_string();
    if timed_out_at_server || causes.any(|_: &TimeoutExpired| true) {
        return Some(Verdict::transient().because("timed out"));
    }
    // Generated clients keep only the text of a channel's failure to become ready.
    if status.code() == Code::Unknown && status.message().starts_with("Service was not ready") {
        return Some(Verdict::transient().because("channel not ready"));
    }
    transport::of_broken_connection(status.source())
}

fn of_code(code: Code) -> Verdict {
    let (transient, permanent, unknown) =
        (Verdict::transient(), Verdict::permanent(), Verdict::unknown());
    match code {
        Code::Unavailable => transient.because("grpc unavailable"),
        Code::Aborted => transient.because("grpc aborted"),
        Code::InvalidArgument => permanent.because("grpc invalid argument"),
        Code::NotFound => permanent.because("grpc not found"),
        Code::AlreadyExists => permanent.because("grpc already exists"),
        Code::PermissionDenied => permanent.because("grpc permission denied"),
        Code::FailedPrecondition => permanent.because("grpc failed precondition"),
        Code::OutOfRange => permanent.because("grpc out of range"),
        Code::Unimplemented => permanent.because("grpc unimplemented"),
        Code::DataLoss => permanent.because("grpc data loss"),
        Code::Unauthenticated => permanent.because("grpc unauthenticated"),
        Code::ResourceExhausted => unknown.because("grpc resource exhausted"),
        Code::DeadlineExceeded => unknown.because("grpc deadline exceeded"),
        Code::Cancelled => unknown.because("grpc cancelled"),
        Code::Internal => unknown.because("grpc internal"),
        Code::Unknown | Code::Ok => unknown.because("grpc unknown"),
    }
}
