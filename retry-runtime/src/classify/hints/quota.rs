//! The headers in which a server says how much of a rate limit is left, and when it is reset.

use std::time::{Duration, UNIX_EPOCH};

use http::{HeaderMap, HeaderName};

use super::values::{http_date, milliseconds, seconds, text, time_until};

/// September 2001. No server means an earlier date, or a longer wait.
const EARLIEST_TIMESTAMP: Duration = Duration::from_secs(1_000_000_000);

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct SpentQuota {
    pub(super) reset: Option<Duration>,
}

/// Of the quotas that have nothing left, the one that is reset last.
pub(super) fn spent(headers: &HeaderMap) -> Option<SpentQuota> {
    let pairs = headers.keys().filter_map(|name| header_pair(headers, name));
    let fields = headers.get_all("ratelimit").into_iter().filter_map(|field| field.to_str().ok());
    pairs
        .chain(fields.flat_map(ietf_quotas))
        .filter(|(remaining, _)| seconds(remaining).is_some_and(|left| left.is_zero()))
        .map(|(_, reset)| SpentQuota { reset: reset.and_then(|at| time_to_reset(at, headers)) })
        .max()
}

/// What remains of a quota and when it is reset, as the server wrote them.
type Quota<'a> = (&'a str, Option<&'a str>);

/// Vendors put their own words around the names, as in `x-ratelimit-remaining-tokens`, but name the
/// two headers of one quota alike.
fn header_pair<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<Quota<'a>> {
    let name = name.as_str();
    let (before, after) = name.split_once("remaining")?;
    if !before.contains("ratelimit") && !before.contains("rate-limit") {
        return None;
    }
    // Some add the window: `0;w=60`.
    let remaining = text(headers, name)?.split(';').next()?;
    Some((remaining, text(headers, &[before, "reset", after].concat())))
}

/// The IETF's `RateLimit` field is a list, `"minute";r=0;t=30, "day";r=9;t=600`. In an earlier draft
/// it is one quota, `limit=10, remaining=0, reset=30`.
fn ietf_quotas(field: &str) -> impl Iterator<Item = Quota<'_>> {
    fn quota<'a>(text: &'a str, remaining: &str, reset: &str) -> Option<Quota<'a>> {
        let value = |key| text.split([';', ',']).find_map(|part| part.trim().strip_prefix(key));
        Some((value(remaining)?, value(reset)))
    }
    let listed = field.split(',').filter_map(|item| quota(item, "r=", "t="));
    listed.chain(quota(field, "remaining=", "reset="))
}

/// A number is seconds from now, unless it is large enough to be seconds or milliseconds since the
/// epoch. Any other value is a duration such as `6m0s`, or a date.
fn time_to_reset(value: &str, headers: &HeaderMap) -> Option<Duration> {
    if let Some((as_seconds, as_milliseconds)) = seconds(value).zip(milliseconds(value)) {
        let date = [as_milliseconds, as_seconds].into_iter().find(|at| *at >= EARLIEST_TIMESTAMP);
        return Some(date.map_or(as_seconds, |date| time_until(date, headers)));
    }
    let iso_date = || humantime::parse_rfc3339(value).ok()?.duration_since(UNIX_EPOCH).ok();
    match iso_date().or_else(|| http_date(value)) {
        Some(date) => Some(time_until(date, headers)),
        None => humantime::parse_duration(value).ok(),
    }
}
