//! One attempt of a sync call.

use super::Call;
use super::begin::Ticket;
use crate::clock::Moment;
use crate::writes;

impl Call<'_> {
    /// Runs the body of a call that nothing can refuse, which takes its waits with
    /// [`wait_to_retry`](Self::wait_to_retry). One that may be under `NotApplied` `WATCHES` for the
    /// writes of nested calls.
    #[inline]
    pub fn run<const WATCHES: bool, T>(&mut self, body: impl FnOnce() -> T) -> Option<T> {
        #[cfg(feature = "test-util")]
        let entered = {
            if !self.is_running {
                self.wait_for_ticket()?;
            }
            self.enter_body()?
        };
        let before = writes::count();
        let output = body();
        self.note_writes_since::<WATCHES>(before);
        #[cfg(feature = "test-util")]
        let output = entered.deliver(output)?;
        Some(output)
    }

    #[cold]
    pub fn wait_to_retry(&mut self) {
        self.wait_for_ticket();
    }

    /// Takes the wait that is due, asks the guards, and runs the body. `None` if it was refused.
    #[inline]
    pub fn run_guarded<T>(&mut self, body: impl FnOnce() -> T) -> Option<T> {
        let _ticket = self.wait_for_ticket()?;
        self.run::<true, T>(body)
    }

    fn wait_for_ticket(&mut self) -> Option<Ticket> {
        if !self.begin_at_once() {
            return self.wait_and_begin();
        }
        Some(Ticket { due: Moment::NEVER, place: None })
    }

    #[inline(never)]
    fn wait_and_begin(&mut self) -> Option<Ticket> {
        if self.history.get().is_some() {
            self.wait_blocking();
        }
        self.wait_for_turn();
        self.begin()
    }
}
