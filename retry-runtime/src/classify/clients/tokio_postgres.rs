//! tokio-postgres, and the blocking `postgres` crate, which has the same error.

use std::error::Error as _;
use std::io;
use std::string::ToString;

use tokio_postgres::error::{DbError, Error};

use super::{sql, transport};
use crate::classify::{Classify, Registered, Verdict};

impl Registered for DbError {}

impl Classify for DbError {
    fn classify(&self) -> Verdict {
        sql::of_postgres(self.code().code(), self.message())
    }
}

impl Registered for Error {}

impl Classify for Error {
    fn classify(&self) -> Verdict {
        if let Some(error) = self.as_db_error() {
            return error.classify();
        }
        // It is closed for a statement that was sent, and for one that never was, alike.
        if self.is_closed() {
            return transport::CONNECTION_LOST;
        }
        // The other kinds are private, and show only in how the message starts.
        let message = self.to_string();
        let is = |start| message.starts_with(start);
        if is("error connecting to server") {
            transport::of_failed_connect(self.source())
        } else if is("error performing TLS handshake") {
            transport::of_failed_handshake(self.source())
        } else if is("error communicating with the server") {
            let cause = self.source().and_then(|cause| cause.downcast_ref::<io::Error>());
            cause.map_or(Verdict::unknown(), transport::of_open_socket)
        } else {
            STARTS.iter().find(|(start, _)| is(start)).map_or(Verdict::unknown(), |known| known.1)
        }
    }
}

const STARTS: &[(&str, Verdict)] = &[
    ("timeout waiting for server", transport::TIMED_OUT),
    ("authentication error", sql::ACCESS_DENIED),
    ("invalid connection string", sql::BAD_CONFIGURATION),
    ("invalid configuration", sql::BAD_CONFIGURATION),
    ("error serializing parameter", sql::BAD_STATEMENT),
    ("error encoding message", sql::BAD_STATEMENT),
    // "expected 2 parameters but got 1"
    ("expected ", sql::BAD_STATEMENT),
    ("query returned an unexpected number of rows", sql::ROW_NOT_FOUND),
    ("query returned an unexpected number of columns", sql::UNDECODABLE_ROW),
    ("error deserializing column", sql::UNDECODABLE_ROW),
    ("invalid column", sql::UNDECODABLE_ROW),
];
