//! The commonest filter: `on = TransientError` or `NotApplied`, for an error that is written as
//! anyhow's. It spares the compiler both searches by type, a sixth of what a function adds to a build.
//!
//! Generated code has `<T>::__retry_class().filter()`. The macros go by names alone, so `T` may be a
//! type of the user's, and the error any pointer that is imported as `anyhow`.

use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
use core::ops::Deref;

use super::inspect::DynError;
use crate::backoff::Policy;
use crate::classify::Chain;
use crate::engine::{Call, Judgement, Match, Plan};
use crate::specialize::Level;

pub struct Filter(pub(super) fn(Chain<'_>) -> Match);

impl Filter {
    #[inline]
    pub fn filter(self) -> Self {
        self
    }

    #[inline(never)]
    pub fn judge<E: Deref<Target: DynError> + 'static>(
        self,
        error: &E,
        label: &'static str,
    ) -> Judgement {
        let behind_pointer = || Chain::starting_at(Some(E::deref(error).as_link()));
        let chain = Chain::of_any(error).unwrap_or_else(behind_pointer);
        Judgement::on(chain.verdict(), &[self.0(chain).labelled(label)])
    }

    /// Like `Call::gives_up`.
    #[cold]
    #[inline(never)]
    pub fn gives_up<E: Deref<Target: DynError> + 'static>(
        self,
        call: &mut Call<'_>,
        policy: &Policy,
        label: &'static str,
        error: E,
    ) -> Option<E> {
        call.decide(Plan::new(policy), self.judge(&error, label));
        call.stops().then_some(error)
    }
}

/// A type of the user's that has the name of a class.
pub struct Namesake<T>(pub(super) PhantomData<T>);

impl<T: Error + Send + Sync + 'static> Level<1, Namesake<T>> {
    pub fn filter(&self) -> Filter {
        Filter(|chain| Match::found(chain.any(|_: &T| true) || chain.any_context(|_: &T| true), ""))
    }
}

impl<T: Display + Debug + Send + Sync + 'static> Namesake<T> {
    pub fn filter(&self) -> Filter {
        Filter(|chain| Match::found(chain.any_context(|_: &T| true), ""))
    }
}
