//! The calls that work only on the last owner of a value, such as `drop`.

use proc_macro2::Span;
use syn::{Expr, ExprCall, Local, Pat};

use super::Usage;

/// These give what an `Option` holds, as in `drop(sender.take())`.
const UNWRAPPING_METHODS: &[&str] = &["expect", "take", "unwrap"];

/// A call that gives a variable up, or a field of it.
#[derive(Clone, Copy)]
pub struct Release {
    /// Where the variable is named.
    pub span: Span,
    /// Whether it is `drop`, and not a function of `Arc` or `Rc`.
    pub is_drop: bool,
}

impl Usage {
    pub(super) fn note_if_release(&mut self, call: &ExprCall) {
        let (Expr::Path(function), Some(argument)) = (&*call.func, call.args.first()) else {
            return;
        };
        let path: Vec<_> = function.path.segments.iter().map(|it| it.ident.to_string()).collect();
        match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["drop"] | [.., "mem", "drop"] => self.note_release(argument, true),
            [.., "Arc" | "Rc", "get_mut" | "into_inner" | "try_unwrap"] => {
                self.note_release(argument, false);
            }
            _ => {}
        }
    }

    pub(super) fn note_release(&mut self, released: &Expr, is_drop: bool) {
        match released {
            Expr::Field(field) => self.note_release(&field.base, is_drop),
            Expr::Group(group) => self.note_release(&group.expr, is_drop),
            Expr::Paren(paren) => self.note_release(&paren.expr, is_drop),
            Expr::Reference(reference) if !is_drop => self.note_release(&reference.expr, is_drop),
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|it| self.note_release(it, is_drop)),
            Expr::MethodCall(call) if UNWRAPPING_METHODS.iter().any(|it| call.method == it) => {
                self.note_release(&call.receiver, is_drop);
            }
            _ => {
                if let Some(index) = self.origin_of(released) {
                    let (span, _) = crate::tokens::ends(released);
                    self.variables[index].used.release.get_or_insert(Release { span, is_drop });
                }
            }
        }
    }

    /// Declares the variables of a `let`, and notes if it only renames an argument.
    pub(super) fn bind_let(&mut self, statement: &Local) {
        let origin = statement.init.as_ref().and_then(|init| self.origin_of(&init.expr));
        self.bind(&statement.pat);
        if let (Pat::Ident(_), Some(local)) = (&statement.pat, self.locals.last_mut()) {
            local.moved_from = origin;
        }
    }

    /// The index of the variable that `expression` names, or that was moved into the local it names.
    fn origin_of(&self, expression: &Expr) -> Option<usize> {
        let Expr::Path(path) = expression else {
            return None;
        };
        let name = path.path.get_ident()?.to_string();
        match self.locals.iter().rfind(|local| local.name == name) {
            Some(local) => local.moved_from,
            None => self.variables.iter().position(|variable| variable.name == name),
        }
    }
}
