//! What each kind of expression needs of its operands.

use syn::{BinOp, Expr, ExprBinary, ExprIf, ExprMatch, Pat, UnOp};

use super::{Need, Usage, patterns};
use crate::analyse::Kind;

impl Usage {
    pub(super) fn values<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) {
        for expression in expressions {
            self.expression(expression, Need::Value);
        }
    }

    pub(super) fn expression(&mut self, expression: &Expr, need: Need) {
        match expression {
            Expr::Path(path) => {
                if let Some(name) = path.path.get_ident() {
                    self.note(&name.to_string(), need);
                }
            }
            Expr::Group(group) => self.expression(&group.expr, need),
            Expr::Paren(paren) => self.expression(&paren.expr, need),
            Expr::Field(field) => self.field(field, need),
            Expr::Index(index) => {
                // Handing on an element, such as a `&File`, counts as handing on the collection.
                let is_passed_on = matches!(need, Need::Value | Need::Borrow);
                let need = if is_passed_on { Need::Borrow } else { need.of_owner() };
                self.expression(&index.expr, need);
                self.values([&*index.index]);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let is_box = self.kind_of(&unary.expr) == Some(Kind::Boxed);
                let is_lent = matches!(need, Need::Borrow | Need::MutableBorrow);
                self.expression(
                    &unary.expr,
                    if is_box {
                        need
                    } else if is_lent {
                        Need::Borrow
                    } else {
                        Need::Place
                    },
                );
            }
            Expr::Reference(reference) if reference.mutability.is_some() => {
                self.expression(&reference.expr, Need::MutableBorrow);
            }
            Expr::Reference(reference) => self.expression(&reference.expr, Need::Borrow),
            Expr::RawAddr(address) => self.expression(&address.expr, Need::Place),
            Expr::Assign(assignment) => {
                self.values([&*assignment.right]);
                self.expression(&assignment.left, Need::Assignment);
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Call(call) => {
                let is_once = self.kind_of(&call.func) == Some(Kind::ConsumedByCall);
                self.expression(&call.func, if is_once { Need::Value } else { Need::Call });
                self.note_if_release(call);
                self.values(&call.args);
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Verbatim(unparsed) => self.loose_tokens(unparsed.clone()),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Await(awaited) => {
                self.values([&*awaited.base]);
                self.awaits = true;
                self.note_awaited(&awaited.base);
            }
            Expr::Return(exit) => {
                self.note_return(exit.return_token.span, exit.expr.is_some());
                self.values(exit.expr.as_deref());
                self.note_return_after_moves();
            }
            Expr::Array(array) => self.values(&array.elems),
            Expr::Break(exit) => {
                self.note_jump(exit.break_token.span, exit.label.as_ref());
                self.values(exit.expr.as_deref());
            }
            Expr::Continue(exit) => self.note_jump(exit.continue_token.span, exit.label.as_ref()),
            Expr::Cast(cast) => self.values([&*cast.expr]),
            Expr::Range(range) => {
                self.values(range.start.as_deref().into_iter().chain(range.end.as_deref()));
            }
            Expr::Repeat(repeat) => self.values([&*repeat.expr]),
            Expr::Struct(literal) => {
                self.values(literal.fields.iter().map(|field| &field.expr));
                if let Some(rest) = &literal.rest {
                    self.expression(rest, Need::Parts);
                }
            }
            Expr::Try(tried) => {
                self.values([&*tried.expr]);
                self.first_try.get_or_insert(tried.question_token.span);
            }
            Expr::Tuple(tuple) if need == Need::Assignment => {
                tuple.elems.iter().for_each(|target| self.expression(target, need));
            }
            Expr::Tuple(tuple) => self.values(&tuple.elems),
            Expr::Unary(unary) => self.values([&*unary.expr]),
            _ => self.expression_with_scope(expression),
        }
    }

    fn expression_with_scope(&mut self, expression: &Expr) {
        match expression {
            Expr::Async(future) => {
                self.in_closure(future.capture.is_some(), |usage| {
                    usage.statements(&future.block.stmts);
                });
            }
            Expr::Closure(closure) => self.in_closure(closure.capture.is_some(), |usage| {
                closure.inputs.iter().for_each(|parameter| usage.bind(parameter));
                usage.values([&*closure.body]);
            }),
            Expr::Block(block) => self.in_jump_target(block.label.as_ref(), false, |usage| {
                usage.statements(&block.block.stmts);
            }),
            Expr::Unsafe(block) => self.statements(&block.block.stmts),
            Expr::Loop(repeated) => self.in_jump_target(repeated.label.as_ref(), true, |usage| {
                usage.statements(&repeated.body.stmts);
            }),
            // Its variables last until the enclosing `if` or `while` closes their scope.
            Expr::Let(condition) => {
                self.expression(&condition.expr, patterns::need(&condition.pat));
                self.bind(&condition.pat);
            }
            Expr::If(branch) => self.if_else(branch),
            Expr::While(repeated) => self.in_jump_target(repeated.label.as_ref(), true, |usage| {
                usage.values([&*repeated.cond]);
                usage.statements(&repeated.body.stmts);
            }),
            Expr::ForLoop(repeated) => {
                self.values([&*repeated.expr]);
                self.in_jump_target(repeated.label.as_ref(), true, |usage| {
                    usage.bind(&repeated.pat);
                    usage.statements(&repeated.body.stmts);
                });
            }
            Expr::Match(matched) => self.match_arms(matched),
            _ => {}
        }
    }

    fn if_else(&mut self, branch: &ExprIf) {
        let outer = self.locals.len();
        self.values([&*branch.cond]);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
        let bound = self.locals.split_off(outer);
        self.branches([true, false], |usage, holds| {
            if holds {
                usage.locals.extend_from_slice(&bound);
                usage.statements(&branch.then_branch.stmts);
            } else {
                usage.values(otherwise);
            }
        });
    }

    fn match_arms(&mut self, matched: &ExprMatch) {
        let needs: Vec<_> = matched.arms.iter().map(|arm| patterns::need(&arm.pat)).collect();
        let need = [Need::Parts, Need::Value].into_iter().find(|need| needs.contains(need));
        self.expression(&matched.expr, need.unwrap_or(Need::Place));
        self.branches(&matched.arms, |usage, arm| {
            usage.bind(&arm.pat);
            if let Pat::Guard(guarded) = &arm.pat {
                usage.without_field_clones(|usage| usage.values([&*guarded.guard]));
            }
            usage.values([&*arm.body]);
        });
    }

    fn binary(&mut self, binary: &ExprBinary) {
        use BinOp::{
            AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, DivAssign, MulAssign, RemAssign,
            ShlAssign, ShrAssign, SubAssign,
        };
        let (left, right) = match binary.op {
            BinOp::Eq(_)
            | BinOp::Ne(_)
            | BinOp::Lt(_)
            | BinOp::Le(_)
            | BinOp::Gt(_)
            | BinOp::Ge(_) => (Need::Place, Need::Place),
            AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_)
            | BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_) | ShlAssign(_) | ShrAssign(_) => {
                (Need::Assignment, Need::Value)
            }
            _ => (Need::Value, Need::Value),
        };
        self.expression(&binary.left, left);
        self.expression(&binary.right, right);
    }
}
