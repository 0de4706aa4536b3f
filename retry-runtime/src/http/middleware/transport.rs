//! What the middleware needs of each kind of client.

use std::error::Error;
use std::string::String;

use http::{Extensions, HeaderMap, Method, StatusCode, Uri};

use super::grpc;
use crate::classify::{Link, Verdict};
use crate::clock::Moment;

/// A client, with the parts of one request that only its own types can hold.
pub(super) trait Transport {
    type Response: Into<http::Response<Self::Body>>;
    type Body: http_body::Body;
    type Error;

    fn method(&self) -> &Method;
    fn headers(&self) -> &HeaderMap;
    fn uri(&self) -> Uri;
    fn extension<E: Copy + Send + Sync + 'static>(&self) -> Option<E>;
    /// What tells one host's guards from another's.
    fn host_key(&self) -> String;
    /// Sends one copy of the request. A hedge may have two under way.
    fn send(&self, dispatch: &Dispatch) -> impl Future<Output = Reply<Self>>;
    /// To be read before a copy is sent, for `allow_for_redirects`.
    fn redirect_count(&self) -> u64 {
        0
    }
    /// Takes back a "not applied" unless `outcome` is known to answer the request itself. That a
    /// redirect's target did nothing says nothing of the request that was redirected.
    fn allow_for_redirects(&self, verdict: Verdict, _: &Outcome<Self>, _before: u64) -> Verdict {
        verdict
    }
    /// Lets the client give up a connection that may have gone silent.
    fn attempt_failed(&self, _timed_out: bool) {}
    /// Whether the whole body is at hand, so that two copies can send it at once.
    fn has_whole_body(&self) -> bool;
    /// Takes the body back from the last attempt, and says whether it can be sent again.
    fn reclaim_body(&self) -> bool;
    fn head(response: &Self::Response) -> (StatusCode, &HeaderMap);
    fn extensions_of(response: &mut Self::Response) -> &mut Extensions;
    fn own_error(error: impl Error + Send + Sync + 'static) -> Self::Error;
    fn as_link(error: &Self::Error) -> Link<'_>;
}

/// What one copy of the request adds to its headers, and what is worth its cost to learn about it.
pub(super) struct Dispatch {
    pub earlier_copies: u32,
    pub grpc_deadline: Moment,
    #[allow(dead_code, reason = "only a tower service can give up its connection")]
    pub watches_connection: bool,
}

impl Dispatch {
    #[inline]
    pub fn amend(&self, headers: &mut HeaderMap) {
        if self.earlier_copies > 0 {
            grpc::set_previous_attempts(headers, self.earlier_copies);
        }
        if let Some(left) = self.grpc_deadline.time_left() {
            grpc::set_timeout(headers, left);
        }
    }
}

pub(super) type Outcome<T> = Result<<T as Transport>::Response, <T as Transport>::Error>;
/// An error comes with the built-in verdict on it.
pub(super) type Reply<T> = Result<<T as Transport>::Response, (<T as Transport>::Error, Verdict)>;
