//! A bounded map from hashes to guards, in which look-ups of different keys rarely share a lock.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::vec::Vec;

use super::{Concern, Keyed};

const SHARDS: usize = 64;
/// Choosing what to forget reads every guard, so it is done for one part in this many at once.
const PARTS: usize = 8;

pub(super) struct Table<Guard> {
    /// Keyed at random, so that nobody can choose a key that shares another's guard. By chance, a
    /// new key does so once in 10¹⁵ times with 10,000 held.
    hasher: RandomState,
    shards: [Shard<Guard>; SHARDS],
    /// Held for the whole of an insertion, so that the limit is exact.
    len: Mutex<usize>,
    /// Stands in for the time. While no key is new it stands still, and look-ups only read it.
    insertions: AtomicU64,
}

/// Aligned so that no two locks share a cache line.
#[repr(align(128))]
struct Shard<Guard>(RwLock<BTreeMap<u64, Entry<Guard>>>);

struct Entry<Guard> {
    guard: Arc<Guard>,
    last_used: AtomicU64,
}

#[expect(clippy::cast_possible_truncation, reason = "only the low bits are wanted")]
fn shard_of(hash: u64) -> usize {
    hash as usize % SHARDS
}

// No user code runs under these locks, so a poisoned one still holds a sound state.
impl<Guard: Keyed> Table<Guard> {
    pub fn new() -> Self {
        Self {
            hasher: RandomState::new(),
            shards: std::array::from_fn(|_| Shard(RwLock::default())),
            len: Mutex::new(0),
            insertions: AtomicU64::new(0),
        }
    }

    pub fn hash(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    pub fn len(&self) -> usize {
        *self.len.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find(&self, hash: u64) -> Option<Arc<Guard>> {
        let shard = self.shards[shard_of(hash)].0.read().unwrap_or_else(PoisonError::into_inner);
        let (entry, now) = (shard.get(&hash)?, self.insertions.load(Relaxed));
        if entry.last_used.load(Relaxed) != now {
            entry.last_used.store(now, Relaxed);
        }
        Some(Arc::clone(&entry.guard))
    }

    /// Gives the guard that `hash` has afterwards, which another thread may have put there first.
    #[cold]
    pub fn insert(&self, hash: u64, guard: Guard, limit: usize) -> Arc<Guard> {
        let mut len = self.len.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(first) = self.find(hash) {
            return first;
        }
        let evicted =
            if *len < limit { Vec::new() } else { self.evict(limit - limit.div_ceil(PARTS)) };
        let guard = Arc::new(guard);
        let last_used = self.insertions.fetch_add(1, Relaxed).into();
        let mut shard =
            self.shards[shard_of(hash)].0.write().unwrap_or_else(PoisonError::into_inner);
        shard.insert(hash, Entry { guard: Arc::clone(&guard), last_used });
        *len = *len + 1 - evicted.len();
        // Dropping a breaker may call the user's recorder, so the locks go first.
        drop((shard, len));
        drop(evicted);
        guard
    }

    /// Removes all but the `keep` guards that matter most. It holds every shard, so that no call
    /// takes up a guard after that was judged idle.
    fn evict(&self, keep: usize) -> Vec<Entry<Guard>> {
        let mut shards = self
            .shards
            .each_ref()
            .map(|shard| shard.0.write().unwrap_or_else(PoisonError::into_inner));
        let mut ranked: Vec<_> = shards
            .iter()
            .flat_map(|shard| shard.iter())
            .map(|(hash, entry)| (entry.concern(), entry.last_used.load(Relaxed), *hash))
            .collect();
        let excess = ranked.len() - keep;
        ranked.select_nth_unstable(excess - 1);
        ranked[..excess]
            .iter()
            .filter_map(|(.., hash)| shards[shard_of(*hash)].remove(hash))
            .collect()
    }
}

impl<Guard: Keyed> Entry<Guard> {
    fn concern(&self) -> Concern {
        if Arc::strong_count(&self.guard) > 1 { Concern::InUse } else { self.guard.concern() }
    }
}
