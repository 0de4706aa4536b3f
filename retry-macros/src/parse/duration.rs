//! The text of a duration literal.

use std::time::Duration;

use humantime::DurationError;

pub fn duration(text: &str) -> Result<Duration, String> {
    if text.trim().parse::<f64>().is_ok_and(|number| number.is_finite() && number >= 0.0) {
        return Err(unquoted(text.trim(), ""));
    }
    // In lower case, since humantime reads `M` as a month.
    sum_of_terms(text.to_lowercase().trim()).map_err(|error| {
        let problem = match error {
            DurationError::UnknownUnit { unit, .. } if unit.is_empty() => {
                "its last number has no unit".to_owned()
            }
            DurationError::UnknownUnit { unit, .. } => {
                format!("`{unit}` is not one of the units ns, us, ms, s, m, h and d")
            }
            DurationError::NumberOverflow => "it is too long, or too fine for its unit".to_owned(),
            _ => "expected only numbers and units".to_owned(),
        };
        format!(
            "\"{text}\" is not a duration: {problem}; write one like \"250ms\", \"1.5s\" or \"1m 30s\""
        )
    })
}

/// humantime's own sum panics one nanosecond past `Duration::MAX`, which no single term can reach.
/// Policy files are read the same way, in the runtime's `config/duration.rs`.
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

/// What to say of a number that was written without quotes, or without a unit.
pub fn unquoted(number: &str, unit: &str) -> String {
    if sum_of_terms(&format!("1{unit}")).is_ok() {
        format!("write the duration in quotes: \"{number}{unit}\"")
    } else {
        format!("this duration has no unit; write \"{number}ms\" or \"{number}s\"")
    }
}
