//! Where a call keeps its history and its next wait.

use core::mem::ManuallyDrop;

use super::wait::Wait;
use crate::engine::{History, Store};
use crate::observe;
use crate::site::Site;

pub struct Record {
    history: History,
    pub(super) wait: Wait,
}

/// A sync call's first attempt, after which it has either ended or been given a [`Record`].
pub struct Unrecorded;

/// For an async call: empty until it is needed, and then boxed where possible, since a future is as
/// large as its largest state.
pub struct Lazy(ManuallyDrop<Option<Held>>);

#[cfg(feature = "std")]
type Held = std::boxed::Box<Record>;
#[cfg(not(feature = "std"))]
type Held = Record;

impl Lazy {
    pub(crate) const EMPTY: Self = Self(ManuallyDrop::new(None));
}

/// Written out so that it is one inlined test. The compiler's own is a call, even for `None`.
impl Drop for Lazy {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn release(_: Option<Held>) {}
        if self.0.is_some() {
            release(self.0.take());
        }
    }
}

impl Record {
    #[inline]
    pub(super) fn new(site: Site) -> Self {
        Self { history: History::new(site), wait: Wait::Over }
    }
}

impl Drop for Record {
    /// A call that is dropped before its end has been cancelled, or has panicked.
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn abandon(Record { history, wait }: &mut Record, attempts: u32) {
            observe::abandoned(&history.site, attempts);
            if matches!(wait, Wait::Over) {
                history.interrupt();
            }
            history.close();
        }
        if let Some(attempts) = self.history.open_attempts() {
            abandon(self, attempts);
        }
    }
}

pub trait Records {
    fn record(&mut self) -> Option<&mut Record>;
    fn record_or_start(&mut self, site: Site) -> &mut Record;

    /// Runs a step that only follows a failure. A sync call is out of line by then.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn after_failure<T>(step: impl FnOnce() -> T) -> T {
        step()
    }

    /// Lets go of the record of a call that has succeeded.
    #[inline]
    fn clear(&mut self) {}

    #[inline]
    fn set_wait(&mut self, wait: Wait) {
        if let Some(record) = self.record() {
            record.wait = wait;
        }
    }
}

impl Records for Unrecorded {
    #[inline]
    fn record(&mut self) -> Option<&mut Record> {
        None
    }

    fn record_or_start(&mut self, _: Site) -> &mut Record {
        unreachable!("only a success is finished without a record")
    }
}

impl Records for Record {
    #[inline]
    fn record(&mut self) -> Option<&mut Record> {
        Some(self)
    }

    #[inline]
    fn record_or_start(&mut self, _: Site) -> &mut Record {
        self
    }
}

impl Records for Lazy {
    #[inline]
    #[cfg_attr(not(feature = "std"), expect(clippy::needless_question_mark))]
    fn record(&mut self) -> Option<&mut Record> {
        Some(self.0.as_mut()?)
    }

    #[inline]
    #[cfg_attr(not(feature = "std"), expect(clippy::useless_conversion))]
    fn record_or_start(&mut self, site: Site) -> &mut Record {
        #[cold]
        fn start(site: Site) -> Held {
            Record::new(site).into()
        }
        self.0.get_or_insert_with(|| start(site))
    }

    /// The optimiser sees the `None` that this leaves, so dropping the call takes no second look.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clear(&mut self) {
        drop(core::mem::replace(self, Self::EMPTY));
        core::mem::forget(core::mem::replace(self, Self::EMPTY));
    }

    /// Inlined, a step would make every poll save the registers that it needs.
    #[cold]
    #[inline(never)]
    fn after_failure<T>(step: impl FnOnce() -> T) -> T {
        step()
    }
}

impl<R: Records> Store for R {
    #[inline]
    fn get(&mut self) -> Option<&mut History> {
        Some(&mut self.record()?.history)
    }

    #[inline]
    fn get_or_start(&mut self, site: Site) -> &mut History {
        &mut self.record_or_start(site).history
    }
}
