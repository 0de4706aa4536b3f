//! redis. Its own `retry_method` says how to reconnect, and not what is safe to send again.

use std::error::Error;
use std::io;

use redis::{ErrorKind, RedisError, ServerError, ServerErrorKind};

use super::transport::{self, CONNECT_FAILED, CONNECTION_LOST};
use crate::classify::{Chain, Classify, Registered, Verdict};

const ACCESS_DENIED: Verdict = Verdict::permanent().because("access denied");
const BAD_COMMAND: Verdict = Verdict::permanent().because("bad command");

impl Registered for ServerError {}

/// The verdict on the reply to one command.
impl Classify for ServerError {
    fn classify(&self) -> Verdict {
        let turned_away = |reason| Verdict::not_applied().because(reason);
        let details = self.details().unwrap_or_default();
        match self.code() {
            "LOADING" => turned_away("redis loading"),
            "BUSY" => turned_away("redis busy"),
            "READONLY" => turned_away("read-only"),
            "MASTERDOWN" | "CLUSTERDOWN" | "NOREPLICAS" => turned_away("redis unavailable"),
            "MOVED" | "ASK" | "TRYAGAIN" => turned_away("redis slot moved"),
            "ERR" if details.starts_with("max number of clients") => {
                turned_away("too many connections")
            }
            "NOAUTH" | "NOPERM" | "WRONGPASS" => ACCESS_DENIED,
            "ERR" | "WRONGTYPE" | "CROSSSLOT" => BAD_COMMAND,
            _ => Verdict::unknown(),
        }
    }
}

impl Registered for RedisError {}

impl Classify for RedisError {
    fn classify(&self) -> Verdict {
        let cause = Chain::starting_at(self.source()).links_to_filter().next();
        if let Some(reply) = cause.and_then(|cause| cause.downcast_ref::<ServerError>()) {
            return reply.classify();
        }
        match (cause, self.kind()) {
            // This counts a Unix socket that is missing, as it is while the server restarts.
            _ if self.is_connection_refusal() => CONNECT_FAILED,
            (Some(cause), ErrorKind::Io) => {
                cause.downcast_ref::<io::Error>().map_or(Verdict::unknown(), transport::of_socket)
            }
            (None, ErrorKind::Io | ErrorKind::ClusterConnectionNotFound) => CONNECTION_LOST,
            // How the async client reports a connection that closes inside a reply.
            (_, ErrorKind::Parse)
                if self.detail().is_some_and(|text| text.contains("end of input")) =>
            {
                CONNECTION_LOST
            }
            (None, ErrorKind::Server(_) | ErrorKind::Extension) => of_batch(self),
            (_, ErrorKind::AuthenticationFailed) => ACCESS_DENIED,
            (_, ErrorKind::UnexpectedReturnType) => {
                Verdict::permanent().because("undecodable reply")
            }
            (
                _,
                ErrorKind::InvalidClientConfig
                | ErrorKind::EmptySentinelList
                | ErrorKind::RESP3NotSupported,
            ) => Verdict::permanent().because("bad configuration"),
            (
                _,
                ErrorKind::MasterNameNotFoundBySentinel | ErrorKind::NoValidReplicasFoundBySentinel,
            ) => CONNECT_FAILED,
            _ => Verdict::unknown(),
        }
    }
}

/// A pipeline reports only the commands that failed, and the others took effect. A transaction that
/// was aborted ran none.
fn of_batch(error: &RedisError) -> Verdict {
    let failures = error.clone().into_server_errors().unwrap_or_default();
    let verdicts = failures.iter().map(|(_, failure)| failure.classify());
    let Some(worst) =
        verdicts.min_by_key(|verdict| (!verdict.is_permanent(), verdict.is_transient()))
    else {
        return Verdict::unknown();
    };
    if worst.is_not_applied() && error.kind() != ErrorKind::Server(ServerErrorKind::ExecAbort) {
        return Verdict::transient().because("pipeline partly failed");
    }
    worst
}
