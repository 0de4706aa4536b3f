//! A hand-written `classify` often calls `Verdict::of` on its own source. If the walk then asked that
//! source again, each such error in a chain would double the work. So the last answer is kept.

use core::error::Error;

use super::{Link, Verdict, pointers};

/// The verdict on an error and all its causes.
#[derive(Clone, Copy)]
pub(super) struct Walked {
    /// With its vtable, since an error and its first field share an address.
    error: *const dyn Error,
    verdict: Verdict,
}

impl Walked {
    pub(super) fn verdict_on(self, link: Link<'_>) -> Option<Verdict> {
        core::ptr::eq(self.error, link).then_some(self.verdict)
    }
}

/// Keeps `verdict` as the one on `error` and its causes, and gives it back.
pub(super) fn remember(error: Link<'_>, verdict: Verdict) -> Verdict {
    replace(Some(Walked { error: pointers::stood_for(error), verdict }));
    verdict
}

/// What `ask` gives, and the last walk that it made, if any.
pub(super) fn during(ask: impl FnOnce() -> Verdict) -> (Verdict, Option<Walked>) {
    replace(None);
    (ask(), replace(None))
}

#[cfg(feature = "std")]
fn replace(walked: Option<Walked>) -> Option<Walked> {
    use core::cell::Cell;

    std::thread_local!(static LAST: Cell<Option<Walked>> = const { Cell::new(None) });
    LAST.replace(walked)
}

/// Without `std` no user's type is registered, so `Verdict::of` reaches no hand-written `classify`.
#[cfg(not(feature = "std"))]
fn replace(_: Option<Walked>) -> Option<Walked> {
    None
}
