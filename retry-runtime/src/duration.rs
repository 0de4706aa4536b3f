//! humantime's parser, without its panic.

use core::time::Duration;

use humantime::DurationError;

/// humantime's own sum panics one nanosecond past `Duration::MAX`, which no single term can reach.
pub(crate) fn sum_of_terms(text: &str) -> Result<Duration, DurationError> {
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
