//! The text of a duration literal.

use std::time::Duration;

use humantime::DurationError;

pub fn duration(text: &str) -> Result<Duration, String> {
    if text.trim().parse::<f64>().is_ok_and(|number| number.is_finite() && number >= 0.0) {
        return Err(unquoted(text.trim(), ""));
    }
    // In lower case, since humantime reads `M` as a month.
    parse(text.to_lowercase().trim()).map_err(|error| {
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

/// humantime panics on a sum of one nanosecond past `Duration::MAX`. A macro always unwinds.
fn parse(text: &str) -> Result<Duration, DurationError> {
    std::panic::catch_unwind(|| humantime::parse_duration(text))
        .unwrap_or(Err(DurationError::NumberOverflow))
}

/// What to say of a number that was written without quotes, or without a unit.
pub fn unquoted(number: &str, unit: &str) -> String {
    if parse(&format!("1{unit}")).is_ok() {
        format!("write the duration in quotes: \"{number}{unit}\"")
    } else {
        format!("this duration has no unit; write \"{number}ms\" or \"{number}s\"")
    }
}
