//! Where jitter comes from.

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};

/// An odd step with well-spread bits, so that neighbouring seeds give unrelated streams.
const STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;

/// The jitter of one call. A draw depends only on the seed and its position, so skipping is free.
#[derive(Clone, Debug)]
pub(crate) struct Jitter(Option<u64>);

impl Jitter {
    pub const UNSEEDED: Self = Self(None);

    pub fn seeded(seed: u64) -> Self {
        Self(Some(seed_of_call(seed, 0)))
    }

    /// Gives the state from before the skip.
    fn advance(&mut self, draws: u32) -> u64 {
        let state = self.0.unwrap_or_else(next_seed);
        self.0 = Some(state.wrapping_add(STRIDE.wrapping_mul(draws.into())));
        state
    }

    pub fn skip(&mut self, draws: u32) {
        self.advance(draws);
    }

    /// A uniform number in `0.0..1.0`.
    pub fn draw(&mut self) -> f64 {
        Generator::seed_from_u64(self.advance(1)).random()
    }
}

fn next_seed() -> u64 {
    #[cfg(feature = "test-util")]
    if let Some(simulation) = crate::clock::simulation::Simulation::current() {
        let (seed, call) = simulation.timeline().next_seed();
        return seed_of_call(seed, call);
    }
    source::next_seed()
}

/// Gives each call of a seeded run a stream of its own.
fn seed_of_call(seed: u64, call: u32) -> u64 {
    Generator::seed_from_u64(seed.wrapping_mul(STRIDE).wrapping_add(u64::from(call) << 32)).random()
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
mod source {
    use std::cell::Cell;

    use rand::{RngExt, SeedableRng};

    use super::Generator;

    struct Seeds {
        stream: Generator,
        /// A forked child inherits this thread's stream, and must not retry in step with its
        /// siblings. `None` for a chosen seed, which is meant to repeat.
        fork: Option<forkguard::Guard>,
    }

    std::thread_local! {
        static SEEDS: Cell<Option<Seeds>> = const { Cell::new(None) };
    }

    pub fn set_seed(seed: u64) {
        SEEDS.set(Some(Seeds {
            stream: Generator::seed_from_u64(super::seed_of_call(seed, 0)),
            fork: None,
        }));
    }

    pub fn next_seed() -> u64 {
        let mut seeds = SEEDS.take();
        seeds.take_if(|seeds| seeds.fork.as_mut().is_some_and(forkguard::Guard::detected_fork));
        let mut seeds = seeds.unwrap_or_else(from_system);
        let seed = seeds.stream.random();
        SEEDS.set(Some(seeds));
        seed
    }

    #[cold]
    fn from_system() -> Seeds {
        let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
        Seeds { stream: Generator::seed_from_u64(high ^ low), fork: Some(forkguard::new()) }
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
