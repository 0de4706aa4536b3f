//! What a test has asked for, by the names of functions.

use std::any::{Any, TypeId, type_name};
use std::boxed::Box;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::format;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::Fault;
use super::record::CallName;

pub(super) fn listed(functions: impl Iterator<Item: Display>) -> String {
    let distinct: BTreeSet<_> = functions.map(|function| format!("`{function}`")).collect();
    Vec::from_iter(distinct).join(", ")
}

#[derive(Default)]
pub(super) struct Script {
    injections: Vec<(String, Box<dyn Iterator<Item = Fault> + Send>)>,
    supplies: Vec<Supply>,
    exempt: Vec<String>,
    /// The names that no call has had since they were given.
    pub unmatched: BTreeSet<String>,
}

impl Script {
    pub fn inject(&mut self, name: &str, faults: impl Iterator<Item = Fault> + Send + 'static) {
        self.unmatched.insert(name.into());
        self.injections.push((name.into(), Box::new(faults.fuse())));
    }

    pub fn supply<E: Any>(
        &mut self,
        name: Option<&str>,
        make: impl Fn(Fault) -> E + Send + Sync + 'static,
    ) {
        self.unmatched.extend(name.map(String::from));
        self.supplies.push(Supply {
            name: name.map(String::from),
            error_type: (TypeId::of::<E>(), type_name::<E>()),
            make: Arc::new(move |fault| Box::new(make(fault))),
        });
    }

    pub fn exempt(&mut self, name: &str) {
        self.unmatched.insert(name.into());
        self.exempt.push(name.into());
    }

    pub fn note_call(&mut self, call: &CallName) {
        self.unmatched.retain(|name| !call.is(name));
    }

    pub fn is_exempt(&self, call: &CallName) -> bool {
        self.exempt.iter().any(|name| call.is(name))
    }

    pub fn next_fault(&mut self, call: &CallName) -> Option<Fault> {
        let mut named = self.injections.iter_mut().filter(|(name, _)| call.is(name));
        named.find_map(|(_, faults)| faults.next())
    }

    /// What was supplied for this function by name shuts out what was supplied for all.
    pub fn offer(&self, call: &CallName, fault: Fault) -> Offer {
        let is_its_own = |it: &&Supply| it.name.as_ref().is_some_and(|it| call.is(it));
        let supplies = match self.supplies.iter().rfind(is_its_own) {
            Some(own) => std::vec![own.clone()],
            None => self.supplies.iter().filter(|it| it.name.is_none()).cloned().collect(),
        };
        Offer { fault, supplies }
    }
}

#[derive(Clone)]
struct Supply {
    name: Option<String>,
    error_type: (TypeId, &'static str),
    make: Arc<dyn Fn(Fault) -> Box<dyn Any> + Send + Sync>,
}

/// The errors that the test has supplied for one fault.
pub struct Offer {
    fault: Fault,
    supplies: Vec<Supply>,
}

impl Offer {
    pub(crate) fn take<E: Any>(&self) -> Option<E> {
        let supply = self.supplies.iter().rfind(|it| it.error_type.0 == TypeId::of::<E>())?;
        (supply.make)(self.fault).downcast().ok().map(|error| *error)
    }

    /// The type of an error that was meant for this very function.
    pub(super) fn named_type(&self) -> Option<&'static str> {
        self.supplies.iter().find(|it| it.name.is_some()).map(|it| it.error_type.1)
    }
}
