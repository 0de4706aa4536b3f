//! Options whose value is code to run: a closure literal or a function.

use proc_macro2::Ident;
use syn::parse::ParseStream;
use syn::{Error, Expr, Pat, Result, ReturnType, Type};

use super::values::expression;
use crate::tokens::any_word;

pub enum Hook {
    /// Expanded where it runs, so that it borrows nothing in between.
    Closure(Box<Closure>),
    Function(Box<Expr>),
}

pub struct Closure {
    pub parameters: Vec<Pat>,
    pub output: Option<Box<Type>>,
    pub body: Expr,
    /// Whether it says `async`. It is async too if it only awaits.
    pub is_marked_async: bool,
}

impl Hook {
    pub fn mentions(&self, name: &Ident) -> bool {
        matches!(self, Self::Closure(closure) if any_word(&closure.body, &|word| word == name))
    }

    /// The parser of a hook with these parameters.
    pub fn taking(parameters: &[&str]) -> impl FnOnce(ParseStream<'_>) -> Result<Self> {
        move |input| Self::parse(input, parameters)
    }

    fn parse(input: ParseStream<'_>, parameters: &[&str]) -> Result<Self> {
        let shape = format!("|{}| ..", parameters.join(", "));
        let closure = match expression(input)? {
            Expr::Closure(closure) => closure,
            value @ Expr::Lit(_) => {
                return Err(Error::new_spanned(
                    value,
                    format!("expected a closure, `{shape}`, or a function's name without quotes"),
                ));
            }
            function => return Ok(Self::Function(Box::new(function))),
        };
        if closure.inputs.len() != parameters.len() {
            let (open, inputs, close) =
                (&closure.inputs_begin, &closure.inputs, &closure.inputs_end);
            let problem = format!(
                "this closure is called as `{shape}`; write `_` for a parameter that you do not need"
            );
            return Err(Error::new_spanned(code!(#open #inputs #close), problem));
        }
        let (body, is_marked_async) = match *closure.body {
            // `|error| async { .. }` means the same as `async |error| { .. }`.
            Expr::Async(future) => {
                let block = future.block;
                (syn::parse_quote!(#block), true)
            }
            body => (body, closure.asyncness.is_some()),
        };
        Ok(Self::Closure(Box::new(Closure {
            parameters: closure.inputs.into_iter().collect(),
            output: match closure.output {
                ReturnType::Type(_, output) => Some(output),
                ReturnType::Default => None,
            },
            body,
            is_marked_async,
        })))
    }
}
