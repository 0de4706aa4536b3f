//! Comparing bytes that are fetched again with those that the reader already has.

use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::vec::Vec;

const TAIL_BYTES: usize = 32;

/// What is remembered of the bytes that the reader has, for where the headers prove too little.
pub(super) enum Delivered {
    /// The validator is strong, and the server counts the same bytes as the reader.
    Nothing,
    /// The validator is strong, but the client may be decompressing, which shifts every offset.
    Tail(Vec<u8>),
    /// Only the bytes can show that the file is the same. The hash has a random key, so no file can
    /// be made to collide.
    Hash { key: RandomState, so_far: DefaultHasher },
}

impl Delivered {
    pub fn new(has_strong_validator: bool) -> Self {
        if has_strong_validator {
            return Self::Tail(Vec::new());
        }
        let key = RandomState::new();
        Self::Hash { so_far: key.build_hasher(), key }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        match self {
            Self::Nothing => {}
            Self::Tail(tail) => {
                tail.extend_from_slice(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
                tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            }
            Self::Hash { so_far, .. } => so_far.write(bytes),
        }
    }

    /// The check for the next reply, when the reader has the bytes from `start` up to `next`.
    pub fn overlap(&self, start: u64, next: u64) -> Overlap {
        let (from, seen, expected) = match self {
            Self::Nothing => (next, DefaultHasher::new(), DefaultHasher::new()),
            Self::Tail(tail) => {
                let mut expected = DefaultHasher::new();
                expected.write(tail);
                (next - tail.len() as u64, DefaultHasher::new(), expected)
            }
            Self::Hash { key, so_far } => (start, key.build_hasher(), so_far.clone()),
        };
        Overlap { from, seen, expected: expected.finish() }
    }
}

/// The bytes that a reply must repeat before any of its new ones are taken.
pub(super) struct Overlap {
    pub from: u64,
    seen: DefaultHasher,
    expected: u64,
}

impl Overlap {
    /// Takes repeated bytes that begin at `offset` in the file.
    pub fn add(&mut self, offset: u64, bytes: &[u8]) {
        self.seen.write(&bytes[at_most(self.from.saturating_sub(offset), bytes)..]);
    }

    pub fn matches(&self) -> bool {
        self.seen.finish() == self.expected
    }
}

/// `count`, or the number of `bytes` if that is less.
pub(super) fn at_most(count: u64, bytes: &[u8]) -> usize {
    usize::try_from(count).map_or(bytes.len(), |count| count.min(bytes.len()))
}
