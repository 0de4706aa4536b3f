//! A value for each retried function, found without a lock.

use core::hash::{Hash, Hasher};
use std::boxed::Box;
use std::sync::OnceLock;

use crate::site::Site;

const CHAINS: usize = 251;

/// It only grows, which the number of functions and of their `'static` names bounds.
pub(super) struct PerSite<T>([Next<T>; CHAINS]);

type Next<T> = OnceLock<Box<Entry<T>>>;

struct Entry<T> {
    site: Site,
    value: T,
    next: Next<T>,
}

impl<T> PerSite<T> {
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; CHAINS])
    }

    #[inline]
    pub fn get(&self, site: &Site, new: impl Fn() -> T) -> &T {
        let mut hash = LastWord(0);
        site.marker.hash(&mut hash);
        let mut link = &self.0[usize::try_from(hash.0 % CHAINS as u64).unwrap_or(0)];
        loop {
            let entry = link.get_or_init(|| {
                Box::new(Entry { site: *site, value: new(), next: OnceLock::new() })
            });
            let (known, name) = (entry.site.name.0, site.name.0);
            if entry.site.marker == site.marker && (core::ptr::eq(known, name) || known == name) {
                return &entry.value;
            }
            link = &entry.next;
        }
    }
}

/// A `TypeId` is a hash already.
struct LastWord(u64);

impl Hasher for LastWord {
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.first_chunk().copied().map_or(self.0, u64::from_ne_bytes);
    }
}
