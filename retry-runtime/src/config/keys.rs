//! The keys of a table, in each style that people write them in.

use std::fmt;
use std::format;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};

use super::value::Excerpt;
use crate::backoff::names::spells;

pub(super) struct Keys {
    /// In snake case.
    names: &'static [&'static str],
    spellings: OnceLock<Vec<&'static str>>,
}

impl Keys {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, spellings: OnceLock::new() }
    }

    /// Every spelling that is read. `#[serde(flatten)]` hands over only the keys in this list, so a
    /// looser rule would have a key work in a plain table and be lost in a flattened one.
    pub fn spellings(&'static self) -> &'static [&'static str] {
        self.spellings.get_or_init(|| {
            let mut all: Vec<_> = self.names.iter().flat_map(|name| styles(name)).collect();
            all.sort_unstable();
            all.dedup();
            all.into_iter().map(|spelling| &*spelling.leak()).collect()
        })
    }
}

/// `max_delay`, `MAX_DELAY`, `Max_Delay` and `max_Delay`, each also with `-`, a space or nothing
/// between its words.
fn styles(name: &str) -> Vec<String> {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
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
        let name = self.names.iter().copied().find(|name| spells(key, name));
        name.filter(|_| self.spellings().contains(&key))
            .ok_or_else(|| E::unknown_field(&format!("{}", Excerpt(key)), self.names))
    }
}
