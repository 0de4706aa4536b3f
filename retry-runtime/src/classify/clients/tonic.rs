//! tonic.

use std::error::Error;
use std::string::ToString;
use std::time::Duration;

use http::StatusCode;
use prost::Message;
use tonic::{Code, ConnectError, Status, TimeoutExpired};
use tonic_types::{RetryInfo, pb};

use super::hyper::of_exchange;
use super::transport::{self, TIMED_OUT};
use crate::classify::{Chain, Classify, Registered, Verdict};

impl Registered for ConnectError {}

impl Classify for ConnectError {
    fn classify(&self) -> Verdict {
        transport::of_failed_connect(self.source())
    }
}

impl Registered for TimeoutExpired {}

impl Classify for TimeoutExpired {
    fn classify(&self) -> Verdict {
        TIMED_OUT
    }
}

impl Registered for Status {}

impl Classify for Status {
    fn classify(&self) -> Verdict {
        if let Some(verdict) = of_transport(self).or_else(|| of_broken_reply(self)) {
            return verdict;
        }
        let verdict = of_code(self.code());
        let wait = match self.metadata().get("grpc-retry-pushback-ms") {
            Some(pushback) => match pushback.to_str().ok().and_then(parse_pushback) {
                // A pushback that is negative or unreadable means "do not retry".
                None => return verdict.do_not_retry(),
                wait => wait,
            },
            None => wait_in_details(self.details()),
        };
        // A server that says when to come back expects the caller to.
        let invited = match self.code() {
            _ if wait.is_none() => Verdict::unknown(),
            // Without a wait, this code may as well mean a full disk or too large a message.
            Code::ResourceExhausted => Verdict::throttled(),
            _ => Verdict::transient(),
        };
        verdict.or(invited).after(wait)
    }
}

fn parse_pushback(millis: &str) -> Option<Duration> {
    Some(Duration::from_millis(millis.parse::<i32>().ok()?.try_into().ok()?))
}

/// A negative wait is none. tonic-types would read this too, but overflows on the most negative.
fn wait_in_details(details: &[u8]) -> Option<Duration> {
    let details = pb::Status::decode(details).ok()?.details;
    let info = details.iter().find(|detail| detail.type_url == RetryInfo::TYPE_URL)?;
    let wait = pb::RetryInfo::decode(&*info.value).ok()?.retry_delay?;
    Some(Duration::new(wait.seconds.try_into().unwrap_or(0), wait.nanos.try_into().unwrap_or(0)))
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
        return Some(TIMED_OUT);
    }
    // Generated clients keep only the text of a channel's failure to become ready.
    if status.code() == Code::Unknown && status.message().starts_with("Service was not ready") {
        return Some(Verdict::transient().because("channel not ready"));
    }
    of_exchange(status.source())
}

/// A reply that is not gRPC, such as a proxy's error page, or one that ends early. tonic keeps only
/// a message about these.
fn of_broken_reply(status: &Status) -> Option<Verdict> {
    if !matches!(status.code(), Code::Internal | Code::Unknown) {
        return None;
    }
    let message = status.message();
    if message.starts_with("Unexpected EOF decoding stream")
        || message.starts_with("protocol error: missing grpc-status trailer")
    {
        return Some(Verdict::transient().because("grpc reply cut short"));
    }
    let (_, code) = ["while receiving response with status: ", "mapped from HTTP status code "]
        .iter()
        .find_map(|lead| message.split_once(lead))?;
    let page = StatusCode::from_bytes(code.as_bytes().get(..3)?).ok()?.classify();
    // A server that did some work may be passing on the status of a call of its own.
    Some(page.maybe_applied())
}

fn of_code(code: Code) -> Verdict {
    let (transient, permanent, unknown) =
        (Verdict::transient(), Verdict::permanent(), Verdict::unknown());
    match code {
        Code::Unavailable => transient.because("grpc unavailable"),
        Code::Aborted => transient.because("grpc aborted"),
        Code::DeadlineExceeded => transient.because("grpc deadline exceeded"),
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
        Code::Cancelled => unknown.because("grpc cancelled"),
        Code::Internal => unknown.because("grpc internal"),
        Code::Unknown | Code::Ok => unknown.because("grpc unknown"),
    }
}
