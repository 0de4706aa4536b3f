//! What `anyhow` hides from `source()`: its context, its message, and a root that was boxed. It gives
//! them only by their type, and not in any order.

use std::any::Any;
use std::boxed::Box;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::ptr;
use std::vec::Vec;

use super::{Chain, Classify, Link, PermanentError, Registered, Verdict, registry};

impl Registered for anyhow::Error {}

/// The verdict on the whole chain, context included.
impl Classify for anyhow::Error {
    fn classify(&self) -> Verdict {
        Chain::headed_by(self, None).answer_for(self.as_ref())
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        Some(self.as_ref())
    }

    fn own_verdict(&self) -> Verdict {
        Verdict::unknown()
    }

    /// The hidden values, outermost first, and then what `source()` shows.
    fn contents<'a>(&'a self, visit: &mut dyn FnMut(Chain<'a>)) {
        let boxed = find::<Box<dyn Error + Send + Sync>>(self)
            .map(|(depth, boxed)| (depth, Chain::starting_at(Some(boxed.as_ref()))));
        let is_shown =
            |depth: Depth| self.chain().nth(depth.link).and_then(registry::classifier).is_some();
        let mut hidden: Vec<_> =
            registry::in_anyhow(self).chain(boxed).filter(|(depth, _)| !is_shown(*depth)).collect();
        // A type can be found twice. Only its link leads to a user's rule, which is asked first.
        hidden.sort_by_key(|(depth, chain)| (*depth, chain.link.is_none()));
        for (_, chain) in hidden {
            visit(chain);
        }
        visit(Chain::starting_at(self.wrapped()));
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

/// How far down the chain a value lies.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub struct Depth {
    link: usize,
    /// Context of no size shares its root's address, and must sort before it.
    size: usize,
}

/// The outermost `T` that `error` holds. `anyhow` wraps it in a link at the value's own address,
/// which is the only sign of its depth.
pub(super) fn find<T>(error: &anyhow::Error) -> Option<(Depth, &T)>
where
    T: Display + Debug + Send + Sync + 'static,
{
    let value = error.downcast_ref::<T>()?;
    let link = error.chain().position(|link| ptr::addr_eq(link, value))?;
    Some((Depth { link, size: size_of::<T>() }, value))
}

/// The same, unless it lies beneath a `PermanentError`.
pub(super) fn find_unsealed<T>(error: &anyhow::Error) -> Option<&T>
where
    T: Display + Debug + Send + Sync + 'static,
{
    let (depth, value) = find(error)?;
    find::<PermanentError>(error).is_none_or(|(seal, _)| depth <= seal).then_some(value)
}
