//! Giving up a connection on which an attempt has timed out. HTTP/2 keeps one that has gone silent in
//! its pool, and every retry would go down it again.

use std::sync::Mutex;
use std::vec::Vec;

use hyper_util::client::legacy::connect::{CaptureConnection, capture_connection};

use super::lock;

/// Those that the copies of the current attempt use. Only hyper-util's client reports them.
#[derive(Default)]
pub(super) struct Connections(Mutex<Vec<CaptureConnection>>);

impl Connections {
    pub fn watch<Body>(&self, request: &mut http::Request<Body>) {
        // hyper-util's client needs a host in the URI, so a request with none goes to another.
        if request.uri().authority().is_none() {
            return;
        }
        let callers = request.extensions().clone();
        let captured = capture_connection(request);
        // The extension's type is private, so only the count shows that the caller had set one.
        if request.extensions().len() == callers.len() {
            *request.extensions_mut() = callers;
        } else {
            lock(&self.0).push(captured);
        }
    }

    /// Requests that are running on a connection that is given up go on, and new ones take another.
    pub fn end_attempt(&self, timed_out: bool) {
        for captured in lock(&self.0).drain(..).filter(|_| timed_out) {
            if let Some(connection) = &*captured.connection_metadata() {
                connection.poison();
            }
        }
    }
}
