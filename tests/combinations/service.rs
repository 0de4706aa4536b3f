//! A service that follows a script, and keeps a record of one call.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind};
use std::panic::resume_unwind;

use retry_runtime::PermanentError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Done,
    NotReady,
    /// Not applied.
    Refused,
    /// Transient.
    Reset,
    /// Permanent.
    Denied,
    /// An error with no verdict.
    Strange,
    /// In the record, one that a timeout ended.
    Hang,
    /// A panic, and in the record also a hang that the caller gave up on.
    Abandoned,
}

#[derive(Debug, Default)]
pub struct Service {
    script: Vec<Reply>,
    pub served: RefCell<Vec<Reply>>,
    pub give_ups: Cell<u32>,
    pub is_cancelled: Cell<bool>,
}

impl Service {
    pub fn following(script: Vec<Reply>) -> Self {
        Self { script, ..Self::default() }
    }

    /// `None` for a hang. The value says whether the result is ready.
    pub fn answer(&self) -> Option<io::Result<bool>> {
        let reply = self.script[self.served.borrow().len()];
        self.served.borrow_mut().push(reply);
        Some(match reply {
            Reply::Done => Ok(true),
            Reply::NotReady => Ok(false),
            Reply::Refused => Err(ErrorKind::ConnectionRefused.into()),
            Reply::Reset => Err(ErrorKind::ConnectionReset.into()),
            Reply::Denied => Err(PermanentError::new("denied").into()),
            Reply::Strange => Err(io::Error::other("strange")),
            Reply::Hang => return None,
            Reply::Abandoned => panic_quietly(),
        })
    }

    /// A hang that ends because the call `is_cancelled` is recorded as abandoned.
    pub async fn answer_or_hang(&self) -> io::Result<bool> {
        struct Hanging<'a>(&'a Service);

        impl Drop for Hanging<'_> {
            fn drop(&mut self) {
                if self.0.is_cancelled.get() {
                    *self.0.served.borrow_mut().last_mut().unwrap() = Reply::Abandoned;
                }
            }
        }

        match self.answer() {
            Some(result) => result,
            None => {
                let _hanging = Hanging(self);
                std::future::pending().await
            }
        }
    }
}

/// Unwinds without the panic hook, whose output would be kept on the heap.
pub fn panic_quietly() -> ! {
    resume_unwind(Box::new(Planned))
}

/// Tells a scripted panic from the library's own.
pub struct Planned;
