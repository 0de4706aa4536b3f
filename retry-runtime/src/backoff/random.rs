//! Where jitter and call ids come from.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

/// An odd step with well-spread bits, so that neighbouring seeds give unrelated streams.
const STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;

/// The jitter of one call. A draw depends only on the seed and its position, so skipping is free.
#[derive(Clone, Debug)]
pub(crate) struct Jitter {
    seed: Option<u64>,
    position: u32,
}

impl Jitter {
    pub const UNSEEDED: Self = Self { seed: None, position: 0 };

    pub fn seeded(seed: u64) -> Self {
        Self { seed: Some(seed.wrapping_mul(STRIDE)), position: 0 }
    }

    #[inline]
    pub fn skip(&mut self, draws: u32) {
        self.position = self.position.wrapping_add(draws);
    }

    /// A uniform number in `0.0..1.0`.
    #[inline]
    pub fn draw(&mut self) -> f64 {
        let seed = *self.seed.get_or_insert_with(next_seed);
        self.skip(1);
        SmallRng::seed_from_u64(seed.wrapping_add(self.position.into())).random()
    }
}

fn next_seed() -> u64 {
    #[cfg(feature = "test-util")]
    if let Some(seed) = crate::test_util::next_seed() {
        return seed;
    }
    source::next_seed()
}

/// Gives each call of a seeded run a stream of its own.
pub(crate) fn seed_of_call(seed: u64, call: u32) -> u64 {
    seed.wrapping_mul(STRIDE).wrapping_add(u64::from(call) << 32)
}

/// Seeds the jitter of every later call on this thread, or without `std`, in this program.
///
/// With `std`, jitter is seeded by the operating system, and this is for repeatable simulations.
/// Without it there is no entropy to find: pass something that differs between devices, such as a
/// serial number, or they will all retry in step.
pub fn seed_jitter(seed: u64) {
    source::set_seed(seed);
}

#[cfg(feature = "std")]
pub(crate) use source::unique_bytes;

#[cfg(feature = "std")]
mod source {
    use std::cell::Cell;
    use std::hash::{BuildHasher, RandomState};

    use crate::platform;

    #[derive(Clone, Copy)]
    enum Seed {
        Unset,
        FromSystem(u64),
        Chosen(u64),
    }

    std::thread_local! {
        static SEED: Cell<Seed> = const { Cell::new(Seed::Unset) };
        static CALLS: Cell<u32> = const { Cell::new(0) };
    }

    pub fn set_seed(seed: u64) {
        SEED.set(Seed::Chosen(seed));
        CALLS.set(0);
    }

    pub fn next_seed() -> u64 {
        // A forked child inherits this thread's state, so the process is mixed in every time.
        let seed = match SEED.get() {
            Seed::Chosen(seed) => seed,
            Seed::FromSystem(seed) => seed ^ platform::process_salt(),
            Seed::Unset => {
                let seed = unique_word();
                SEED.set(Seed::FromSystem(seed));
                seed ^ platform::process_salt()
            }
        };
        super::seed_of_call(seed, CALLS.replace(CALLS.get().wrapping_add(1)))
    }

    /// Never seeded: a repeated idempotency key would lose a write.
    pub fn unique_bytes() -> [u8; 16] {
        (u128::from(unique_word()) << 64 | u128::from(unique_word())).to_le_bytes()
    }

    /// Each `RandomState` has a fresh key, derived from 128 bits of the system's entropy. The salt
    /// and the time tell apart forks and restored snapshots, which share those bits.
    #[cold]
    fn unique_word() -> u64 {
        RandomState::new().hash_one((platform::process_salt(), platform::since_unix_epoch()))
    }
}

#[cfg(not(feature = "std"))]
mod source {
    use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

    // Plain 32-bit loads and stores are all that the smallest targets have. A race only makes two
    // calls share their jitter.
    static SEED: AtomicU32 = AtomicU32::new(0);
    static CALLS: AtomicU32 = AtomicU32::new(0);

    #[expect(clippy::cast_possible_truncation, reason = "both halves are kept")]
    pub fn set_seed(seed: u64) {
        SEED.store((seed ^ (seed >> 32)) as u32, Relaxed);
        CALLS.store(0, Relaxed);
    }

    pub fn next_seed() -> u64 {
        let call = CALLS.load(Relaxed);
        CALLS.store(call.wrapping_add(1), Relaxed);
        super::seed_of_call(SEED.load(Relaxed).into(), call)
    }
}
