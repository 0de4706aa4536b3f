//! The ways in which control can leave a piece of code.

use proc_macro2::Span;
use syn::{Label, Lifetime};

use super::Usage;

/// What a `break` or a `continue` can aim at.
pub(super) struct JumpTarget {
    label: Option<String>,
    is_loop: bool,
}

impl Usage {
    pub(super) fn note_return(&mut self, span: Span, has_value: bool) {
        self.first_return.get_or_insert(span);
        self.first_escape.get_or_insert(span);
        if has_value {
            self.first_try.get_or_insert(span);
        }
    }

    /// A `break` or a `continue`.
    pub(super) fn note_jump(&mut self, span: Span, label: Option<&Lifetime>) {
        let stays_inside = self.targets.iter().any(|target| match label {
            Some(label) => target.label.as_ref().is_some_and(|name| label.ident == name),
            None => target.is_loop,
        });
        if !stays_inside {
            self.first_escape.get_or_insert(span);
        }
    }

    pub(super) fn in_jump_target(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        let label = label.map(|label| label.name.ident.to_string());
        self.targets.push(JumpTarget { label, is_loop });
        if is_loop {
            self.repeated(|usage| usage.scoped(visit));
        } else {
            self.scoped(visit);
        }
        self.targets.pop();
    }

    /// Visits a closure or an `async` block, whose `.await`, `?` and `return` are its own.
    pub(super) fn in_closure(&mut self, is_move: bool, visit: impl FnOnce(&mut Self)) {
        let outer = (self.awaits, self.first_return, self.first_try, self.first_escape);
        let was_in_move = self.in_move;
        self.in_move |= is_move;
        // A closure owns a field that it moves. To clone the field it would borrow it instead, and
        // then could not be returned or spawned.
        self.without_field_clones(|usage| usage.scoped(visit));
        self.in_move = was_in_move;
        (self.awaits, self.first_return, self.first_try, self.first_escape) = outer;
    }
}
