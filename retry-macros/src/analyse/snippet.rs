//! The code given to `retrying!`.

use proc_macro2::{Delimiter, Group};
use quote::ToTokens;
use syn::{Error, Expr, ExprClosure, Result, ReturnType};

use super::{Returns, Usage};
use crate::parse::Invocation;
use crate::tokens::{ends, has_word};

pub struct Snippet {
    /// In braces.
    pub body: Group,
    pub returns: Returns,
    pub is_type_stated: bool,
    pub gives: Gives,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Gives {
    Outcome,
    /// The outcome, with waits that are awaited in place.
    AwaitedOutcome,
    Future,
    MoveFuture,
}

impl Snippet {
    pub fn new(Invocation { code, .. }: &Invocation) -> Result<Self> {
        match code {
            Expr::Closure(closure) => Self::of_closure(closure),
            Expr::Async(future) => Self::build(
                &future.block,
                &ReturnType::Default,
                Gives::future(future.capture.is_some()),
            ),
            Expr::Try(tried) => Err(Error::new(
                tried.question_token.span,
                "this `?` takes the value out of the result that is to be retried; put it after the macro: \
                 `retrying!(..)?`. If the value is itself a result, put the code in braces",
            )),
            _ => {
                let usage = Usage::of_expression(code, &[]);
                if let Some(escape) = usage.first_escape {
                    return Err(Error::new(
                        escape,
                        "this would leave `retrying!` in the middle of an attempt; end the attempt with `?` \
                         or a value, and act on the result outside. In a closure, `|| { .. }`, `return` ends the attempt",
                    ));
                }
                let gives = if usage.awaits { Gives::AwaitedOutcome } else { Gives::Outcome };
                Self::build(code, &ReturnType::Default, gives)
            }
        }
    }

    fn of_closure(closure: &ExprClosure) -> Result<Self> {
        if !closure.inputs.is_empty() {
            let problem = "this closure takes no parameters; to know the attempt, add the option `attempt = attempt`";
            return Err(Error::new_spanned(&closure.inputs, problem));
        }
        let moves = closure.capture.is_some();
        match &*closure.body {
            body if closure.asyncness.is_some() => {
                Self::build(body, &closure.output, Gives::future(moves))
            }
            // `|| async { .. }` means the same as `async || { .. }`.
            Expr::Async(future) => Self::build(
                &future.block,
                &closure.output,
                Gives::future(moves || future.capture.is_some()),
            ),
            // A `select!` counts as awaiting, and a closure is how to say that this one does not.
            body if has_word(body, "await") && Usage::of_expression(body, &[]).awaits => {
                let (open, close) = (&closure.inputs_begin, &closure.inputs_end);
                let problem =
                    "this closure awaits, so write `async ||`, and `.await` what `retrying!` gives";
                Err(Error::new_spanned(code!(#open #close), problem))
            }
            body => Self::build(body, &closure.output, Gives::Outcome),
        }
    }

    fn build(code: &dyn ToTokens, output: &ReturnType, gives: Gives) -> Result<Self> {
        let tokens = code.to_token_stream();
        let body = syn::parse2::<Group>(tokens.clone()).ok();
        let body =
            body.filter(|group| group.delimiter() == Delimiter::Brace).unwrap_or_else(|| {
                let mut braced = Group::new(Delimiter::Brace, tokens);
                braced.set_span(proc_macro2::Span::mixed_site().located_at(ends(code).0));
                braced
            });
        let is_type_stated = matches!(output, ReturnType::Type(..));
        Ok(Self { body, returns: Returns::of_snippet(output)?, is_type_stated, gives })
    }
}

impl Gives {
    fn future(moves: bool) -> Self {
        if moves { Self::MoveFuture } else { Self::Future }
    }
}
