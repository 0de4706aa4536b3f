//! A table of settings, each of which must be known, and given once.

use std::fmt;
use std::format;
use std::string::String;
use std::vec::Vec;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::keys::Keys;
use super::value::{Problem, Setting, Value};

pub(super) struct Table(Vec<Setting>);

/// What a table may hold, and how to make a `T` of it.
pub(super) struct Schema<T> {
    pub type_name: &'static str,
    pub keys: Keys,
    pub build: fn(&mut Table) -> Result<T, String>,
}

/// Declares a type's [`Schema`], and implements serde's traits by it. `write` gives its settings.
macro_rules! schema {
    (
        $name:ident: $type:ident = $keys:expr;
        $(#[$read_doc:meta])* read: $build:expr;
        $(#[$write_doc:meta])* write: $settings:expr;
    ) => {
        pub(super) static $name: super::table::Schema<$type> =
            super::table::Schema { type_name: stringify!($type), keys: $keys, build: $build };

        $(#[$read_doc])*
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $name.read(deserializer)
            }
        }

        $(#[$write_doc])*
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $name.write($settings(self), serializer)
            }
        }
    };
}
pub(super) use schema;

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

    /// Removes and builds a table inside this one.
    pub fn take_table<T>(&mut self, key: &str, schema: &Schema<T>) -> Result<Option<T>, String> {
        let settings = self.take(key, |value| match value {
            Value::Table(settings) => Ok(settings.clone()),
            _ => Err("expected a table".into()),
        })?;
        let built = settings.map(|settings| (schema.build)(&mut Self(settings)));
        built.transpose().map_err(|problem| format!("in `{key}`, {problem}"))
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
        Value::Table(settings).serialize(serializer)
    }
}

impl<'de, T> Visitor<'de> for &'static Schema<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a table of {} settings", self.type_name)
    }

    fn visit_map<Map: MapAccess<'de>>(self, map: Map) -> Result<T, Map::Error> {
        (self.build)(&mut Table(read_settings(&self.keys, map)?)).map_err(de::Error::custom)
    }
}

fn read_settings<'de, Map: MapAccess<'de>>(
    keys: &'static Keys,
    mut map: Map,
) -> Result<Vec<Setting>, Map::Error> {
    let mut settings = Vec::<Setting>::new();
    while let Some(key) = map.next_key_seed(keys)? {
        if settings.iter().any(|(given, _)| *given == key) {
            return Err(de::Error::duplicate_field(key));
        }
        let value = match keys.inside(key) {
            Some(keys) => map.next_value_seed(InnerTable { key, keys })?,
            None => map.next_value()?,
        };
        settings.push((key, value));
    }
    settings.retain(|(_, value)| value.is_set());
    Ok(settings)
}

/// Reads the value of a key that holds a table.
struct InnerTable {
    key: &'static str,
    keys: &'static Keys,
}

impl<'de> DeserializeSeed<'de> for InnerTable {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for InnerTable {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a table of settings for `{}`; for none, leave the key out", self.key)
    }

    fn visit_map<Map: MapAccess<'de>>(self, map: Map) -> Result<Value, Map::Error> {
        read_settings(self.keys, map).map(Value::Table)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Unset)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.deserialize(deserializer)
    }
}
