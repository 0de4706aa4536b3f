//! The keys of a table, in each style that people write them in.

use std::collections::BTreeSet;
use std::fmt;
use std::format;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};

use super::value::Excerpt;

pub(super) struct Keys {
    /// In snake case.
    names: &'static [&'static str],
    /// Those of them that hold a table, each with the keys of that.
    tables: &'static [(&'static str, &'static Keys)],
    claimed: OnceLock<Vec<&'static str>>,
}

impl Keys {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, tables: &[], claimed: OnceLock::new() }
    }

    pub const fn with_tables(mut self, tables: &'static [(&'static str, &'static Self)]) -> Self {
        self.tables = tables;
        self
    }

    /// The keys of the table under `name`, if it holds one.
    pub fn inside(&self, name: &str) -> Option<&'static Self> {
        self.tables.iter().find(|(table, _)| *table == name).map(|(_, keys)| *keys)
    }

    /// The keys to take under `#[serde(flatten)]`. Mistakes are among them so that they are refused,
    /// since serde ignores a key that nothing takes.
    pub fn claimed(&'static self) -> &'static [&'static str] {
        self.claimed.get_or_init(|| {
            let mistaken =
                self.names.iter().flat_map(|name| mistakes(name)).flat_map(|it| styles(&it));
            let spellings = self.names.iter().flat_map(|name| styles(name));
            let all: BTreeSet<_> = spellings.chain(mistaken).collect();
            all.into_iter().map(|spelling| &*spelling.leak()).collect()
        })
    }
}

/// A letter left out, doubled or swapped with the next, and what other libraries call the limit.
/// A short name has none, since a slip in `rate` may be someone else's key.
fn mistakes(name: &str) -> Vec<String> {
    let slips = (0..name.len()).filter(|_| name.len() > "window".len()).flat_map(|at| {
        let (before, letter, after) = (&name[..at], &name[at..=at], &name[at + 1..]);
        let (next, rest) = after.split_at(after.len().min(1));
        [
            format!("{before}{after}"),
            format!("{before}{letter}{letter}{after}"),
            format!("{before}{next}{letter}{rest}"),
        ]
    });
    let foreign = ["max_retries", "retries", "attempts"].map(String::from);
    slips.chain(foreign.into_iter().filter(|_| name == "max_attempts")).collect()
}

/// `max_delay`, `MAX_DELAY`, `Max_Delay` and `max_Delay`, each also with `-`, a space or nothing
/// between its words.
fn styles(name: &str) -> Vec<String> {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.len().min(1));
        first.to_uppercase() + rest
    };
    let title = name.split('_').map(capitalised).collect::<Vec<_>>().join("_");
    let camel = format!("{}{}", &name[..1], &title[1..]);
    let cases = [name.into(), name.to_uppercase(), title, camel];
    cases.iter().flat_map(|key| ["_", "-", " ", ""].map(|joint| key.replace('_', joint))).collect()
}

/// Gives a key's name, or refuses an unknown key as it is read, so that the format can point at its
/// line.
impl<'de> DeserializeSeed<'de> for &'static Keys {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for &'static Keys {
    type Value = &'static str;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the name of a setting")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        // `#[serde(flatten)]` hands over only listed keys, so a looser rule would have a key work in a
        // plain table and be lost in a flattened one.
        let name = self.names.iter().find(|name| styles(name).iter().any(|style| style == key));
        name.copied().ok_or_else(|| E::unknown_field(&format!("{}", Excerpt(key)), self.names))
    }
}

/// A key as it is written. Keys are read as identifiers, and RON refuses one in quotes.
pub(super) struct Identifier(pub &'static str);

impl serde::Serialize for Identifier {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant("Key", 0, self.0)
    }
}
