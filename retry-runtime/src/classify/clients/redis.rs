//! redis. Its own `retry_method` says how to reconnect, and not what is safe to send again.

use std::error::Error;
use std::io;
use std::string::ToString;

use redis::{ErrorKind, RedisError, ServerError, ServerErrorKind};

use super::transport::{self, CONNECT_FAILED, CONNECTION_LOST};
use crate::classify::{Chain, Classify, Registered, Verdict};

const ACCESS_DENIED: Verdict = Verdict::permanent().because("access denied");
const BAD_CONFIGURATION: Verdict = Verdict::permanent().because("bad configuration");
const TOO_MANY_CONNECTIONS: Verdict = Verdict::not_applied().because("too many connections");
const BUSY: Verdict = Verdict::not_applied().because("redis busy");

/// Whether anything in the build has turned on redis's feature `cluster`. If so, the glob import
/// shadows the empty type of the same name.
#[allow(dead_code, unused_imports, clippy::wildcard_imports, reason = "only one type is used")]
const HAS_CLUSTER_CLIENT: bool = {
    mod cluster {
        pub struct ClusterClient;
    }
    {
        use redis::*;
        size_of::<cluster::ClusterClient>() > 0
    }
};

/// A cluster client sends a command again by itself when its reply is lost, and reports one command's
/// error as a whole pipeline's. Its errors look like any other client's, so where it may be in use,
/// none of them proves that nothing was applied.
fn unless_clustered(verdict: Verdict) -> Verdict {
    if HAS_CLUSTER_CLIENT { verdict.maybe_applied() } else { verdict }
}

impl Registered for ServerError {}

/// The verdict on the reply to one command.
impl Classify for ServerError {
    fn classify(&self) -> Verdict {
        let details = self.details().unwrap_or_default();
        match (self.code(), details.strip_prefix("Transaction discarded because of: ")) {
            // Only a hand-written `EXEC` gives this as its error, and that needs a plain connection.
            ("EXECABORT", Some(cause)) => {
                let (code, details) = cause.split_once(' ').unwrap_or((cause, ""));
                of_reply(code, details)
            }
            // A script that is stopped keeps what it did until then.
            (code, _) if details.contains(" script: ") => of_reply(code, details).maybe_applied(),
            (code, _) => unless_clustered(of_reply(code, details)),
        }
    }
}

fn of_reply(code: &str, details: &str) -> Verdict {
    let turned_away = |reason| Verdict::not_applied().because(reason);
    let interrupted = Verdict::transient().because("redis failover");
    match code {
        "LOADING" => turned_away("redis loading"),
        "BUSY" => BUSY,
        "READONLY" | "REDIRECT" => turned_away("read-only"),
        "MASTERDOWN" | "CLUSTERDOWN" | "NOREPLICAS" => turned_away("redis unavailable"),
        "MOVED" | "ASK" | "TRYAGAIN" => turned_away("redis slot moved"),
        "UNBLOCKED" if details.contains("instance state changed") => interrupted,
        "ERR" if details.starts_with("max number of clients") => TOO_MANY_CONNECTIONS,
        // A script's command was turned away. Before Redis 7, its code is only in the text.
        "ERR" if details.contains("-READONLY ") || details.contains("the cluster is down") => {
            interrupted
        }
        "NOAUTH" | "NOPERM" | "WRONGPASS" => ACCESS_DENIED,
        "ERR" | "WRONGTYPE" | "CROSSSLOT" => Verdict::permanent().because("bad command"),
        _ => Verdict::unknown(),
    }
}

impl Registered for RedisError {}

impl Classify for RedisError {
    fn classify(&self) -> Verdict {
        let cause = Chain::starting_at(self.source()).links_to_filter().next();
        if let Some(reply) = cause.and_then(|cause| cause.downcast_ref::<ServerError>()) {
            return reply.classify();
        }
        if let Some(verdict) = of_message(&self.to_string()) {
            return verdict;
        }
        unless_clustered(match (cause, self.kind()) {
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
            ) => BAD_CONFIGURATION,
            (
                _,
                ErrorKind::MasterNameNotFoundBySentinel | ErrorKind::NoValidReplicasFoundBySentinel,
            ) => return CONNECT_FAILED,
            _ => Verdict::unknown(),
        })
    }
}

/// For the errors in which the client keeps only the text of the server's reply, or none of it.
fn of_message(message: &str) -> Option<Verdict> {
    let starts = |start| message.starts_with(start);
    let has_any = |words: &[&str]| words.iter().any(|word| message.contains(word));
    if starts("Invalid response when parsing multi response") {
        // The server refused an `atomic()` pipeline's `EXEC`, as it does after a failover.
        return Some(Verdict::transient().because("transaction discarded"));
    }
    if starts("It failed to check startup nodes") || starts("Failed to create initial connections")
    {
        let is_denied = has_any(&["WRONGPASS", "NOAUTH", "AuthenticationFailed"]);
        return is_denied.then_some(ACCESS_DENIED);
    }
    if !starts("Redis server refused to switch database") {
        return None;
    }
    let causes = [
        ("max number of clients", TOO_MANY_CONNECTIONS),
        ("Redis is busy", BUSY),
        ("Authentication required", ACCESS_DENIED),
        ("DB index is out of range", BAD_CONFIGURATION),
    ];
    causes.into_iter().find_map(|(text, verdict)| message.contains(text).then_some(verdict))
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
    if worst.is_transient() && error.kind() != ErrorKind::Server(ServerErrorKind::ExecAbort) {
        return Verdict::transient().because("pipeline partly failed");
    }
    worst
}
