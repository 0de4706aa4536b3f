//! The headers in which a server says how much of a rate limit is left, and when it is reset.

use std::time::{Duration, UNIX_EPOCH};

use http::HeaderMap;

use super::values::{http_date, milliseconds, seconds, text, time_until};
use crate::duration::sum_of_terms;
use crate::quota::Announcement;

/// September 2001. No server means an earlier date, or a longer wait.
const EARLIEST_TIMESTAMP: Duration = Duration::from_secs(1_000_000_000);

pub(crate) fn read(headers: &HeaderMap) -> impl Iterator<Item = Announcement<'_>> {
    let named = headers.keys().filter_map(|name| named_quota(name.as_str(), headers));
    let fields = headers.get_all("ratelimit").into_iter().filter_map(|field| field.to_str().ok());
    named.chain(fields.flat_map(|field| ietf_quotas(field, headers)))
}

/// Vendors put their own words around the names, as in `x-ratelimit-remaining-tokens`, but name the
/// headers of one quota alike.
fn named_quota<'a>(name: &'a str, headers: &HeaderMap) -> Option<Announcement<'a>> {
    let (before, after) = name.split_once("remaining")?;
    if !before.contains("ratelimit") && !before.contains("rate-limit") {
        return None;
    }
    let header = |word| text(headers, &[before, word, after].concat());
    let is_openai = after.ends_with("-requests") || after.ends_with("-tokens");
    Some(Announcement {
        name,
        remaining: count(header("remaining")?)?,
        limit: header("limit").and_then(count),
        reset: header("reset").and_then(|at| time_to_reset(at, headers)),
        refills: is_openai || before.starts_with("anthropic-"),
        // A call cannot know its output beforehand.
        counts_cost: name.contains("token") && !name.contains("output"),
    })
}

/// The IETF's `RateLimit` field is a list, `"minute";r=0;t=30, "day";r=9;t=600`. In an earlier draft
/// it is one quota, `limit=10, remaining=0, reset=30`.
fn ietf_quotas<'a>(
    field: &'a str,
    headers: &'a HeaderMap,
) -> impl Iterator<Item = Announcement<'a>> {
    let quota = move |name, text: &'a str, remaining, reset| {
        let value = |key| text.split([';', ',']).find_map(|part| part.trim().strip_prefix(key));
        let reset = value(reset).and_then(|at| time_to_reset(at, headers));
        let (remaining, limit) = (count(value(remaining)?)?, value("limit=").and_then(count));
        Some(Announcement { name, remaining, limit, reset, ..Announcement::default() })
    };
    let listed = (field.split(','))
        .filter_map(move |item| quota(item.split(';').next()?.trim(), item, "r=", "t="));
    listed.chain(quota("ratelimit", field, "remaining=", "reset="))
}

/// The whole part of the first number. Some add the window, `0;w=60`, or other limits, `10, 50;w=60`.
fn count(value: &str) -> Option<u64> {
    Some(seconds(value.split([';', ',']).next()?.trim())?.as_secs())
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
        None => sum_of_terms(value).ok(),
    }
}
