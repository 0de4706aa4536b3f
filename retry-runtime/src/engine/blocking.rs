//! One attempt of a sync call.

use super::Call;
use super::call::Ticket;
use crate::writes;

impl Call<'_> {
    /// Takes the wait that is due, and runs the body. `None` if the attempt was refused. A call
    /// that may be under `NotApplied` `WATCHES` for the writes of nested calls.
    #[inline]
    pub fn run<const WATCHES: bool, T>(&mut self, body: impl FnOnce() -> T) -> Option<T> {
        if !self.is_running && !self.wait_and_begin() {
            return None;
        }
        #[cfg(feature = "test-util")]
        let entered = self.enter_body()?;
        let before = writes::count();
        let output = body();
        self.note_writes_since::<WATCHES>(before);
        #[cfg(feature = "test-util")]
        let output = entered.deliver(output)?;
        Some(output)
    }

    /// Like [`run`](Self::run), for a call that may have a place in a bulkhead to hold.
    #[inline]
    pub fn run_limited<T>(&mut self, body: impl FnOnce() -> T) -> Option<T> {
        let _ticket = self.wait_for_ticket()?;
        self.run::<true, T>(body)
    }

    fn wait_and_begin(&mut self) -> bool {
        self.begin_at_once() || self.wait_for_ticket().is_some()
    }

    #[inline(never)]
    fn wait_for_ticket(&mut self) -> Option<Ticket> {
        if self.history.get().is_some() {
            self.wait_blocking();
        }
        self.wait_for_turn();
        self.begin()
    }
}
