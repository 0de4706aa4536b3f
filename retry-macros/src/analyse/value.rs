//! What is known about the value that a variable is bound to.

use proc_macro2::{Group, Ident, TokenTree};
use syn::{Lifetime, Type};

use super::kind::{Kind, WrittenType};
use super::returns::{self, ResultBorrow};
use super::types;
use crate::tokens::is_punct;

#[derive(Clone, Copy)]
pub struct ValueFacts<'a> {
    pub kind: Kind,
    pub written: Option<WrittenType<'a>>,
    /// Whether it is `self`, under any name.
    pub is_receiver: bool,
    /// Whether a pattern takes it out of a type that has a lifetime.
    pub may_be_mut_ref: bool,
    /// Whether the result or the body names its type parameter, so that a `&T` cannot stand in.
    pub needs_exact_type: bool,
    /// How the result borrows from it, if it is a `&mut`.
    pub borrowed_by_result: Option<ResultBorrow>,
}

impl<'a> ValueFacts<'a> {
    pub const UNKNOWN: Self = Self {
        kind: Kind::Other,
        written: None,
        is_receiver: false,
        may_be_mut_ref: false,
        needs_exact_type: false,
        borrowed_by_result: None,
    };
    pub const COPIED: Self = Self { kind: Kind::Copied, ..Self::UNKNOWN };
    pub const MUT_REF: Self = Self { kind: Kind::MutRef, ..Self::UNKNOWN };

    pub fn of(written: WrittenType<'a>) -> Self {
        Self { kind: written.kind(), written: Some(written), ..Self::UNKNOWN }
    }

    /// Whether a shared borrow of it is certain to be `Send`.
    pub fn is_sync(self) -> bool {
        let is_sync = |it: WrittenType<'_>| types::is_sync(it.ty) || it.has_bound(&["Sync"]);
        self.kind == Kind::Copied || self.written.is_some_and(is_sync)
    }

    /// Its type, if that is generic and a reference might take its place.
    pub fn lendable_type(self) -> Option<WrittenType<'a>> {
        self.written.filter(|written| !self.needs_exact_type && written.can_be_lent())
    }

    /// Whether it is certain not to be matched through a reference.
    pub fn is_owned(self) -> bool {
        self.written.is_some() && !matches!(self.kind, Kind::Copied | Kind::MutRef)
    }

    /// What a part of the pattern is matched against, given its position and the number of parts.
    pub fn part(self, position: Option<(usize, usize)>) -> Self {
        let tuple = self.written.and_then(|written| match types::bare(written.ty) {
            Type::Tuple(tuple) => Some((&tuple.elems, written.generics)),
            _ => None,
        });
        match (self.kind, tuple, position) {
            (Kind::Copied, ..) => Self::COPIED,
            (Kind::MutRef, ..) => Self::MUT_REF,
            (_, Some((types, generics)), Some((at, count))) if types.len() == count => {
                Self::of(WrittenType { ty: &types[at], generics })
            }
            _ => {
                let borrows = self.written.is_some_and(|written| types::borrows(written.ty));
                Self { may_be_mut_ref: borrows || self.may_be_mut_ref, ..Self::UNKNOWN }
            }
        }
    }

    /// Notes whether `body` asks for its type parameter, as in `send::<T>(value)`.
    pub fn note_type_arguments_in(&mut self, body: &Group) {
        let parameter = self.written.and_then(WrittenType::parameter);
        self.needs_exact_type |= parameter.is_some_and(|name| is_type_argument_in(body, name));
    }

    /// Notes what the function's `result` borrows or holds of it. `takes_elided` says that, by the
    /// rules of elision, a lifetime left out of the result is this argument's.
    pub fn with_result(
        mut self,
        result: Option<&Type>,
        lifetime: Option<&Lifetime>,
        takes_elided: bool,
    ) -> Self {
        let Some(result) = result else {
            return self;
        };
        if self.kind == Kind::MutRef {
            self.borrowed_by_result = returns::borrow_in(result, &|used| match used {
                Some(used) => {
                    lifetime.is_some_and(|own| own.ident == used.ident && own.ident != "static")
                }
                None => takes_elided,
            });
        }
        let parameter = self.written.and_then(WrittenType::parameter);
        self.needs_exact_type =
            parameter.is_some_and(|name| returns::holds_parameter(result, name));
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
