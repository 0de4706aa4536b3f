//! Durations as text.

use std::format;
use std::string::String;
use std::time::Duration;

use humantime::DurationError;

use crate::duration::sum_of_terms;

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
