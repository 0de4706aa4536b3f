//! The walk over an error and its causes, outermost first, including those that `source()` skips.
//! It does not recurse, so no depth overflows the stack.

use core::error::Error;
#[cfg(feature = "std")]
use std::hash::{BuildHasherDefault, DefaultHasher};
#[cfg(feature = "std")]
use std::{collections::HashSet, ptr, vec::Vec};

use super::{Chain, Classify, Link, pointers, registry};

/// Ordinary chains are shorter than this, and so are walked with no record kept.
#[cfg(feature = "std")]
const UNRECORDED_STEPS: u32 = 32;

/// One error on the walk.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub link: Option<Link<'a>>,
    pub classifier: Option<&'a dyn Classify>,
    source: Option<Link<'a>>,
}

#[derive(Default)]
pub(super) struct Walk<'a> {
    /// The visit last given, whose causes come next.
    last: Option<Visit<'a>>,
    /// Kept out of the backlog, so that a chain with no branches allocates nothing.
    next: Option<Chain<'a>>,
    /// The branches still to take, the nearest last.
    backlog: Backlog<'a>,
    steps: u32,
    #[cfg(feature = "std")]
    visited: HashSet<Identity<'a>, BuildHasherDefault<DefaultHasher>>,
}

#[cfg(feature = "std")]
type Backlog<'a> = Vec<Chain<'a>>;
/// With their vtables, since an error and its first field share an address.
#[cfg(feature = "std")]
type Identity<'a> = (Option<*const (dyn Classify + 'a)>, Option<*const dyn Error>);

impl<'a> Iterator for Walk<'a> {
    type Item = Visit<'a>;

    fn next(&mut self) -> Option<Visit<'a>> {
        if let Some(last) = self.last.take() {
            self.queue_causes(last);
        }
        loop {
            let chain = self.next.take().or_else(|| self.backlog.pop())?;
            if self.is_new(chain) {
                let link = chain.link.map(pointers::stood_for);
                let classifier = chain.classifier.or_else(|| registry::classifier(link?));
                let source = chain.link.map_or(chain.source, Error::source);
                self.last = Some(Visit { link, classifier, source });
                return self.last;
            }
        }
    }
}

impl<'a> Walk<'a> {
    pub fn new(chain: Chain<'a>) -> Self {
        Self { next: Some(chain), ..Self::default() }
    }

    /// Leaves out the causes of the visit last given.
    pub fn skip_causes(&mut self) {
        self.last = None;
    }

    fn queue_causes(&mut self, visit: Visit<'a>) {
        let earlier = self.backlog.len();
        let mut queue = |chain: Chain<'a>| match self.next {
            _ if chain.is_empty() => {}
            None => self.next = Some(chain),
            Some(_) => self.backlog.push(chain),
        };
        // The source of an error that holds another is that one, or a cause of it.
        let mut source = visit.source;
        if let Some(error) = visit.classifier {
            error.contents(&mut |inner| {
                source = source.filter(|_| !inner.is_error());
                queue(inner);
            });
        }
        queue(Chain::starting_at(source));
        self.backlog.as_mut_slice()[earlier..].reverse();
    }

    /// Ends a cycle, and spares a shared cause a second walk. With nowhere to keep a record, a
    /// cycle is known by its length.
    #[cfg_attr(not(feature = "std"), expect(unused_variables))]
    fn is_new(&mut self, chain: Chain<'a>) -> bool {
        self.steps = self.steps.saturating_add(1);
        #[cfg(feature = "std")]
        return self.steps <= UNRECORDED_STEPS
            || self
                .visited
                .insert((chain.classifier.map(ptr::from_ref), chain.link.map(ptr::from_ref)));
        #[cfg(not(feature = "std"))]
        return self.steps < u16::MAX.into();
    }
}

/// As much of a `Vec` as the walk needs. It drops what it has no room for.
#[cfg(not(feature = "std"))]
#[derive(Default)]
struct Backlog<'a>([Chain<'a>; 16], usize);

#[cfg(not(feature = "std"))]
impl<'a> Backlog<'a> {
    fn len(&self) -> usize {
        self.1
    }

    fn push(&mut self, chain: Chain<'a>) {
        if let Some(free) = self.0.get_mut(self.1) {
            (*free, self.1) = (chain, self.1 + 1);
        }
    }

    fn pop(&mut self) -> Option<Chain<'a>> {
        self.1 = self.1.checked_sub(1)?;
        Some(self.0[self.1])
    }

    fn as_mut_slice(&mut self) -> &mut [Chain<'a>] {
        &mut self.0[..self.1]
    }
}
