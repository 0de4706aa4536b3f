//! What a second copy of a request would do.

use http::header::{IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE};
use http::{HeaderMap, HeaderName, Method};

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

#[derive(Clone, Copy)]
pub(super) struct Safety {
    /// Any number of copies have the effect and the answer of one, even if they overlap.
    pub is_idempotent: bool,
    /// The server knows a second copy by its key, and answers 409 while the first is running.
    pub has_key: bool,
}

impl Safety {
    pub fn of(method: &Method, headers: &HeaderMap, is_any_method_idempotent: bool) -> Self {
        // Its first copy would change what the condition tests, and the second would get a 412.
        let is_conditional_write = !method.is_safe()
            && [IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE]
                .iter()
                .any(|condition| headers.contains_key(condition));
        let key = headers.get(IDEMPOTENCY_KEY);
        Self {
            is_idempotent: (is_any_method_idempotent || method.is_idempotent())
                && !is_conditional_write,
            has_key: key.is_some_and(|key| !key.as_bytes().trim_ascii().is_empty()),
        }
    }

    pub fn allows_repeat(self) -> bool {
        self.is_idempotent || self.has_key
    }
}
