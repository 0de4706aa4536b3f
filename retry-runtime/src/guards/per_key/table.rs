//! A bounded map from hashes to guards.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};
use std::vec::Vec;

use super::{Concern, Keyed};

/// Choosing what to forget reads every guard, so it is done for one part in this many at once.
const PARTS: usize = 8;

pub(super) struct Table<Guard>(RwLock<Entries<Guard>>);

struct Entries<Guard> {
    by_hash: BTreeMap<u64, Entry<Guard>>,
    /// Stands in for the time, so that a look-up reads no clock.
    insertions: u64,
}

struct Entry<Guard> {
    guard: Arc<Guard>,
    last_used: AtomicU64,
}

// No user code runs under the lock, so a poisoned one still holds a sound state.
impl<Guard: Keyed> Table<Guard> {
    pub fn new() -> Self {
        Self(RwLock::new(Entries { by_hash: BTreeMap::new(), insertions: 0 }))
    }

    pub fn len(&self) -> usize {
        self.0.read().unwrap_or_else(PoisonError::into_inner).by_hash.len()
    }

    pub fn find(&self, hash: u64) -> Option<Arc<Guard>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).find(hash)
    }

    /// Gives the guard that `hash` has afterwards, which another thread may have put there first.
    #[cold]
    pub fn insert(&self, hash: u64, guard: Guard, limit: usize) -> Arc<Guard> {
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(first) = entries.find(hash) {
            return first;
        }
        let is_full = entries.by_hash.len() >= limit;
        let evicted = is_full.then(|| entries.evict(limit - limit.div_ceil(PARTS)));
        let (guard, last_used) = (Arc::new(guard), entries.insertions.into());
        entries.by_hash.insert(hash, Entry { guard: Arc::clone(&guard), last_used });
        entries.insertions += 1;
        // Dropping a breaker may call the user's recorder, so the lock goes first.
        drop(entries);
        drop(evicted);
        guard
    }
}

impl<Guard: Keyed> Entries<Guard> {
    fn find(&self, hash: u64) -> Option<Arc<Guard>> {
        let entry = self.by_hash.get(&hash)?;
        entry.last_used.store(self.insertions, Relaxed);
        Some(Arc::clone(&entry.guard))
    }

    /// Removes all but the `keep` guards that matter most.
    fn evict(&mut self, keep: usize) -> Vec<Entry<Guard>> {
        let rank = |(hash, entry): (&u64, &Entry<Guard>)| {
            (entry.concern(), entry.last_used.load(Relaxed), *hash)
        };
        let mut ranked: Vec<_> = self.by_hash.iter().map(rank).collect();
        let excess = ranked.len() - keep;
        ranked.select_nth_unstable(excess - 1);
        ranked[..excess].iter().filter_map(|(.., hash)| self.by_hash.remove(hash)).collect()
    }
}

impl<Guard: Keyed> Entry<Guard> {
    fn concern(&self) -> Concern {
        if Arc::strong_count(&self.guard) > 1 { Concern::InUse } else { self.guard.concern() }
    }
}
