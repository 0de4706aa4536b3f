//! What the calls nested in one call have told it.

use std::vec::Vec;

use crate::site::Site;

/// Keeps the search short in a call that meets a great many dead hosts. The rest retry as usual.
const MOST_SITES: usize = 256;

#[derive(Default)]
pub(crate) struct Notes {
    pub may_have_applied: bool,
    /// The functions that have run out of attempts, and have not succeeded since.
    ran_out: Vec<Site>,
    /// How many of them, from the front, did so in an earlier attempt.
    held_back: usize,
}

impl Notes {
    /// The attempt has ended, so those that ran out in it are held back in the next.
    #[inline]
    pub fn hold_back(&mut self) {
        self.held_back = self.ran_out.len();
    }

    pub fn release_all(&mut self) {
        self.ran_out.clear();
        self.held_back = 0;
    }

    pub(super) fn holds_back(&self, site: &Site) -> bool {
        self.ran_out[..self.held_back].contains(site)
    }

    pub(super) fn add(&mut self, site: &Site) {
        if self.ran_out.len() < MOST_SITES && !self.ran_out.contains(site) {
            self.ran_out.push(*site);
        }
    }

    pub(super) fn remove(&mut self, site: &Site) {
        if let Some(position) = self.ran_out.iter().position(|known| known == site) {
            self.ran_out.remove(position);
            self.held_back -= usize::from(position < self.held_back);
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        !self.may_have_applied && self.ran_out.is_empty()
    }
}
