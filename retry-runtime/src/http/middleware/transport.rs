//! What the middleware needs of each kind of client.

use std::error::Error;
use std::string::String;

use http::{Extensions, HeaderMap, Method, StatusCode, Uri};

use crate::classify::{Link, Verdict};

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
    /// Sends one copy of the request, once `amend` has added to its headers. A hedge may have two
    /// under way. Learning its connection has a cost, which is worth paying only if it `may_time_out`.
    async fn send(&self, amend: impl Fn(&mut HeaderMap), may_time_out: bool) -> Reply<Self>;
    /// To be read before a copy is sent, for `allow_for_redirects`.
    fn redirect_count(&self) -> usize {
        0
    }
    /// Takes back a "not applied" unless `outcome` is known to answer the request itself. That a
    /// redirect's target did nothing says nothing of the request that was redirected.
    fn allow_for_redirects(&self, verdict: Verdict, _: &Outcome<Self>, _before: usize) -> Verdict {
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

pub(super) type Outcome<T> = Result<<T as Transport>::Response, <T as Transport>::Error>;
/// An error comes with the built-in verdict on it.
pub(super) type Reply<T> = Result<<T as Transport>::Response, (<T as Transport>::Error, Verdict)>;
