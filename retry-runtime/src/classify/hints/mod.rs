//! What a response's headers say about retrying.

mod quota;
mod values;

use std::time::Duration;

use http::HeaderMap;

use self::quota::SpentQuota;
use self::values::{http_date, milliseconds, seconds, text, time_until};
use super::{Verdict, status};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Hints {
    retry_after: Option<Duration>,
    spent_quota: Option<SpentQuota>,
    should_retry: Option<bool>,
}

impl Hints {
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let should_retry =
            text(headers, "x-should-retry").and_then(|text| text.to_ascii_lowercase().parse().ok());
        Self { retry_after: retry_after(headers), spent_quota: quota::spent(headers), should_retry }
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

    /// The verdict, leaving `x-should-retry` aside.
    pub(super) fn usual_verdict(self, status: u16) -> Verdict {
        let verdict = Verdict::of_status(status, self.retry_after);
        let Some(quota) = self.spent_quota else { return verdict };
        // Any request may be the one that uses up the quota, so a 401 that did so is still a 401.
        let verdict = if status == 403 { Verdict::throttled().or(verdict) } else { verdict };
        verdict.after(self.retry_after.or(quota.reset).filter(|_| verdict.is_transient()))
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
