//! Where a call keeps its history and its next wait.

use core::borrow::BorrowMut;

use super::wait::Wait;
use crate::engine::{History, Store};
use crate::observe;
use crate::site::Site;

pub struct Record {
    history: History,
    pub(super) wait: Wait,
}

impl Drop for Record {
    /// A call that is dropped before its end has been cancelled, or has panicked.
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn abandon(history: &mut History, attempts: u32) {
            observe::abandoned(&history.site, attempts);
            history.close();
        }
        if let Some(attempts) = self.history.open_attempts() {
            abandon(&mut self.history, attempts);
        }
    }
}

/// Empty until it is needed, so that a call that succeeds pays for one `None`.
pub struct Slot<Holder>(Option<Holder>);

/// For a sync call, whose stack is free.
pub type Inline = Slot<Record>;
/// For an async call, since a future is as large as its largest state.
#[cfg(feature = "std")]
pub type Boxed = Slot<std::boxed::Box<Record>>;
#[cfg(not(feature = "std"))]
pub type Boxed = Inline;

impl<Holder> Slot<Holder> {
    pub(crate) const EMPTY: Self = Self(None);
}

pub trait Records: Store {
    fn record(&mut self) -> Option<&mut Record>;

    #[inline]
    fn set_wait(&mut self, wait: Wait) {
        if let Some(record) = self.record() {
            record.wait = wait;
        }
    }
}

impl<Holder: BorrowMut<Record> + From<Record>> Records for Slot<Holder> {
    #[inline]
    fn record(&mut self) -> Option<&mut Record> {
        self.0.as_mut().map(Holder::borrow_mut)
    }
}

impl<Holder: BorrowMut<Record> + From<Record>> Store for Slot<Holder> {
    #[inline]
    fn get(&mut self) -> Option<&mut History> {
        Some(&mut self.record()?.history)
    }

    #[inline]
    fn get_or_start(&mut self, site: &Site) -> &mut History {
        let start = || Record { history: History::new(site), wait: Wait::Over }.into();
        &mut self.0.get_or_insert_with(start).borrow_mut().history
    }

    #[inline]
    fn discard(&mut self) {
        if let Some(history) = self.get() {
            history.mark_ended();
        }
    }
}
