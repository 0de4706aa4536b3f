//! A table of settings, each of which must be known, and given once.

use std::fmt;
use std::format;
use std::string::String;
use std::vec::Vec;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use super::value::{Problem, Value};

pub(super) struct Table(Vec<(&'static str, Value)>);

/// What a table may hold, and how to make a `T` of it.
pub(super) struct Schema<T> {
    pub what: &'static str,
    pub keys: &'static [&'static str],
    pub build: fn(&mut Table) -> Result<T, String>,
}

impl Table {
    /// Removes and reads a setting. An error names the key and the value.
    pub fn take<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&Value) -> Result<T, Problem>,
    ) -> Result<Option<T>, String> {
        let Some(position) = self.0.iter().position(|(given, _)| *given == key) else {
            return Ok(None);
        };
        let (_, value) = self.0.remove(position);
        read(&value).map(Some).map_err(|problem| format!("`{key}` is {value}: {problem}"))
    }

    pub fn first_left(&self) -> Option<&'static str> {
        self.0.first().map(|(key, _)| *key)
    }
}

impl<T> Schema<T> {
    pub fn read<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, T> Visitor<'de> for Schema<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a table of {} settings", self.what)
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<T, Map::Error> {
        let mut table = Table(Vec::new());
        while let Some(key) = map.next_key_seed(Key(self.keys))? {
            if table.0.iter().any(|(given, _)| *given == key) {
                return Err(Error::duplicate_field(key));
            }
            table.0.push((key, map.next_value()?));
        }
        (self.build)(&mut table).map_err(Error::custom)
    }
}

/// Refuses an unknown key as it is read, so that the format can point at its line.
struct Key(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Key {
    type Value = &'static str;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the name of a setting")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        // Escaped, so that an invisible character shows.
        let unknown = || E::unknown_field(&format!("{}", key.escape_debug()), self.0);
        self.0.iter().copied().find(|known| *known == key).ok_or_else(unknown)
    }
}
