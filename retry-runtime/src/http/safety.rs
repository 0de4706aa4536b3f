//! What a second copy of a request would do.

use http::header::{IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE};
use http::{HeaderMap, HeaderName, Method};

use crate::classify::Verdict;
use crate::engine::{Judgement, Match};

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

#[derive(Clone, Copy)]
pub(super) struct Safety {
    /// Any number of copies have the effect and the answer of one, even if they overlap.
    #[cfg_attr(not(feature = "_middleware"), expect(dead_code, reason = "only a hedge asks"))]
    pub is_idempotent: bool,
    /// It is idempotent, or has a key.
    allows_repeat: bool,
}

impl Safety {
    pub fn of(method: &Method, headers: &HeaderMap, is_any_method_idempotent: bool) -> Self {
        let is_idempotent = method.is_safe()
            || (is_any_method_idempotent || method.is_idempotent()) && !is_conditional(headers);
        Self { is_idempotent, allows_repeat: is_idempotent || has_key(headers) }
    }

    pub fn judge(self, verdict: Verdict) -> Judgement {
        let filter = if self.allows_repeat { Match::TRANSIENT } else { Match::NOT_APPLIED };
        Judgement::on(verdict, &[filter])
    }
}

/// A write's first copy would change what the condition tests, and the second would get a 412.
fn is_conditional(headers: &HeaderMap) -> bool {
    [IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE].iter().any(|name| headers.contains_key(name))
}

/// The server knows a second copy by its key, and answers 409 while the first is running.
pub(super) fn has_key(headers: &HeaderMap) -> bool {
    headers.get(IDEMPOTENCY_KEY).is_some_and(|key| !key.as_bytes().trim_ascii().is_empty())
}
