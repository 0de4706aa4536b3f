//! The fields that code moves out of a variable, and which of those moves a clone can replace.
//!
//! A clone in place of every move would accept code that uses a field after moving it. So a move
//! is replaced only where nothing can use the field afterwards, and rustc judges the rest.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprField};

use super::{Need, Usage};
use crate::analyse::Kind;

#[derive(Clone)]
pub struct FieldMove {
    /// `a` and `b`, for `variable.a.b`.
    pub path: Vec<TokenStream>,
    /// The `.` after the variable.
    pub dot: Span,
    pub move_kind: MoveKind,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum MoveKind {
    /// The whole field is moved or copied.
    Moved,
    /// A method is called on it that takes `self` if the field is an `Option` or a `Result`.
    Receiver,
    /// A pattern binds parts of it, which may all be `Copy`.
    Matched,
}

/// A move that a clone will replace, unless the field is used again.
pub(super) struct Candidate {
    variable: String,
    field_move: FieldMove,
    /// Whether `into_*` is called on the field. That is surely a move, so if a clone of the field
    /// cannot replace it, the whole variable is cloned.
    is_conversion: bool,
    state: State,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum State {
    LastUseSoFar,
    /// In a branch other than the one that is being read.
    InOtherBranch,
    /// A `return` follows, so no later use can see the move.
    BeforeReturn,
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
        let move_kind = match need {
            Need::Value | Need::Conversion => MoveKind::Moved,
            Need::Receiver { may_consume: true } => MoveKind::Receiver,
            Need::Parts => MoveKind::Matched,
            _ => return,
        };
        if matches!(kind, Kind::Other | Kind::Boxed) {
            self.candidates.push(Candidate {
                variable,
                field_move: FieldMove { path, dot: first.dot_token.span, move_kind },
                is_conversion: need == Need::Conversion,
                state: if self.forbids_field_clones {
                    State::UsedAgain
                } else {
                    State::LastUseSoFar
                },
            });
        }
    }

    /// Rules out the earlier moves of this field, of a part of it, or of a field that holds it.
    pub(super) fn note_use_after_moves(&mut self, variable: &str, path: &[TokenStream]) {
        for earlier in &mut self.candidates {
            let mut pairs = earlier.field_move.path.iter().zip(path);
            if earlier.state == State::LastUseSoFar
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
            self.change_state(first, State::LastUseSoFar, State::InOtherBranch);
        }
        self.change_state(first, State::InOtherBranch, State::LastUseSoFar);
        self.branch_start = outer;
    }

    /// Visits code that may run more than once.
    pub(super) fn repeated(&mut self, visit: impl FnOnce(&mut Self)) {
        let (outer, first) = (self.branch_start, self.candidates.len());
        self.branch_start = first;
        visit(self);
        self.change_state(first, State::LastUseSoFar, State::UsedAgain);
        self.branch_start = outer;
    }

    pub(super) fn note_return_after_moves(&mut self) {
        self.change_state(self.branch_start, State::LastUseSoFar, State::BeforeReturn);
    }

    /// Visits code in which no move may be replaced by a clone.
    pub(super) fn without_field_clones(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.forbids_field_clones, self.branch_start);
        (self.forbids_field_clones, self.branch_start) = (true, self.candidates.len());
        visit(self);
        (self.forbids_field_clones, self.branch_start) = outer;
    }

    fn change_state(&mut self, first: usize, from: State, to: State) {
        let candidates = self.candidates[first..].iter_mut();
        candidates.filter(|it| it.state == from).for_each(|it| it.state = to);
    }
}
