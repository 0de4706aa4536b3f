//! The numbers and dates that headers hold. A date is given as the time since the epoch.

use std::time::{Duration, UNIX_EPOCH};

use http::HeaderMap;

use crate::clock;

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// A date is on the server's clock, which ours may be far from. Where the two agree, ours is finer
/// than the whole seconds of `Date`.
pub(super) fn time_until(date: Duration, headers: &HeaderMap) -> Duration {
    let ours = clock::since_unix_epoch();
    let disagrees = |sent: &Duration| ours.checked_sub(*sent).is_none_or(|age| age.as_secs() >= 2);
    let now = text(headers, "date").and_then(http_date).filter(disagrees).unwrap_or(ours);
    date.saturating_sub(now)
}

pub(super) fn http_date(date: &str) -> Option<Duration> {
    let parse = |date| httpdate::parse_http_date(date).ok()?.duration_since(UNIX_EPOCH).ok();
    // A leap second is legal, and httpdate refuses it.
    let before_leap = date.replace(":60 ", ":59 ");
    Some(parse(&before_leap)? + Duration::from_secs((before_leap != date).into()))
}

pub(super) fn milliseconds(number: &str) -> Option<Duration> {
    seconds(number).map(|wait| if wait == Duration::MAX { wait } else { wait / 1000 })
}

/// Digits, with or without a fraction. One too large to hold is the longest wait, not no wait.
pub(super) fn seconds(number: &str) -> Option<Duration> {
    if !number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    Some(Duration::try_from_secs_f64(number.parse().ok()?).unwrap_or(Duration::MAX))
}
