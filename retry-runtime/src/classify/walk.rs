//! The walk over an error and its causes, outermost first, including those that `source()` skips.
//! It does not recurse, so no depth overflows the stack.

use core::error::Error;

use super::trail::{Backlog, Visited};
use super::{Chain, Classify, Link, Verdict, pointers, registry};

/// One error on the walk.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub(super) link: Option<Link<'a>>,
    pub(super) classifier: Option<&'a dyn Classify>,
    source: Option<Link<'a>>,
}

impl<'a> Visit<'a> {
    fn at(chain: Chain<'a>) -> Self {
        let link = chain.link.map(pointers::stood_for);
        Self {
            link,
            classifier: chain.classifier.or_else(|| registry::classifier(link?)),
            source: chain.link.map_or(chain.source, Error::source),
        }
    }

    /// What this error says without its causes. A user's ruling for its type is asked first.
    pub(super) fn own_verdict(self) -> Verdict {
        let ruled = self.link.map_or(Verdict::unknown(), registry::ruling);
        self.classifier.map_or(ruled, |error| ruled.or(error.own_verdict()))
    }
}

#[derive(Default)]
pub(super) struct Walk<'a> {
    /// The visit last given, whose causes come next.
    last: Option<Visit<'a>>,
    /// Kept out of the backlog, so that a chain with no branches allocates nothing.
    next: Option<Chain<'a>>,
    backlog: Backlog<'a>,
    visited: Visited<'a>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(chain: Chain<'a>) -> Self {
        Self { next: Some(chain), ..Self::default() }
    }

    /// Leaves out the causes of the visit last given.
    pub(super) fn skip_causes(&mut self) {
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
        self.backlog[earlier..].reverse();
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Visit<'a>;

    fn next(&mut self) -> Option<Visit<'a>> {
        if let Some(last) = self.last.take() {
            self.queue_causes(last);
        }
        loop {
            let chain = self.next.take().or_else(|| self.backlog.pop())?;
            if self.visited.insert(chain) {
                self.last = Some(Visit::at(chain));
                return self.last;
            }
        }
    }
}
