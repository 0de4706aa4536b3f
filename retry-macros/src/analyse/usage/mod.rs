//! Which variables a piece of code mentions, changes and consumes, judged by syntax alone.
//!
//! A wrong "consumed" would ask for a needless `Clone`, so doubtful cases, such as a method that
//! may take `self`, count as borrows. If one of those does move, rustc says so at that line.

mod exits;
mod expressions;
mod fields;
mod macros;
mod methods;
mod patterns;
mod quick_scan;
mod releases;

use proc_macro2::{Group, Ident, Span, TokenStream};
use syn::parse::Parser;
use syn::{Block, Expr, Pat, Stmt};

pub use self::fields::{FieldMove, MoveKind};
use super::{Binding, Kind, streams};

#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is an independent observation")]
pub struct Use {
    pub mentioned: bool,
    pub consumed: bool,
    /// Whether it, or a field of it, is assigned to.
    pub is_assigned: bool,
    pub is_called: bool,
    pub has_method_called: bool,
    /// Whether a field is used other than by reading it in place or borrowing it with `&`.
    pub may_change_field: bool,
    /// Whether it is given or lent to other code. Calling a method on it does not count.
    pub is_passed_on: bool,
    pub is_awaited_as_stream: bool,
    /// Whether a mention may come after an `.await`.
    pub may_outlast_await: bool,
    /// The first call that gives it up.
    pub release: Option<releases::Release>,
}

struct Variable {
    name: String,
    kind: Kind,
    /// Whether the method of this name is known to take it by value.
    is_consumed_by: fn(&str) -> bool,
    used: Use,
}

#[derive(Clone)]
struct Local {
    name: String,
    /// The index of the variable that was moved into it, by `let local = variable;`.
    moved_from: Option<usize>,
}

#[derive(Default)]
pub struct Usage {
    variables: Vec<Variable>,
    /// Whether it awaits, other than inside a nested closure or `async` block.
    pub awaits: bool,
    /// Its first `return`, outside those too.
    pub first_return: Option<Span>,
    /// Its first `?`, `bail!`, `ensure!` or `return` of a value, outside those too.
    pub first_try: Option<Span>,
    /// Its first `return`, or `break` or `continue` that aims at something outside it.
    pub first_escape: Option<Span>,
    targets: Vec<exits::JumpTarget>,
    /// The variables that the code has declared, and that are in scope.
    locals: Vec<Local>,
    /// Inside a `move` closure or block, where every mention consumes.
    in_move: bool,
    candidates: Vec<fields::Candidate>,
    /// The first of the `candidates` in the branch that is being read.
    branch_start: usize,
    forbids_field_clones: bool,
}

/// What an expression is wanted for.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Need {
    Value,
    /// As the receiver of an `into_*` method.
    Conversion,
    /// By a pattern that binds some of its parts by value.
    Parts,
    /// As the receiver of another method. `may_consume`: on an `Option`, that method takes `self`.
    Receiver {
        may_consume: bool,
    },
    Borrow,
    MutableBorrow,
    Assignment,
    Call,
    /// To be read in place, as by `==` or `println!`.
    Place,
}

impl Need {
    fn consumes(self) -> bool {
        matches!(self, Self::Value | Self::Conversion | Self::Parts)
    }

    /// Using a field or an element does not use up the whole.
    fn of_owner(self) -> Self {
        if matches!(self, Self::MutableBorrow | Self::Assignment) { self } else { Self::Place }
    }
}

impl Usage {
    fn new<'a, 'function: 'a>(bindings: impl IntoIterator<Item = &'a Binding<'function>>) -> Self {
        let variables = bindings.into_iter().map(|binding| Variable {
            name: binding.name.to_string(),
            kind: binding.kind,
            is_consumed_by: match binding.value.written {
                Some(written) => methods::known_to_take_self(written.ty),
                None => |_| false,
            },
            used: Use::default(),
        });
        Self { variables: variables.collect(), ..Self::default() }
    }

    /// For a function's body. To save build time it skips the variables that are `Copy`, and the
    /// parse where it can, so `awaits` and the `first_*` spans are not to be relied on.
    pub fn of_block(block: &Group, bindings: &[Binding<'_>]) -> Self {
        let matters =
            |it: &&Binding<'_>| it.kind != Kind::Copied || streams::shared_handle(it).is_some();
        let bindings: Vec<_> = bindings.iter().filter(matters).collect();
        if bindings.is_empty() {
            return Self::default();
        }
        if bindings
            .iter()
            .all(|it| it.kind == Kind::MutRef && it.value.borrowed_by_result.is_none())
        {
            let mut usage = Self::new(bindings.iter().copied());
            if usage.quick_scan(block.stream()).is_some() {
                return usage;
            }
        }
        let mut usage = Self::new(bindings);
        match Block::parse_within.parse2(block.stream()) {
            Ok(statements) => usage.statements(&statements),
            Err(_) => usage.loose_tokens(block.stream()),
        }
        usage
    }

    pub fn of_statements(statements: &[Stmt]) -> Self {
        let mut usage = Self::default();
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
        let variable = self.variables.iter().find(|variable| *name == variable.name);
        let used = variable.map(|variable| variable.used).unwrap_or_default();
        Use { consumed: used.consumed || self.has_conversion_left_in_place(name), ..used }
    }

    fn note(&mut self, name: &str, need: Need) {
        self.note_part(name, &[], need);
    }

    /// Notes a use of the variable `name`, or of the field at `path` in it.
    fn note_part(&mut self, name: &str, path: &[TokenStream], need: Need) {
        let (in_move, may_follow_await) = (self.in_move, self.awaits || !self.targets.is_empty());
        let Some(Variable { kind, used, .. }) = self.variable(name) else {
            return;
        };
        used.mentioned = true;
        used.may_outlast_await |= may_follow_await;
        used.consumed |= in_move || *kind == Kind::WrappedMutRef;
        used.is_assigned |= need == Need::Assignment;
        if path.is_empty() {
            used.consumed |= need.consumes();
            used.is_called |= need == Need::Call;
            used.has_method_called |= matches!(need, Need::Receiver { .. });
            used.is_passed_on |=
                need.consumes() || matches!(need, Need::Borrow | Need::MutableBorrow);
        } else {
            used.may_change_field |= !matches!(need, Need::Place | Need::Borrow);
        }
        self.note_use_after_moves(name, path);
    }

    fn variable(&mut self, name: &str) -> Option<&mut Variable> {
        let variable = self.variables.iter_mut().find(|variable| variable.name == name)?;
        self.locals.iter().all(|local| local.name != name).then_some(variable)
    }

    /// The variable that `expression` is, if it is one.
    fn variable_in(&mut self, expression: &Expr) -> Option<&mut Variable> {
        match expression {
            Expr::Path(path) => self.variable(&path.path.get_ident()?.to_string()),
            _ => None,
        }
    }

    fn kind_of(&mut self, expression: &Expr) -> Option<Kind> {
        self.variable_in(expression).map(|variable| variable.kind)
    }

    fn bind(&mut self, pattern: &Pat) {
        patterns::for_each_variable(pattern, &mut |variable| {
            self.locals.push(Local { name: variable.ident.to_string(), moved_from: None });
        });
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        visit(self);
        self.locals.truncate(outer);
    }

    fn statements(&mut self, statements: &[Stmt]) {
        self.scoped(|usage| {
            for statement in statements {
                match statement {
                    Stmt::Local(local) => {
                        if let Some(init) = &local.init {
                            usage.expression(&init.expr, patterns::need(&local.pat));
                            usage.branches(&init.diverge, |usage, (_, otherwise)| {
                                usage.values([&**otherwise]);
                            });
                        }
                        usage.bind_let(local);
                    }
                    Stmt::Expr(expression, _) => usage.expression(expression, Need::Value),
                    Stmt::Macro(call) => usage.macro_call(&call.mac),
                    Stmt::Item(_) => {}
                }
            }
        });
    }
}
