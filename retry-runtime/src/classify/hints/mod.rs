//! What a response's headers say about retrying.

pub(crate) mod quota;
mod values;

use std::time::Duration;

use http::HeaderMap;

use self::values::{http_date, milliseconds, seconds, text, time_until};
use super::{Hint, Verdict, status};

/// The names under which AWS services report that the caller is too fast.
const AWS_THROTTLES: [&str; 6] = [
    "BandwidthLimitExceeded",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "SlowDown",
    "Throttl",
    "TooManyRequests",
];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Hints {
    retry_after: Option<Duration>,
    /// If a quota has nothing left, what its reset says about the wait.
    spent_quota: Option<Hint>,
    names_a_throttle: bool,
    should_retry: Option<bool>,
}

impl Hints {
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let should_retry = ["x-should-retry", "stripe-should-retry"]
            .into_iter()
            .find_map(|name| text(headers, name)?.to_ascii_lowercase().parse().ok());
        Self {
            retry_after: retry_after(headers),
            spent_quota: spent_quota(headers),
            names_a_throttle: names_a_throttle(headers),
            should_retry,
        }
    }

    /// The verdict on a response with this status and these hints.
    pub(crate) fn verdict(self, status: u16) -> Verdict {
        let usual = self.usual_verdict(status);
        match self.should_retry {
            Some(false) => status::verdict_on(status, false).do_not_retry(),
            Some(true) => status::verdict_on(status, true).or(usual),
            None => usual,
        }
    }

    /// The verdict, leaving aside whether the server says to retry.
    pub(super) fn usual_verdict(self, status: u16) -> Verdict {
        let mut verdict = Verdict::of_status(status, self.retry_after);
        // Any request may be the one that uses up the quota, so a 401 that did so is still a 401.
        let is_over_quota = self.spent_quota.is_some() && matches!(status, 403 | 503);
        if is_over_quota || (self.names_a_throttle && status >= 400) {
            verdict = status::verdict_on(status, true).or(verdict).and_throttled();
        }
        if verdict.is_transient() && self.retry_after.is_none() {
            verdict.hint = self.spent_quota.unwrap_or(Hint::None);
        }
        verdict
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let in_milliseconds = ["retry-after-ms", "x-ms-retry-after-ms"]
        .into_iter()
        .find_map(|name| milliseconds(text(headers, name)?));
    in_milliseconds.or_else(|| {
        let value = text(headers, "retry-after")?;
        seconds(value).or_else(|| Some(time_until(http_date(value)?, headers)))
    })
}

/// The last end of a window, which must be waited for, or else the last refill.
fn spent_quota(headers: &HeaderMap) -> Option<Hint> {
    let hints = quota::read(headers).filter(|quota| quota.remaining == 0).map(|quota| {
        quota.reset.map_or(Hint::None, if quota.refills { Hint::AtMost } else { Hint::After })
    });
    hints.max()
}

/// AWS may put a namespace before the name, and an address after it.
fn names_a_throttle(headers: &HeaderMap) -> bool {
    let aws_error = text(headers, "x-amzn-errortype").and_then(|error| error.split(':').next());
    aws_error.is_some_and(|error| AWS_THROTTLES.iter().any(|name| error.contains(name)))
        || text(headers, "x-ms-error-code") == Some("ServerBusy")
}
