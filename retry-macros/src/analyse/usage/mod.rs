//! Which variables a piece of code mentions, changes and consumes, judged by syntax alone.
//!
//! A wrong "consumed" would ask for a needless `Clone`, so doubtful cases, such as a method that
//! may take `self` or a field that may be moved out, count as borrows. If one of those does move,
//! rustc says so at that line.

mod exits;
mod expressions;
mod macros;
mod patterns;

use proc_macro2::{Group, Ident, Span};
use syn::parse::Parser;
use syn::{Block, Expr, Pat, Stmt};

use super::{Binding, Kind};

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub mentioned: bool,
    pub consumed: bool,
    /// Assigned to, or borrowed with `&mut`.
    pub changed: bool,
}

pub struct Usage {
    variables: Vec<(String, Kind, Use)>,
    /// Whether it awaits, other than inside a nested closure or `async` block.
    pub awaits: bool,
    /// Its first `return`, likewise.
    pub first_return: Option<Span>,
    /// Its first `?`, `bail!`, `ensure!` or `return` of a value, likewise.
    pub first_try: Option<Span>,
    /// Its first `return`, or `break` or `continue` that aims at something outside it.
    pub first_escape: Option<Span>,
    targets: Vec<exits::Target>,
    shadowed: Vec<String>,
    /// Inside a `move` closure or block, where every mention consumes.
    in_move: bool,
}

/// What an expression is wanted for.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Need {
    Value,
    Place,
    MutablePlace,
}

impl Usage {
    fn new(bindings: &[Binding<'_>]) -> Self {
        Self {
            variables: bindings
                .iter()
                .map(|binding| (binding.name.to_string(), binding.kind, Use::default()))
                .collect(),
            awaits: false,
            first_return: None,
            first_try: None,
            first_escape: None,
            targets: Vec::new(),
            shadowed: Vec::new(),
            in_move: false,
        }
    }

    /// A block that does not parse is scanned as a macro's tokens are.
    pub fn of_block(block: &Group, bindings: &[Binding<'_>]) -> Self {
        let mut usage = Self::new(bindings);
        if bindings.iter().any(|binding| binding.kind != Kind::Copied) {
            match Block::parse_within.parse2(block.stream()) {
                Ok(statements) => usage.statements(&statements),
                Err(_) => usage.loose_tokens(block.stream()),
            }
        }
        usage
    }

    pub fn of_statements(statements: &[Stmt]) -> Self {
        let mut usage = Self::new(&[]);
        usage.statements(statements);
        usage
    }

    pub fn of_expression(expression: &Expr, bindings: &[Binding<'_>]) -> Self {
        Self::of_closure(&[], expression, bindings)
    }

    pub fn of_closure(parameters: &[Pat], body: &Expr, bindings: &[Binding<'_>]) -> Self {
        let mut usage = Self::new(bindings);
        for parameter in parameters {
            usage.bind(parameter);
        }
        usage.expression(body, Need::Value);
        usage
    }

    pub fn of(&self, name: &Ident) -> Use {
        self.variables
            .iter()
            .find(|(variable, ..)| name == variable)
            .map(|(.., used)| *used)
            .unwrap_or_default()
    }

    fn note(&mut self, name: &str, need: Need) {
        if self.shadowed.iter().any(|shadow| shadow == name) {
            return;
        }
        if let Some((_, kind, used)) =
            self.variables.iter_mut().find(|(variable, ..)| variable == name)
        {
            used.mentioned = true;
            used.consumed |= need == Need::Value || self.in_move || *kind == Kind::WrappedUnique;
            used.changed |= need == Need::MutablePlace;
        }
    }

    fn kind_of(&self, expression: &Expr) -> Option<Kind> {
        let Expr::Path(path) = expression else {
            return None;
        };
        let name = path.path.get_ident()?;
        self.variables.iter().find(|(variable, ..)| name == variable).map(|(_, kind, _)| *kind)
    }

    fn bind(&mut self, pattern: &Pat) {
        patterns::for_each_variable(pattern, &mut |variable| {
            self.shadowed.push(variable.ident.to_string());
        });
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.shadowed.len();
        visit(self);
        self.shadowed.truncate(outer);
    }

    fn statements(&mut self, statements: &[Stmt]) {
        self.scoped(|usage| {
            for statement in statements {
                match statement {
                    Stmt::Local(local) => {
                        if let Some(init) = &local.init {
                            usage.expression(&init.expr, patterns::need(&local.pat));
                            usage.values(init.diverge.iter().map(|(_, otherwise)| &**otherwise));
                        }
                        usage.bind(&local.pat);
                    }
                    Stmt::Expr(expression, _) => usage.expression(expression, Need::Value),
                    Stmt::Macro(call) => usage.macro_call(&call.mac),
                    Stmt::Item(_) => {}
                }
            }
        });
    }
}
