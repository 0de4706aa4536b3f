//! Durations as text.

use std::format;
use std::string::String;
use std::time::Duration;

use humantime::DurationError;

pub(super) const EXAMPLES: &str = "write a duration like \"250ms\", \"1.5s\" or \"1m 30s\"";

/// The message quotes none of `text`, which may be of any length.
pub(super) fn parse(text: &str) -> Result<Duration, String> {
    // In lower case, since humantime reads `M` as a month, and with the Greek mu that looks just
    // like the micro sign.
    sum_of_terms(text.to_lowercase().replace('\u{3bc}', "u").trim()).map_err(|error| {
        let problem = match error {
            DurationError::UnknownUnit { unit, .. } if unit.is_empty() => "a number has no unit",
            DurationError::UnknownUnit { .. } => "the units are ns, us, ms, s, m, h and d",
            DurationError::NumberOverflow => "it is too long, or too fine for its unit",
            _ => "expected only numbers and units",
        };
        format!("{problem}; {EXAMPLES}")
    })
}

/// humantime's own sum panics one nanosecond past `Duration::MAX`, which no single term can reach.
/// The attribute's literals are read the same way, in the macros' `parse/duration.rs`.
fn sum_of_terms(text: &str) -> Result<Duration, DurationError> {
    let mut in_unit = false;
    let begins_term =
        |next: char| std::mem::replace(&mut in_unit, next.is_alphabetic()) && !in_unit;
    let (mut sum, mut start) = (Duration::ZERO, 0);
    for end in text.match_indices(begins_term).map(|(at, _)| at).chain([text.len()]) {
        let term = humantime::parse_duration(&text[start..end])?;
        (sum, start) = (sum.checked_add(term).ok_or(DurationError::NumberOverflow)?, end);
    }
    Ok(sum)
}
