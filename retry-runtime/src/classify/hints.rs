//! What a response's headers say about retrying.

use std::time::{Duration, UNIX_EPOCH};

use http::HeaderMap;

use super::{Verdict, status};
use crate::clock;

/// September 2001. No server means an earlier date, or a longer wait.
const EARLIEST_TIMESTAMP: Duration = Duration::from_secs(1_000_000_000);

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Hints {
    pub(crate) wait: Option<Duration>,
    should_retry: Option<bool>,
}

impl Hints {
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let wait = text(headers, "retry-after-ms")
            .and_then(milliseconds)
            .or_else(|| retry_after(headers))
            .or_else(|| rate_limit_reset(headers));
        let should_retry =
            text(headers, "x-should-retry").and_then(|text| text.to_ascii_lowercase().parse().ok());
        Self { wait, should_retry }
    }

    /// The verdict on a response with this status and these hints.
    pub(crate) fn verdict(self, status: u16) -> Verdict {
        let usual = Verdict::of_status(status, self.wait);
        match self.should_retry {
            Some(false) => status::verdict_on(status, false).do_not_retry(),
            Some(true) => status::verdict_on(status, true).or(usual),
            None => usual,
        }
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = text(headers, "retry-after")?;
    seconds(value).or_else(|| Some(timestamp(value)?.saturating_sub(servers_time(headers))))
}

/// Servers send the reset with every response, so it is a hint only once the quota is spent. It is
/// seconds since the epoch, or with some servers milliseconds, or seconds from now.
fn rate_limit_reset(headers: &HeaderMap) -> Option<Duration> {
    if !seconds(text(headers, "x-ratelimit-remaining")?)?.is_zero() {
        return None;
    }
    let value = text(headers, "x-ratelimit-reset")?;
    let (as_seconds, as_milliseconds) = (seconds(value)?, milliseconds(value)?);
    let reset = [as_milliseconds, as_seconds].into_iter().find(|at| *at >= EARLIEST_TIMESTAMP);
    Some(reset.map_or(as_seconds, |at| at.saturating_sub(servers_time(headers))))
}

/// A date is on the server's clock, which ours may be far from. Where the two agree, ours is finer
/// than the whole seconds of `Date`.
fn servers_time(headers: &HeaderMap) -> Duration {
    let ours = clock::since_unix_epoch();
    let disagrees = |sent: &Duration| ours.checked_sub(*sent).is_none_or(|age| age.as_secs() >= 2);
    text(headers, "date").and_then(timestamp).filter(disagrees).unwrap_or(ours)
}

/// An HTTP date, as the time since the epoch.
fn timestamp(date: &str) -> Option<Duration> {
    let parse = |date| httpdate::parse_http_date(date).ok()?.duration_since(UNIX_EPOCH).ok();
    // A leap second is legal, and httpdate refuses it.
    let before_leap = date.replace(":60 ", ":59 ");
    Some(parse(&before_leap)? + Duration::from_secs((before_leap != date).into()))
}

fn milliseconds(number: &str) -> Option<Duration> {
    seconds(number).map(|wait| if wait == Duration::MAX { wait } else { wait / 1000 })
}

/// Digits, with or without a fraction. One too large to hold is the longest wait, not no wait.
fn seconds(number: &str) -> Option<Duration> {
    if !number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    Some(Duration::try_from_secs_f64(number.parse().ok()?).unwrap_or(Duration::MAX))
}
