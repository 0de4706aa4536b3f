//! What `anyhow` hides from `source()`: its context, its message, and a root that was boxed. It
//! wraps each in a private type that lies at the value's own address, which is the only sign of
//! where in the chain the value belongs.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::error::Error;
use std::ptr;

use super::{Chain, Classify, Link, Registered, Verdict, registry};

impl Registered for anyhow::Error {}

/// The verdict on the whole chain, context included.
impl Classify for anyhow::Error {
    fn classify(&self) -> Verdict {
        Chain::headed_by(self, None).verdict()
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        Some(self.as_ref())
    }

    fn own_verdict(&self) -> Verdict {
        Verdict::unknown()
    }

    fn as_anyhow(&self) -> Option<&anyhow::Error> {
        Some(self)
    }
}

/// Where a value lies. Context of no size shares its root's address, and sorts before it.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub struct Position {
    address: usize,
    size: usize,
}

impl Position {
    pub(super) fn of<T>(value: &T) -> Self {
        Self { address: ptr::from_ref(value).addr(), size: size_of::<T>() }
    }
}

/// Each question put to an `anyhow::Error` runs down its whole chain, so each is put only once.
#[derive(Default)]
pub(super) struct Contexts<'a> {
    /// Not asked until a link turns up whose type is unknown.
    unasked: Option<&'a anyhow::Error>,
    found: BTreeMap<Position, Chain<'a>>,
}

impl<'a> Contexts<'a> {
    pub(super) fn note(&mut self, error: Option<&'a anyhow::Error>) {
        if error.is_some() {
            self.ask();
            self.unasked = error;
        }
    }

    /// The values that `link` is a wrapper of.
    pub(super) fn behind(&mut self, link: Link<'a>) -> impl Iterator<Item = Chain<'a>> {
        self.ask();
        let address = ptr::from_ref(link).addr();
        let positions = Position { address, size: 0 }..=Position { address, size: usize::MAX };
        self.found.range(positions).map(|(_, chain)| *chain)
    }

    fn ask(&mut self) {
        let Some(error) = self.unasked.take() else { return };
        for (place, chain) in registry::in_anyhow(error) {
            // A type with a ruling is found as a link, which leads to its classifier too.
            if chain.link.is_some() || !self.found.contains_key(&place) {
                self.found.insert(place, chain);
            }
        }
        if let Some(boxed) = error.downcast_ref::<Box<dyn Error + Send + Sync>>() {
            self.found.insert(Position::of(boxed), Chain::starting_at(Some(boxed.as_ref())));
        }
    }
}
