//! What the calls nested in one call have told it.

use std::vec::Vec;

use crate::site::Site;

/// Keeps the search short in a call that meets a great many dead hosts. The rest retry as usual.
pub(super) const MOST_SITES: usize = 256;

#[derive(Default)]
pub(crate) struct Notes {
    pub may_have_applied: bool,
    pub(super) ran_out: Sites,
}

impl Notes {
    /// Takes what was collected at the end of a scope, which includes what was lent to it.
    pub fn update(&mut self, collected: Self) {
        self.may_have_applied |= collected.may_have_applied;
        self.ran_out = collected.ran_out;
    }

    /// The attempt has ended, so those that ran out in it are held back in the next.
    #[inline]
    pub fn hold_back(&mut self) {
        self.ran_out.held_back = self.ran_out.all.len();
    }

    pub fn release_all(&mut self) {
        self.ran_out = Sites::default();
    }
}

/// The functions that have run out of attempts, and have not succeeded since.
#[derive(Default)]
pub(super) struct Sites {
    all: Vec<Site>,
    /// How many of them, from the front, did so in an earlier attempt.
    held_back: usize,
}

impl Sites {
    pub fn holds_back(&self, site: &Site) -> bool {
        self.all[..self.held_back].contains(site)
    }

    pub fn add(&mut self, site: &Site) {
        if self.all.len() < MOST_SITES && !self.all.contains(site) {
            self.all.push(*site);
        }
    }

    pub fn remove(&mut self, site: &Site) {
        if let Some(position) = self.all.iter().position(|known| known == site) {
            self.all.remove(position);
            self.held_back -= usize::from(position < self.held_back);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}
