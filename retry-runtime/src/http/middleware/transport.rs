//! What the middleware needs of each kind of client.

use std::error::Error;
use std::string::String;

use http::{Extensions, HeaderMap, Method, StatusCode, Uri, Version};

use super::grpc;
use crate::classify::{Link, Verdict};
use crate::clock::Moment;

/// A client, with the parts of one request that only its own types can hold.
pub(super) trait Transport {
    type Response: Response;
    type Error;

    fn method(&self) -> &Method;
    fn headers(&self) -> &HeaderMap;
    fn uri(&self) -> Uri;
    /// What tells one host's guards from another's.
    fn host_key(&self) -> String;
    /// Sends one copy of the request. A hedge may have two under way.
    fn send(&self, dispatch: &Dispatch) -> impl Future<Output = Reply<Self>>;
    /// Lets the client give up a connection that may have gone silent.
    fn attempt_failed(&self, _timed_out: bool) {}
    /// Whether the whole body is at hand, so that two copies can send it at once.
    fn has_whole_body(&self) -> bool;
    /// Takes the body back from the last attempt, and says whether it can be sent again.
    fn reclaim_body(&self) -> bool;
    fn own_error(error: impl Error + Send + Sync + 'static) -> Self::Error;
    fn as_link(error: &Self::Error) -> Link<'_>;
}

/// What one copy of the request adds to its headers, and what is worth its cost to learn about it.
pub(super) struct Dispatch {
    pub earlier_copies: u32,
    pub grpc_deadline: Moment,
    #[allow(dead_code, reason = "only reqwest follows redirects")]
    pub watches_redirects: bool,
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

pub(super) struct Reply<T: Transport + ?Sized> {
    pub outcome: Result<T::Response, (T::Error, Verdict)>,
    /// Whether it is known to be the reply to this request, and not to one that a redirect led to.
    pub is_direct: bool,
}

pub(super) trait Response {
    type Body: http_body::Body;

    fn status(&self) -> StatusCode;
    fn version(&self) -> Version;
    fn headers(&self) -> &HeaderMap;
    fn extensions_mut(&mut self) -> &mut Extensions;
    fn into_body(self) -> Self::Body;
}

/// Both types of response have these methods under the same names.
macro_rules! response_head {
    () => {
        fn status(&self) -> http::StatusCode {
            self.status()
        }

        fn version(&self) -> http::Version {
            self.version()
        }

        fn headers(&self) -> &http::HeaderMap {
            self.headers()
        }

        fn extensions_mut(&mut self) -> &mut http::Extensions {
            self.extensions_mut()
        }
    };
}

pub(super) use response_head;
