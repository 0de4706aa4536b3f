//! Which errors are worth retrying.
//!
//! An error of any type becomes a [`Chain`], in `private/inspect.rs`. [`Chain::verdict`] then asks each
//! error in it, outermost first, and is the place to start reading.
//!
//! | File | Holds |
//! |---|---|
//! | `walk`, `pointers`, `context` | The order of the causes; those behind a pointer; those inside `anyhow` |
//! | `registry`, `register` | Finding the verdict of an error whose type is erased; how a user adds one |
//! | `io`, `status`, `hints`, `clients`, `markers` | The verdicts themselves |

mod chain;
mod clients;
#[cfg(feature = "std")]
mod context;
#[cfg(feature = "error-stack")]
mod error_stack;
#[cfg(feature = "std")]
mod hidden_reqwest;
#[cfg(feature = "http")]
pub(crate) mod hints;
#[cfg(feature = "test-util")]
pub(crate) mod injected;
#[cfg(feature = "std")]
mod io;
#[cfg(feature = "std")]
mod markers;
mod pointers;
mod register;
mod registry;
#[cfg(feature = "std")]
mod stand_in;
mod status;
#[cfg(feature = "http")]
pub(crate) mod status_error;
mod verdict;
mod walk;
#[cfg(feature = "http")]
pub(crate) mod write_error;

use core::any::Any;
use core::error::Error;

pub use chain::{Chain, Link};
#[cfg(feature = "tower")]
pub(crate) use clients::tower::of_service;
#[cfg(any(
    feature = "tower",
    all(feature = "reqwest-middleware", not(target_family = "wasm"))
))]
pub(crate) use clients::transport::TIMED_OUT;
#[cfg(feature = "std")]
pub use markers::{PermanentError, TransientError};
pub use register::{Foreign, Registered};
pub use registry::Registration;
pub(crate) use verdict::Hint;
pub use verdict::Verdict;

use crate::error::RetryError;

/// An error type that knows whether it is worth retrying.
///
/// [Deriving it](macro@crate::Classify) is usually enough. An impl written by hand goes with
/// [`register!`](crate::register), so that its verdict holds inside `anyhow` or a box too.
///
/// ```
/// use retry_runtime::{Classify, Verdict};
/// use std::time::Duration;
///
/// #[derive(Debug, thiserror::Error)]
/// #[error("the broker answered {code}")]
/// struct BrokerError {
///     code: u16,
/// }
///
/// impl Classify for BrokerError {
///     fn classify(&self) -> Verdict {
///         match self.code {
///             7 => Verdict::not_applied().after(Duration::from_secs(1)).because("rebalancing"),
///             8 | 9 => Verdict::transient(),
///             _ => Verdict::permanent(),
///         }
///     }
/// }
/// retry_runtime::register!(BrokerError);
///
/// let boxed: Box<dyn std::error::Error> = Box::new(BrokerError { code: 7 });
/// assert!(Verdict::of(&*boxed).is_not_applied());
/// ```
pub trait Classify: Registered {
    /// This error's own verdict. [`Verdict::unknown`] leaves the matter to its causes.
    fn classify(&self) -> Verdict;

    /// The error directly inside this one, if `source()` skips it, as it does under
    /// `#[error(transparent)]`.
    fn wrapped(&self) -> Option<&(dyn Error + 'static)> {
        None
    }

    /// `classify` without the causes, for an impl whose `classify` walks them.
    #[doc(hidden)]
    #[inline]
    fn own_verdict(&self) -> Verdict {
        self.classify()
    }

    /// Shows each thing inside this error that may have a verdict, in the order to ask them.
    #[doc(hidden)]
    #[inline]
    fn contents<'a>(&'a self, visit: &mut dyn FnMut(Chain<'a>)) {
        visit(Chain::starting_at(self.wrapped()));
    }

    /// True of `PermanentError` alone.
    #[doc(hidden)]
    fn seals_causes(&self) -> bool {
        false
    }

    /// The error itself, if it holds values that are found only by their type, as `anyhow` does.
    #[doc(hidden)]
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }
}

/// The filter for a write that must not be repeated: `on = NotApplied` retries only the errors
/// that are known to have had no effect, such as a refused connection or a deadlock.
///
/// ```
/// use retry_runtime::{NotApplied, retry};
/// use std::{io, io::Write, net::TcpStream};
///
/// #[retry(on = NotApplied)]
/// fn append(address: &str, record: &[u8]) -> io::Result<()> {
///     TcpStream::connect(address)?.write_all(record)
/// }
/// ```
#[derive(Debug)]
pub enum NotApplied {}

/// The filter for whatever the classifier calls transient: `on = TransientError`.
///
/// With `std` it is also an error type, which marks any error or message as transient.
#[cfg(not(feature = "std"))]
#[derive(Debug)]
pub enum TransientError {}

impl Registered for RetryError {}

impl Classify for RetryError {
    fn classify(&self) -> Verdict {
        let passing = if self.attempted() { Verdict::transient() } else { Verdict::not_applied() };
        match self {
            Self::TimedOut { .. } => passing.because("nested timeout"),
            Self::BulkheadFull { .. } => passing.refused().because("nested bulkhead full"),
            Self::CircuitOpen { .. } => {
                Verdict::permanent().refused().because("nested circuit open")
            }
            Self::Stopped { .. } => Verdict::permanent().refused().because("nested call stopped"),
            Self::HintTooLong { .. } => {
                Verdict::permanent().refused().because("nested pacer paused")
            }
            Self::NotReady => Verdict::unknown(),
        }
    }
}
