//! An error as the filters see it, and how much of it its type lets them see.

use core::marker::PhantomData;

use crate::backoff::Policy;
use crate::classify::{Chain, Verdict};
use crate::engine::{Call, Judgement, Match, Plan};
use crate::error::RetryError;

pub enum Whole {}
/// Only what `source()` gives, which may skip a wrapped error.
pub enum SourcesOnly {}
/// Something, but too little for a filter.
pub enum Opaque {}
/// Nothing that its type promises.
pub enum Blank {}

/// `Classifies` and `TimesOut` are [`Yes`] in a call that has `classify` and `attempt_timeout`. More
/// filters are then sure to match what they name.
pub struct Inspected<'a, E, Visibility, Classifies = (), TimesOut = ()> {
    pub reader: Reader<E>,
    pub(super) error: &'a E,
    /// The chain from a marker that a report hides, which takes the place of the error's own.
    pub(super) from_marker: Option<Chain<'a>>,
    /// What the error was made from, if the body did not give it.
    pub(super) own: Option<&'static RetryError>,
    marks: PhantomData<(Visibility, Classifies, TimesOut)>,
}

pub enum Yes {}

/// How to get an error's verdict. It borrows nothing, so the error can be moved along with it.
pub struct Reader<E> {
    chain: fn(&E) -> Chain<'_>,
    /// What is said before the chain is asked.
    first: Option<Verdict>,
}

impl<E> Reader<E> {
    fn verdict(&self, error: &E) -> Verdict {
        let found = (self.chain)(error).verdict();
        self.first.map_or(found, |first| first.or(found))
    }

    pub(super) fn ask_first(&mut self, verdict: Verdict) {
        self.first = Some(self.first.map_or(verdict, |next| verdict.or(next)));
    }
}

impl<'a, E, V> Inspected<'a, E, V> {
    #[inline]
    pub(super) fn new(error: &'a E, chain: fn(&E) -> Chain<'_>) -> Self {
        let reader = Reader { chain, first: None };
        Self { reader, error, from_marker: None, own: None, marks: PhantomData }
    }
}

impl<'a, E, V, C, T> Inspected<'a, E, V, C, T> {
    pub fn chain(&self) -> Chain<'a> {
        self.from_marker.unwrap_or_else(|| (self.reader.chain)(self.error))
    }

    /// Takes what `classify` said.
    pub fn classified(mut self, verdict: Verdict) -> Inspected<'a, E, V, Yes, T> {
        self.reader.ask_first(verdict);
        self.marked_as()
    }

    /// The call's own timeout is transient, whatever the error type or `classify` makes of it.
    pub fn timing_out(mut self, call: &Call<'_>) -> Inspected<'a, E, V, C, Yes> {
        self.own = call.own_error_kind();
        if self.own.is_some() {
            self.reader.first = Some(Verdict::transient());
        }
        self.marked_as()
    }

    /// `on` is empty in a call with neither that option nor `when`.
    #[inline(never)]
    pub fn judge(&self, on: &[Match]) -> Judgement {
        Judgement::on(self.reader.verdict(self.error), on)
    }

    fn marked_as<V2, C2, T2>(self) -> Inspected<'a, E, V2, C2, T2> {
        let Self { reader, error, from_marker, own, .. } = self;
        Inspected { reader, error, from_marker, own, marks: PhantomData }
    }
}

impl Call<'_> {
    /// Judges the error, decides, and gives the error back if the call ends. This serves every call
    /// that has nothing to run between those steps, and is compiled once for each type of error.
    #[cold]
    #[inline(never)]
    #[expect(clippy::needless_pass_by_value, reason = "a reference would borrow from the error")]
    pub fn gives_up<E>(
        &mut self,
        policy: &Policy,
        on: &[Match],
        reader: Reader<E>,
        error: E,
    ) -> Option<E> {
        self.decide(Plan::new(policy), Judgement::on(reader.verdict(&error), on));
        self.stops().then_some(error)
    }
}

/// For the derive's check that some field can give a verdict. These are never run.
impl<'a, E, V> Inspected<'a, E, V> {
    pub fn beside<F, Other>(self, _: Inspected<'_, F, Other>) -> Inspected<'a, E, V::Best>
    where
        V: Beside<Other>,
    {
        self.marked_as()
    }

    pub fn must_give_verdict(self)
    where
        V: GivesVerdict,
    {
    }
}

#[diagnostic::on_unimplemented(
    message = "this derive can give no verdict: the type has no mark, and holds no other error",
    label = "every error of this type would be unknown",
    note = "mark a variant or the type with `#[classify(transient)]`, `#[classify(not_applied)]` or `#[classify(permanent)]`",
    note = "for a field that holds an HTTP status write `#[classify(status = field)]`, and to decide in code, `#[classify(with = function)]`"
)]
pub trait GivesVerdict {}

pub trait Beside<Other> {
    type Best;
}

impl<Other> Beside<Other> for Blank {
    type Best = Other;
}

macro_rules! shows_something {
    ($($visibility:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl GivesVerdict for $visibility {}

        impl<Other> Beside<Other> for $visibility {
            type Best = Self;
        }
    )*};
}

shows_something!(Whole, SourcesOnly, Opaque);
