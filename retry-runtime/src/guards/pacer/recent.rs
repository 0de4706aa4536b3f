//! Counts unpaced attempts without a lock. A race may miscount a few, which an estimate can bear.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::burst::Count;
use super::round::Sent;
use crate::clock::Moment;

/// How far back each count may reach, in milliseconds.
const HORIZONS: [u32; 4] = [125, 1_000, 8_000, 64_000];

pub(super) struct Recent {
    total: AtomicU32,
    /// For each horizon, a packed `Mark`.
    marks: [AtomicU64; 4],
}

/// The total at some time. Both wrap around.
struct Mark {
    millis: u32,
    total: u32,
}

#[expect(clippy::cast_possible_truncation, reason = "the halves are taken apart")]
impl Mark {
    fn read(word: &AtomicU64) -> Self {
        let word = word.load(Relaxed);
        Self { millis: (word >> 32) as u32, total: word as u32 }
    }

    fn write(&self, word: &AtomicU64) {
        word.store(u64::from(self.millis) << 32 | u64::from(self.total), Relaxed);
    }

    /// In milliseconds, either way, since another thread may have read the clock later.
    fn age(&self, millis: u32) -> u32 {
        millis.wrapping_sub(self.millis).min(self.millis.wrapping_sub(millis))
    }
}

impl Recent {
    pub const fn new() -> Self {
        Self { total: AtomicU32::new(0), marks: [const { AtomicU64::new(0) }; 4] }
    }

    pub fn send(&self, now: Moment) -> Sent {
        let new = Mark { millis: now.wrapping_millis(), total: self.total.fetch_add(1, Relaxed) };
        for (word, horizon) in self.marks.iter().zip(HORIZONS) {
            if new.total == 0 || Mark::read(word).age(new.millis) >= horizon {
                new.write(word);
            } else if horizon == HORIZONS[0] {
                // Most attempts end here. The longer marks can wait for the shortest.
                break;
            }
        }
        Sent::unpaced(now)
    }

    /// The attempts since each mark.
    pub fn counts(&self, now: Moment) -> impl Iterator<Item = Count> {
        self.marks.iter().map(Mark::read).map(move |mark| {
            // One more, for the fraction that the mark lost.
            let age = Duration::from_millis(u64::from(mark.age(now.wrapping_millis())) + 1);
            let accepted = self.total.load(Relaxed).wrapping_sub(mark.total);
            Count { since: now.before(age), accepted }
        })
    }
}

impl Clone for Recent {
    fn clone(&self) -> Self {
        let marks = self.marks.each_ref().map(|word| word.load(Relaxed).into());
        Self { total: self.total.load(Relaxed).into(), marks }
    }
}
