//! A table of settings, each of which must be known, and given once.

use std::fmt;
use std::format;
use std::string::String;
use std::vec::Vec;

use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::ser::{self, Serializer};

use super::keys::{Identifier, Keys};
use super::value::{Problem, Value};

pub(super) type Setting = (&'static str, Value);

pub(super) struct Table(Vec<Setting>);

/// What a table may hold, and how to make a `T` of it.
pub(super) struct Schema<T> {
    pub type_name: &'static str,
    pub keys: Keys,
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

/// Whether a serializer or deserializer is the one behind `#[serde(flatten)]`, which only its name tells.
fn flattens<Format>() -> bool {
    std::any::type_name::<Format>().split('<').next().is_some_and(|path| path.contains("::FlatMap"))
}

impl<T> Schema<T> {
    /// A table is a map, which formats such as RON write differently from a struct. A flattened one
    /// asks for a struct, or it would be given other types' keys too.
    pub fn read<'de, D: Deserializer<'de>>(&'static self, deserializer: D) -> Result<T, D::Error> {
        if flattens::<D>() {
            return deserializer.deserialize_struct(self.type_name, self.keys.claimed(), self);
        }
        deserializer.deserialize_map(self)
    }

    /// Writes the settings that are set, unless they could not be read back.
    pub fn write<S: Serializer>(
        &self,
        mut settings: Vec<Setting>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        settings.retain(|(_, value)| value.is_set());
        (self.build)(&mut Table(settings.clone())).map_err(ser::Error::custom)?;
        if flattens::<S>() {
            return serializer.collect_map(settings);
        }
        serializer.collect_map(settings.into_iter().map(|(key, value)| (Identifier(key), value)))
    }
}

impl<'de, T> Visitor<'de> for &'static Schema<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a table of {} settings", self.type_name)
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<T, Map::Error> {
        let mut settings = Vec::<Setting>::new();
        while let Some(key) = map.next_key_seed(&self.keys)? {
            if settings.iter().any(|(given, _)| *given == key) {
                return Err(de::Error::duplicate_field(key));
            }
            settings.push((key, map.next_value()?));
        }
        settings.retain(|(_, value)| value.is_set());
        (self.build)(&mut Table(settings)).map_err(de::Error::custom)
    }
}
