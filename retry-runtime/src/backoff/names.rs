//! The schedules' names, in text.

use core::fmt;
use core::str::FromStr;

use crate::backoff::curve::Backoff;

const ALL: [Backoff; 9] = [
    Backoff::None,
    Backoff::Fixed,
    Backoff::Linear,
    Backoff::Fibonacci,
    Backoff::Exponential,
    Backoff::ExponentialJitter,
    Backoff::FullJitter,
    Backoff::EqualJitter,
    Backoff::DecorrelatedJitter,
];

/// Whether `written` is `name`, whatever its letter case and however its words are joined.
pub(crate) fn spells(written: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let is_joint = |letter: char| letter == '_' || letter == '-' || letter.is_whitespace();
        text.chars().filter(move |letter| !is_joint(*letter)).flat_map(char::to_lowercase)
    }
    letters(written).eq(letters(name))
}

impl Backoff {
    fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Fixed => "fixed",
            Self::Linear => "linear",
            Self::Fibonacci => "fibonacci",
            Self::Exponential => "exponential",
            Self::ExponentialJitter => "exponential_jitter",
            Self::FullJitter => "full_jitter",
            Self::EqualJitter => "equal_jitter",
            Self::DecorrelatedJitter => "decorrelated_jitter",
        }
    }
}

/// The name as the attribute spells it: `full_jitter`.
impl fmt::Display for Backoff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Reads a name in any style: `full_jitter`, `full-jitter` or `FullJitter`.
impl FromStr for Backoff {
    type Err = ParseBackoffError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        ALL.into_iter().find(|backoff| spells(text, backoff.name())).ok_or(ParseBackoffError)
    }
}

/// The text was not the name of a [`Backoff`]. Its message lists the names.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct ParseBackoffError;

impl fmt::Display for ParseBackoffError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, rest @ ..] = ALL;
        write!(formatter, "expected one of {first}")?;
        rest.iter().try_for_each(|backoff| write!(formatter, ", {backoff}"))
    }
}

impl core::error::Error for ParseBackoffError {}
