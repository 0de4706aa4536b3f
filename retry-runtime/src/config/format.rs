//! A value on its way from or to a serde format.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::keys::Identifier;
use super::value::Value;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self, self.count_from(0)) {
            (Self::Number(_), Ok(count)) => serializer.serialize_u32(count),
            (Self::Number(number), Err(_)) => serializer.serialize_f64(*number),
            (Self::Text(text), _) => serializer.serialize_str(text),
            (Self::Table(settings), _) => {
                serializer.collect_map(settings.iter().map(|(key, value)| (Identifier(key), value)))
            }
            (Self::Unset | Self::Other(_), _) => serializer.serialize_none(),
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
        Ok(text.into())
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Other(if flag { "true" } else { "false" }))
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Unset)
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        Value::deserialize(deserializer)
    }

    fn visit_seq<List: SeqAccess<'de>>(self, list: List) -> Result<Value, List::Error> {
        IgnoredAny.visit_seq(list).map(|_| Value::Other("a list"))
    }

    fn visit_map<Map: MapAccess<'de>>(self, map: Map) -> Result<Value, Map::Error> {
        IgnoredAny.visit_map(map).map(|_| Value::Other("a table"))
    }
}
