//! The fields that code moves out of a variable, and which of those moves a clone can replace.
//!
//! A clone in place of every move would accept code that uses a field after moving it. So a move
//! is replaced only where nothing can use the field afterwards, and rustc judges the rest.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprField};

use super::{Need, Usage};
use crate::analyse::Kind;
use crate::tokens::ends;

#[derive(Clone)]
pub struct FieldMove {
    /// `a` and `b`, for `variable.a.b`.
    pub path: Vec<TokenStream>,
    /// Where the variable is named.
    pub owner: Span,
    /// The `.` after the variable.
    pub dot: Span,
    pub taking: Taking,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Taking {
    /// The whole field is moved or copied.
    Moved,
    /// A method is called on it that takes `self` if the field is an `Option` or a `Result`.
    Receiver,
    /// A pattern binds parts of it, which may all be `Copy`.
    Matched,
}

pub(super) struct Candidate {
    variable: String,
    field_move: FieldMove,
    /// Whether it is so surely a move that the whole variable is cloned if the field cannot be.
    is_conversion: bool,
    state: State,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum State {
    Open,
    /// In a branch other than the one that is being read.
    Elsewhere,
    /// A `return` follows.
    Final,
    UsedAgain,
}

impl Usage {
    pub fn field_moves(&self, name: &Ident) -> Vec<FieldMove> {
        let is_replaced = |it: &&Candidate| *name == it.variable && it.state != State::UsedAgain;
        self.candidates.iter().filter(is_replaced).map(|it| it.field_move.clone()).collect()
    }

    pub(super) fn has_conversion_left_in_place(&self, name: &Ident) -> bool {
        (self.candidates.iter())
            .any(|it| it.is_conversion && it.state == State::UsedAgain && *name == it.variable)
    }

    pub(super) fn field(&mut self, field: &ExprField, need: Need) {
        let (mut first, mut path) = (field, Vec::new());
        loop {
            path.insert(0, first.member.to_token_stream());
            match &*first.base {
                Expr::Field(outer) => first = outer,
                _ => break,
            }
        }
        let found = self.variable_in(&first.base).map(|it| (it.name.clone(), it.kind));
        let Some((variable, kind)) = found else {
            return self.expression(&first.base, need.of_owner());
        };
        self.note_part(&variable, &path, need);
        let taking = match need {
            Need::Value | Need::Conversion => Taking::Moved,
            Need::Receiver { may_consume: true } => Taking::Receiver,
            Need::Parts => Taking::Matched,
            _ => return,
        };
        if matches!(kind, Kind::Other | Kind::Boxed) {
            self.candidates.push(Candidate {
                variable,
                field_move: FieldMove {
                    path,
                    owner: ends(&first.base).0,
                    dot: first.dot_token.span,
                    taking,
                },
                is_conversion: need == Need::Conversion,
                state: if self.leaves_fields_alone { State::UsedAgain } else { State::Open },
            });
        }
    }

    pub(super) fn close_moves_of(&mut self, variable: &str, path: &[TokenStream]) {
        for earlier in &mut self.candidates {
            let mut pairs = earlier.field_move.path.iter().zip(path);
            if earlier.state == State::Open
                && earlier.variable == variable
                && pairs.all(|(a, b)| a.to_string() == b.to_string())
            {
                earlier.state = State::UsedAgain;
            }
        }
    }

    /// Visits the arms of a `match` or an `if`, of which only one runs.
    pub(super) fn branches<T>(
        &mut self,
        arms: impl IntoIterator<Item = T>,
        mut visit: impl FnMut(&mut Self, T),
    ) {
        let (outer, first) = (self.branch_start, self.candidates.len());
        for arm in arms {
            self.branch_start = self.candidates.len();
            self.scoped(|usage| visit(usage, arm));
            self.change_state(first, State::Open, State::Elsewhere);
        }
        self.change_state(first, State::Elsewhere, State::Open);
        self.branch_start = outer;
    }

    /// Visits code that may run more than once.
    pub(super) fn repeated(&mut self, visit: impl FnOnce(&mut Self)) {
        let (outer, first) = (self.branch_start, self.candidates.len());
        self.branch_start = first;
        visit(self);
        self.change_state(first, State::Open, State::UsedAgain);
        self.branch_start = outer;
    }

    pub(super) fn finalise_moves(&mut self) {
        self.change_state(self.branch_start, State::Open, State::Final);
    }

    /// Visits code in which a field must stay as it is written.
    pub(super) fn leaving_fields_alone(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.leaves_fields_alone, self.branch_start);
        (self.leaves_fields_alone, self.branch_start) = (true, self.candidates.len());
        visit(self);
        (self.leaves_fields_alone, self.branch_start) = outer;
    }

    fn change_state(&mut self, first: usize, from: State, to: State) {
        let candidates = self.candidates[first..].iter_mut();
        candidates.filter(|it| it.state == from).for_each(|it| it.state = to);
    }
}
