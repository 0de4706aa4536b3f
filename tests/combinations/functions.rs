//! A retried function for each filter and each expansion. The rest is chosen at run time.

/// Calls the function that `$setup` describes. `$form` holds a macro that defines and calls a function
/// with the given options, and what `on_retry` does to take time.
macro_rules! call_as_set_up {
    ($setup:ident, $guards:ident, $service:ident, $form:tt) => {{
        use std::io::ErrorKind::{ConnectionReset, TimedOut};

        use retry_runtime::{NotApplied, RetryError, TransientError};
        use $crate::setup::Filter;

        macro_rules! under {
            ($filter:tt) => {
                $crate::functions::with_extras!($setup, $guards, $service, $form, $filter)
            };
        }
        match $setup.filter {
            Filter::Absent => under!([]),
            Filter::Any => under!([on = _,]),
            Filter::Transient => under!([on = TransientError,]),
            Filter::NotApplied => under!([on = NotApplied,]),
            Filter::Named => {
                under!([on = std::io::ErrorKind::ConnectionRefused | RetryError::TimedOut,])
            }
            Filter::Except => {
                under!([except = std::io::ErrorKind::ConnectionReset | RetryError::TimedOut,])
            }
            Filter::When => {
                under!([when = |error| ![ConnectionReset, TimedOut].contains(&error.kind()),])
            }
        }
    }};
}

macro_rules! with_extras {
    ($setup:ident, $guards:ident, $service:ident, [$form:ident, $pause:expr], [$($filter:tt)*]) => {
        match $setup.extras {
            $crate::setup::Extras::Nothing => $form!($setup, $guards, $service, $($filter)*),
            $crate::setup::Extras::Until => {
                $form!($setup, $guards, $service, $($filter)* until = |is_ready| *is_ready,)
            }
            $crate::setup::Extras::UntilAndHooks => $form!(
                $setup, $guards, $service, $($filter)*
                until = |is_ready| *is_ready,
                on_retry = |_, _| {
                    $pause;
                    if $setup.hook_panics {
                        $crate::service::panic_quietly();
                    }
                },
                on_give_up = |_, _| $service.give_ups.set($service.give_ups.get() + 1),
            ),
        }
    };
}

pub(crate) use {call_as_set_up, with_extras};
