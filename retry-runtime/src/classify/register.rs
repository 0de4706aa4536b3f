//! How a user makes a type's verdict known.

use core::error::Error;
#[cfg(feature = "std")]
use std::{boxed::Box, sync::Arc};

use super::Verdict;

/// A reminder that a hand-written [`Classify`](trait@crate::Classify) impl needs
/// [`register!`](crate::register).
///
/// A generic type implements this directly, and registers each instance that goes into `anyhow` or
/// a box.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not registered, so its verdict would be lost inside `anyhow` or a box",
    note = "add `retry_runtime::register!({Self});` beside the impl",
    note = "for a generic type, add an empty `impl<..> retry_runtime::Registered for ..` instead"
)]
pub trait Registered {}

/// A user's rule for another crate's error. `Tag` is a type of the user's crate, without which the
/// orphan rule would forbid the impl.
pub trait Foreign<Tag>: Error + Send + Sync + 'static {
    /// What the rule says of this error.
    fn verdict(&self) -> Verdict;
}

#[cfg(feature = "std")]
impl<Tag, T: Foreign<Tag>> Foreign<Tag> for Box<T> {
    fn verdict(&self) -> Verdict {
        T::verdict(self)
    }
}

#[cfg(feature = "std")]
impl<Tag, T: Foreign<Tag>> Foreign<Tag> for Arc<T> {
    fn verdict(&self) -> Verdict {
        T::verdict(self)
    }
}

/// Makes a type's verdict count everywhere in the program: inside `anyhow`, boxes and other errors.
///
/// | Written | For |
/// |---|---|
/// | `register!(MyError)` | A hand-written [`Classify`](trait@crate::Classify) impl. The derive does this by itself |
/// | `register!(for MyError<io::Error>)` | One instance of a generic type that has `Classify` |
/// | `register!(TheirError, \|error\| ..)` | Another crate's `Error + Send + Sync + 'static`. It needs `std` |
///
/// A rule for another crate's error is asked before any built-in verdict on that type, and
/// [`Verdict::unknown`] leaves the matter to that and to the error's causes. Give a type one rule in
/// the whole program.
///
/// ```
/// use retry_runtime::{TransientError, Verdict, register, retry};
/// use std::sync::mpsc::{Receiver, RecvTimeoutError};
/// use std::time::Duration;
///
/// register!(RecvTimeoutError, |error| match error {
///     RecvTimeoutError::Timeout => Verdict::not_applied(),
///     RecvTimeoutError::Disconnected => Verdict::permanent(),
/// });
///
/// #[retry(on = TransientError)]
/// fn next_job(jobs: &Receiver<u32>) -> Result<u32, RecvTimeoutError> {
///     jobs.recv_timeout(Duration::from_secs(1))
/// }
///
/// assert!(Verdict::of(&RecvTimeoutError::Disconnected).is_permanent());
/// ```
#[macro_export]
macro_rules! register {
    (for $error:ty $(,)?) => {
        $crate::__register! { classified $error }
    };
    ($error:ty $(,)?) => {
        impl $crate::Registered for $error {}

        $crate::__register! { classified $error }
    };
    ($error:ty, $rule:expr $(,)?) => {
        $crate::__register! { foreign $error, $rule }
    };
}

#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    (classified $error:ty) => {
        $crate::__private::inventory::submit! {
            $crate::__private::Registration::classified::<$error>(
                |link| $crate::__private::Registration::finder::<$error>().in_link(link),
                |error| $crate::__private::Registration::finder::<$error>().in_anyhow(error),
            )
        }
    };
    (foreign $error:ty, $rule:expr) => {
        const _: () = {
            // Public, since functions anywhere in the program infer it.
            pub enum __RegisteredHere {}

            impl $crate::__private::Foreign<__RegisteredHere> for $error {
                fn verdict(&self) -> $crate::Verdict {
                    let rule: fn(&Self) -> $crate::Verdict = $rule;
                    rule(self)
                }
            }

            $crate::__private::inventory::submit! {
                $crate::__private::Registration::foreign::<$error, __RegisteredHere>()
            }
        };
    };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    (classified $error:ty) => {};
    (foreign $error:ty, $rule:expr) => {
        ::core::compile_error!(
            "a rule for another crate's error needs the `std` feature; without it, give the function `classify = |error| ..`"
        );
    };
}
