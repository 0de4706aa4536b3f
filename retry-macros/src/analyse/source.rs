//! What is known about the value that a variable is bound to.

use proc_macro2::{Group, Ident, TokenTree};
use syn::{Lifetime, Type};

use super::kind::{Kind, Written};
use super::returns::{self, Loan};
use super::types;
use crate::tokens::is_punct;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub kind: Kind,
    pub written: Option<Written<'a>>,
    /// Whether it is `self`, under any name.
    pub is_receiver: bool,
    /// Whether a pattern takes it out of a type that has a lifetime, so that it may be a `&mut`.
    pub is_part_of_borrower: bool,
    /// Whether the result or the body asks for its very type parameter, so that a reference will not do.
    pub is_needed_as_is: bool,
    /// How the result borrows from it, if it is a `&mut`.
    pub loan_to_result: Option<Loan>,
}

impl<'a> Source<'a> {
    pub const UNKNOWN: Self = Self {
        kind: Kind::Other,
        written: None,
        is_receiver: false,
        is_part_of_borrower: false,
        is_needed_as_is: false,
        loan_to_result: None,
    };
    pub const COPIED: Self = Self { kind: Kind::Copied, ..Self::UNKNOWN };
    pub const UNIQUE: Self = Self { kind: Kind::Unique, ..Self::UNKNOWN };

    pub fn of(written: Written<'a>) -> Self {
        Self { kind: written.kind(), written: Some(written), ..Self::UNKNOWN }
    }

    /// Whether a shared borrow of it is certain to be `Send`.
    pub fn is_sync(self) -> bool {
        let is_sync = |it: Written<'_>| types::is_sync(it.ty) || it.has_bound(&["Sync"]);
        self.kind == Kind::Copied || self.written.is_some_and(is_sync)
    }

    /// Its type, if that is generic and a reference might take its place.
    pub fn loanable(self) -> Option<Written<'a>> {
        self.written.filter(|written| !self.is_needed_as_is && written.accepts_a_loan())
    }

    /// Whether it is certain not to be matched through a reference.
    pub fn is_owned(self) -> bool {
        self.written.is_some() && !matches!(self.kind, Kind::Copied | Kind::Unique)
    }

    /// What a part of the pattern is matched against, given its position and the number of parts.
    pub fn part(self, position: Option<(usize, usize)>) -> Self {
        let tuple = self.written.and_then(|written| match types::bare(written.ty) {
            Type::Tuple(tuple) => Some((&tuple.elems, written.generics)),
            _ => None,
        });
        match (self.kind, tuple, position) {
            (Kind::Copied, ..) => Self::COPIED,
            (Kind::Unique, ..) => Self::UNIQUE,
            (_, Some((types, generics)), Some((at, count))) if types.len() == count => {
                Self::of(Written { ty: &types[at], generics })
            }
            _ => {
                let borrows = self.written.is_some_and(|written| types::borrows(written.ty));
                Self { is_part_of_borrower: borrows || self.is_part_of_borrower, ..Self::UNKNOWN }
            }
        }
    }

    /// Notes whether `body` asks for its type parameter, as in `send::<T>(value)`.
    pub fn note_type_arguments_in(&mut self, body: &Group) {
        let parameter = self.written.and_then(Written::parameter);
        self.is_needed_as_is |= parameter.is_some_and(|name| is_type_argument_in(body, name));
    }

    /// Notes what `result` holds of it. `takes_elided` says that an elided lifetime there is its own.
    pub fn beside(
        mut self,
        result: Option<&Type>,
        lifetime: Option<&Lifetime>,
        takes_elided: bool,
    ) -> Self {
        let Some(result) = result else {
            return self;
        };
        if self.kind == Kind::Unique {
            self.loan_to_result = returns::loan_in(result, &|used| match used {
                Some(used) => {
                    lifetime.is_some_and(|own| own.ident == used.ident && own.ident != "static")
                }
                None => takes_elided,
            });
        }
        let parameter = self.written.and_then(Written::parameter);
        self.is_needed_as_is = parameter.is_some_and(|name| returns::holds_parameter(result, name));
        self
    }
}

fn is_type_argument_in(group: &Group, name: &Ident) -> bool {
    let tokens: Vec<_> = group.stream().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inner) => is_type_argument_in(inner, name),
        TokenTree::Ident(word) => {
            let before = tokens[..at].last();
            (is_punct(before, '<') || is_punct(before, ','))
                && (is_punct(tokens.get(at + 1), '>') || is_punct(tokens.get(at + 1), ','))
                && word == name
        }
        _ => false,
    })
}
