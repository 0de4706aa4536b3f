//! One setting's value, as any format gives it.

use std::borrow::{Cow, ToOwned};
use std::fmt;
use std::format;
use std::ops::RangeInclusive;
use std::string::String;
use std::time::Duration;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub(super) type Problem = Cow<'static, str>;

pub(super) enum Value {
    Number(f64),
    Text(String),
    /// Anything else, described.
    Other(&'static str),
}

impl Value {
    /// A number may be quoted, as it is when it comes from the environment or a template.
    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            Self::Other(_) => None,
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
        let range = f64::from(least)..f64::from(u32::MAX);
        let count = self.number().filter(|number| range.contains(number) && number.fract() == 0.0);
        count.map(|count| count as u32).ok_or_else(|| {
            format!("expected a whole number from {least} to {}", u32::MAX - 1).into()
        })
    }

    pub fn count(&self) -> Result<u32, Problem> {
        self.count_from(1)
    }

    /// The choice that this names, in any letter case and with `-` for `_`.
    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        let name = match self {
            Self::Text(text) => text.trim().to_lowercase().replace('-', "_"),
            _ => String::new(),
        };
        choices.iter().find(|(known, _)| *known == name).map(|(_, choice)| *choice).ok_or_else(
            || {
                let names: std::vec::Vec<_> = choices.iter().map(|(name, _)| *name).collect();
                format!("expected one of {}", names.join(", ")).into()
            },
        )
    }

    pub fn duration(&self) -> Result<Duration, Problem> {
        const EXAMPLES: &str = "write a duration like \"250ms\", \"1.5s\" or \"1m 30s\"";
        match self {
            _ if self.number().is_some() => Err(format!("it has no unit; {EXAMPLES}").into()),
            // In lower case, since humantime reads `M` as a month. It panics one nanosecond past
            // `Duration::MAX`.
            Self::Text(text) => {
                std::panic::catch_unwind(|| humantime::parse_duration(&text.to_lowercase()))
                    .unwrap_or(Err(humantime::DurationError::NumberOverflow))
                    .map_err(|error| format!("{error}; {EXAMPLES}").into())
            }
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
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::Other(description) => formatter.write_str(description),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

/// Accepts every type, so that a wrong one is reported with its key.
struct AnyValue;

macro_rules! visit_numbers {
    ($($method:ident($number:ty)),*) => {$(
        #[allow(clippy::cast_precision_loss, reason = "exact for every count that is accepted")]
        fn $method<E: Error>(self, number: $number) -> Result<Value, E> {
            Ok(Value::Number(number as f64))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number or a string")
    }

    visit_numbers!(
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Other(if flag { "true" } else { "false" }))
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Other("empty"))
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        self.visit_unit()
    }

    fn visit_seq<List: SeqAccess<'de>>(self, list: List) -> Result<Value, List::Error> {
        IgnoredAny.visit_seq(list).map(|_| Value::Other("a list"))
    }

    fn visit_map<Map: MapAccess<'de>>(self, map: Map) -> Result<Value, Map::Error> {
        IgnoredAny.visit_map(map).map(|_| Value::Other("a table"))
    }
}
