//! What a walk remembers: the branches still to take, and enough of its path to end a cycle.

#[cfg(feature = "std")]
pub(super) use growing::{Backlog, Visited};

#[cfg(not(feature = "std"))]
pub(super) use fixed::{Backlog, Visited};

#[cfg(feature = "std")]
mod growing {
    use std::collections::HashSet;
    use std::error::Error;
    use std::hash::{BuildHasherDefault, DefaultHasher};
    use std::ptr;

    use crate::classify::{Chain, Classify};

    /// Ordinary chains are shorter than this, and so cost no allocation.
    const UNRECORDED_STEPS: u8 = 32;

    pub type Backlog<'a> = std::vec::Vec<Chain<'a>>;

    /// With their vtables, since an error and its first field share an address.
    type Identity<'a> = (Option<*const (dyn Classify + 'a)>, Option<*const dyn Error>);

    #[derive(Default)]
    pub struct Visited<'a> {
        steps: u8,
        errors: HashSet<Identity<'a>, BuildHasherDefault<DefaultHasher>>,
    }

    impl<'a> Visited<'a> {
        /// False if the error is known to have been visited.
        pub fn insert(&mut self, chain: Chain<'a>) -> bool {
            self.steps = self.steps.saturating_add(1);
            let identity = (chain.classifier.map(ptr::from_ref), chain.link.map(ptr::from_ref));
            self.steps <= UNRECORDED_STEPS || self.errors.insert(identity)
        }
    }
}

#[cfg(not(feature = "std"))]
mod fixed {
    use core::marker::PhantomData;
    use core::ops::{Deref, DerefMut};

    use crate::classify::Chain;

    #[derive(Default)]
    pub struct Backlog<'a> {
        chains: [Chain<'a>; 16],
        len: usize,
    }

    impl<'a> Backlog<'a> {
        pub fn push(&mut self, chain: Chain<'a>) {
            if let Some(free) = self.chains.get_mut(self.len) {
                *free = chain;
                self.len += 1;
            }
        }

        pub fn pop(&mut self) -> Option<Chain<'a>> {
            self.len = self.len.checked_sub(1)?;
            Some(self.chains[self.len])
        }
    }

    impl<'a> Deref for Backlog<'a> {
        type Target = [Chain<'a>];

        fn deref(&self) -> &Self::Target {
            &self.chains[..self.len]
        }
    }

    impl DerefMut for Backlog<'_> {
        fn deref_mut(&mut self) -> &mut Self::Target {
            &mut self.chains[..self.len]
        }
    }

    /// With nowhere to record a path, a cycle is known by its length.
    #[derive(Default)]
    pub struct Visited<'a> {
        steps: u16,
        errors: PhantomData<Chain<'a>>,
    }

    impl<'a> Visited<'a> {
        pub fn insert(&mut self, _: Chain<'a>) -> bool {
            self.steps = self.steps.saturating_add(1);
            self.steps < u16::MAX
        }
    }
}
