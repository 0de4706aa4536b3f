//! How a call under `NotApplied` learns that a call nested in it may have had its effect.
//!
//! Each thread counts such calls. A call reads the count before and after each stretch of its
//! body's code, so a change can only have come from code that the body ran.

#[cfg(feature = "std")]
std::thread_local! {
    static POSSIBLE_WRITES: core::cell::Cell<u32> = const { core::cell::Cell::new(0) };
}

/// Tells every call whose body is now running on this thread.
pub(crate) fn note_possible_write() {
    #[cfg(feature = "std")]
    POSSIBLE_WRITES.set(count().wrapping_add(1));
}

/// Without `std` there are no thread-locals, and it stays zero.
#[inline]
pub(crate) fn count() -> u32 {
    #[cfg(feature = "std")]
    return POSSIBLE_WRITES.get();
    #[cfg(not(feature = "std"))]
    0
}
