//! One setting's value, as any format gives it.

use std::borrow::{Cow, ToOwned};
use std::fmt;
use std::format;
use std::ops::RangeInclusive;
use std::string::{String, ToString};
use std::time::Duration;
use std::vec::Vec;

use super::duration::{self, EXAMPLES};
use crate::backoff::names::spells;

/// `u32::MAX` itself would mean no limit, which is written as a word.
const LARGEST_COUNT: u32 = u32::MAX - 1;

pub(super) type Problem = Cow<'static, str>;

pub(super) type Setting = (&'static str, Value);

#[derive(Clone)]
pub(super) enum Value {
    /// `null`, which is the same as leaving the key out.
    Unset,
    Number(f64),
    Text(String),
    /// The settings of a guard, inside those of a `Retry`.
    Table(Vec<Setting>),
    /// Anything else, described.
    Other(&'static str),
}

impl Value {
    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Unset)
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn is_word(&self, word: &str) -> bool {
        spells(self.text(), word)
    }

    /// A number may be quoted, as it is when it comes from the environment or a template.
    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            Self::Unset | Self::Table(_) | Self::Other(_) => None,
        }
    }

    pub fn number_in(
        &self,
        range: RangeInclusive<f64>,
        expected: &'static str,
    ) -> Result<f64, Problem> {
        self.number().filter(|number| range.contains(number)).ok_or(expected.into())
    }

    pub fn multiplier(&self) -> Result<f64, Problem> {
        self.number_in(1.0..=f64::MAX, "expected a number of at least 1")
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the range is checked"
    )]
    pub fn count_from(&self, least: u32) -> Result<u32, Problem> {
        let range = f64::from(least)..=f64::from(LARGEST_COUNT);
        let count = self.number().filter(|number| range.contains(number) && number.fract() == 0.0);
        count.map(|count| count as u32).ok_or_else(|| {
            format!("expected a whole number from {least} to {LARGEST_COUNT}").into()
        })
    }

    pub fn count(&self) -> Result<u32, Problem> {
        self.count_from(1)
    }

    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        let chosen = choices.iter().find(|(name, _)| self.is_word(name));
        chosen.map(|(_, choice)| *choice).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            format!("expected one of {}", names.join(", ")).into()
        })
    }

    pub fn duration(&self) -> Result<Duration, Problem> {
        match self {
            _ if self.number().is_some() => Err(format!("it has no unit; {EXAMPLES}").into()),
            Self::Text(text) => Ok(duration::parse(text)?),
            _ => Err(EXAMPLES.into()),
        }
    }

    pub fn positive_duration(&self) -> Result<Duration, Problem> {
        Some(self.duration()?)
            .filter(|duration| !duration.is_zero())
            .ok_or("expected a duration above zero".into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => formatter.write_str("empty"),
            Self::Number(number) if (1e-9..1e20).contains(&number.abs()) || *number == 0.0 => {
                number.fmt(formatter)
            }
            Self::Number(number) => write!(formatter, "{number:e}"),
            Self::Text(text) => write!(formatter, "\"{}\"", Excerpt(text)),
            Self::Table(_) => formatter.write_str("a table"),
            Self::Other(description) => formatter.write_str(description),
        }
    }
}

/// The start of a text, escaped so that an invisible character shows.
pub(super) struct Excerpt<'text>(pub &'text str);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(formatter, "{}...", self.0[..end].escape_debug()),
            None => self.0.escape_debug().fmt(formatter),
        }
    }
}

impl From<Vec<Setting>> for Value {
    fn from(settings: Vec<Setting>) -> Self {
        Self::Table(settings)
    }
}

impl From<u32> for Value {
    fn from(count: u32) -> Self {
        Self::Number(count.min(LARGEST_COUNT).into())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Duration> for Value {
    fn from(duration: Duration) -> Self {
        Self::Text(humantime::format_duration(duration).to_string())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unset, Into::into)
    }
}
