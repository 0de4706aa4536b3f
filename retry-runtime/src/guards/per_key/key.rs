//! The hash that stands for a key.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

/// Seeded at random, so that nobody can choose a key that shares another's guard. By chance, a new
/// key does so once in 10¹⁵ times with 10,000 held.
pub(super) fn hash(key: impl Hash) -> u64 {
    static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let mut hasher = ByValue(SEED.build_hasher());
    key.hash(&mut hasher);
    hasher.finish()
}

/// Hashes integers of every type alike, since a bare `80` is an `i32` and a port is a `u16`.
struct ByValue(DefaultHasher);

macro_rules! widened {
    ($($method:ident: $integer:ty),*) => {$(
        fn $method(&mut self, value: $integer) {
            // Low byte first: a string ends in `0xff_u8`, which must come before any padding.
            self.write(&(value as i128).to_le_bytes());
        }
    )*};
}

#[allow(clippy::cast_lossless, clippy::cast_possible_wrap, reason = "one cast serves every type")]
impl Hasher for ByValue {
    fn finish(&self) -> u64 {
        self.0.finish()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    widened!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128);
    widened!(write_i8: i8, write_i16: i16, write_i32: i32, write_i64: i64, write_i128: i128);
    widened!(write_usize: usize, write_isize: isize);
}
