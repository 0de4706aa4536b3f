//! Finding the user's own block, inside a returned future or the output of another macro.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::{Block, Error, Expr, ExprAsync, Result, ReturnType, Stmt};

use super::{returns, types};
use crate::parse::Function;
use crate::tokens::{as_braces, has_word, is_punct, is_word, refill};

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Shape {
    Sync,
    Async,
    /// A plain function whose last expression is an `async` block.
    ReturnsBlock,
    /// `#[async_trait]`'s output: a returned block that rebinds the arguments, and then has
    /// `let __ret: T = { the user's body };`.
    AsyncTrait,
}

impl Shape {
    pub fn of(function: &Function) -> Result<Self> {
        let Function { signature, body, .. } = function;
        if signature.asyncness.is_some() {
            return Ok(Self::Async);
        }
        if signature.generics.lifetimes().any(|parameter| parameter.lifetime.ident == "async_trait")
            && has_word(body, "__ret")
        {
            return Ok(Self::AsyncTrait);
        }
        let returns_outcome = matches!(&signature.output, ReturnType::Type(_, ty) if types::is_named(ty, &["Option", "Result"]));
        let may_end_in_future = !returns_outcome && has_word(body, "async");
        let parsed = may_end_in_future.then(|| Block::parse_within.parse2(body.stream()));
        if let Some(Ok(mut statements)) = parsed {
            if Self::split_at_future(&mut statements).is_some() {
                return Ok(Self::ReturnsBlock);
            }
        }
        match &signature.output {
            ReturnType::Type(_, ty) if returns::is_future(ty) => {
                // If the body does not parse, that is the mistake to report.
                Block::parse_within.parse2(body.stream())?;
                Err(Error::new_spanned(
                    ty,
                    "a future can be awaited only once, so `#[retry]` needs the code that makes it: \
                     write an `async fn`, or end the body with `async move { .. }`, bare, in `Box::pin(..)` or with `.boxed()`",
                ))
            }
            _ => match function.track_caller {
                Some(span) => Err(Error::new(
                    span,
                    "`#[track_caller]` cannot reach the body, which runs in a closure; put it on a wrapper that passes `Location::caller()` to this function",
                )),
                None => Ok(Self::Sync),
            },
        }
    }

    /// The statements before the `async` block that ends a body, and that block.
    pub fn split_at_future(statements: &mut [Stmt]) -> Option<(&mut [Stmt], &mut ExprAsync)> {
        match statements.split_last_mut()? {
            (Stmt::Expr(last, None), before) => Some((before, async_block(last)?)),
            _ => None,
        }
    }

    /// Rewrites the block in which `#[async_trait]` has rebound the arguments. `rewrite` is given
    /// those statements and the user's body, and returns the new body.
    pub fn inside_async_trait(
        body: &Group,
        rewrite: impl FnOnce(&mut [Stmt], &Group) -> Result<Group>,
    ) -> Result<TokenStream> {
        let is_declaration =
            |pair: &[TokenTree]| is_word(pair.first(), "let") && is_word(pair.get(1), "__ret");
        let mut rewrite = Some(rewrite);
        let found = edit_first(body, &mut |tokens| {
            let declaration = tokens.windows(2).position(is_declaration)?;
            let end = declaration
                + tokens[declaration..].iter().position(|token| is_punct(Some(token), ';'))?;
            let (user_body, rewrite) = (as_braces(tokens.get(end - 1))?, rewrite.take()?);
            Some(
                Block::parse_within
                    .parse2(tokens[..declaration].iter().cloned().collect())
                    .and_then(|mut rebindings| {
                        let new_body = rewrite(&mut rebindings, user_body)?;
                        let (before, after) = (&tokens[declaration..end - 1], &tokens[end..]);
                        Ok(code!(#(#rebindings)* #(#before)* #new_body #(#after)*))
                    }),
            )
        });
        let unknown = || {
            Error::new(
                body.span(),
                "`#[retry]` does not recognise what this version of `#[async_trait]` generates",
            )
        };
        Ok(found.ok_or_else(unknown)??.stream())
    }
}

fn async_block(expression: &mut Expr) -> Option<&mut ExprAsync> {
    match expression {
        Expr::Async(block) => Some(block),
        Expr::Group(group) => async_block(&mut group.expr),
        Expr::Paren(paren) => async_block(&mut paren.expr),
        Expr::Call(call)
            if call.args.len() == 1
                && has_word(&call.func, "Box")
                && has_word(&call.func, "pin") =>
        {
            async_block(call.args.first_mut()?)
        }
        Expr::MethodCall(call)
            if ["boxed", "boxed_local", "instrument", "in_current_span"]
                .iter()
                .any(|name| call.method == name) =>
        {
            async_block(&mut call.receiver)
        }
        _ => None,
    }
}

/// Applies `rewrite` to the user's block in `block`, which `#[tracing::instrument]` may have
/// wrapped. Retrying its output whole would open a span for each attempt, and would consume every
/// argument, since it moves them into a block of its own.
pub fn inside_instrument(
    block: &Group,
    rewrite: &mut dyn FnMut(&Group) -> Result<Group>,
) -> Result<Group> {
    if !has_word(block, "__tracing_attr_span") {
        return rewrite(block);
    }
    let has_typed_prologue = has_word(block, "__tracing_attr_fake_return");
    let found = edit_first(block, &mut |tokens| {
        let position = if has_typed_prologue {
            after_typed_prologue(tokens)
        } else {
            instrumented_future(tokens)
        }?;
        let inner = innermost(as_braces(tokens.get(position))?, has_typed_prologue, rewrite);
        let (before, after) = (&tokens[..position], &tokens[position + 1..]);
        Some(inner.map(|inner| code!(#(#before)* #inner #(#after)*)))
    });
    found.unwrap_or_else(|| rewrite(block))
}

/// In `if false { let __tracing_attr_fake_return .. } { body }`.
fn after_typed_prologue(tokens: &[TokenTree]) -> Option<usize> {
    let is_prologue = |token: &TokenTree| {
        as_braces(Some(token)).is_some_and(|group| {
            is_word(group.stream().into_iter().nth(1).as_ref(), "__tracing_attr_fake_return")
        })
    };
    Some(tokens.iter().position(is_prologue)? + 1)
}

/// In `let __tracing_instrument_future = async move { body }`.
fn instrumented_future(tokens: &[TokenTree]) -> Option<usize> {
    let name =
        tokens.iter().position(|token| is_word(Some(token), "__tracing_instrument_future"))?;
    Some(name + ["name", "=", "async", "move"].len())
}

/// Peels the extra braces around the body, or the `async move { body }.await` of `err` and `ret`.
fn innermost(
    block: &Group,
    is_braced: bool,
    rewrite: &mut dyn FnMut(&Group) -> Result<Group>,
) -> Result<Group> {
    let mut tokens: Vec<_> = block.stream().into_iter().collect();
    let position = if is_braced {
        (tokens.len() == 1).then_some(0)
    } else {
        let begins_with = |words: &[&str]| {
            words.iter().zip(&tokens).all(|(word, token)| token.to_string() == *word)
        };
        let prologues: [&[&str]; 2] =
            [&["match", "async", "move"], &["let", "x", "=", "async", "move"]];
        prologues
            .into_iter()
            .find(|prologue| begins_with(prologue) && has_word(block, "event"))
            .map(<[_]>::len)
    };
    match position.and_then(|at| Some((at, as_braces(tokens.get(at))?))) {
        Some((at, inner)) => {
            tokens[at] = inside_instrument(inner, rewrite)?.into();
            Ok(refill(block, tokens.into_iter().collect()))
        }
        None => inside_instrument(block, rewrite),
    }
}

type Edit<'a> = dyn FnMut(&[TokenTree]) -> Option<Result<TokenStream>> + 'a;

/// Replaces the contents of the first group, `group` included, for which `edit` gives something.
fn edit_first(group: &Group, edit: &mut Edit<'_>) -> Option<Result<Group>> {
    let mut tokens: Vec<_> = group.stream().into_iter().collect();
    let contents = edit(&tokens).or_else(|| {
        let (at, edited) = tokens.iter().enumerate().find_map(|(at, token)| match token {
            TokenTree::Group(inner) => Some((at, edit_first(inner, edit)?)),
            _ => None,
        })?;
        Some(edited.map(|edited| {
            tokens[at] = edited.into();
            code!(#(#tokens)*).into_token_stream()
        }))
    })?;
    Some(contents.map(|contents| refill(group, contents)))
}
