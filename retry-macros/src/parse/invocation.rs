//! The input of `retrying!`: the attribute's options, and then the code to repeat.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Block, Error, Expr, ExprClosure, Result, Stmt, Token};

use super::{Options, values};
use crate::tokens::{as_braces, is_punct, refill};

const EXAMPLE: &str = "`retrying!(on = TransientError, fetch(url).await)`";

pub struct Invocation {
    pub options: Options,
    /// The names in `keep`, which here are not arguments.
    pub kept: Vec<Ident>,
    pub code: Expr,
}

impl Parse for Invocation {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Options::default();
        while begins_with_option(input) {
            options.parse_one(input)?;
        }
        if input.is_empty() {
            return Err(input.error(format!("expected the code to repeat, as in {EXAMPLE}")));
        }
        let kept = options.keep.take().map(|keep| keep.value).unwrap_or_default();
        let ahead = input.fork();
        let Ok(code) = values::expression(&ahead) else {
            return Ok(Self { options, kept, code: half_typed(input.parse()?) });
        };
        input.advance_to(&ahead);
        let has_comma = input.parse::<Option<Token![,]>>()?.is_some();
        if input.is_empty() {
            return Ok(Self { options, kept, code });
        }
        let (is_option, rest) = (begins_with_option(input), input.parse::<TokenStream>()?);
        Err(if !has_comma {
            let problem =
                "put several statements in braces: `retrying!(.., { first()?; second() })`";
            Error::new_spanned(rest, problem)
        } else if is_option {
            Error::new_spanned(rest, format!("options come before the code, as in {EXAMPLE}"))
        } else {
            let problem =
                format!("expected an option with its name, and the code last, as in {EXAMPLE}");
            Error::new_spanned(code, problem)
        })
    }
}

/// Code that does not parse is passed on as tokens, for rustc to report. An editor completes a line
/// by comparing this expansion with that of the finished line, so a block or a closure keeps its form.
fn half_typed(code: TokenStream) -> Expr {
    let mut tokens: Vec<_> = code.into_iter().collect();
    if is_punct(tokens.last(), ',') {
        tokens.pop();
    }
    let with_unparsed_block = || {
        let (braces, head) = (as_braces(tokens.last())?, &tokens[..tokens.len() - 1]);
        let empty = refill(braces, TokenStream::new());
        let mut code = syn::parse2(code!(#(#head)* #empty)).ok()?;
        let statements = Stmt::Expr(Expr::Verbatim(braces.stream()), None);
        last_block(&mut code)?.stmts.push(statements);
        Some(code)
    };
    let with_unparsed_closure_body = || {
        let bar = tokens.iter().take(4).rposition(|token| is_punct(Some(token), '|'))?;
        let (head, body) = tokens.split_at(bar + 1);
        let mut closure: ExprClosure = syn::parse2(code!(#(#head)* ())).ok()?;
        *closure.body = Expr::Verbatim(code!(#(#body)*));
        Some(Expr::Closure(closure))
    };
    with_unparsed_block()
        .or_else(with_unparsed_closure_body)
        .unwrap_or_else(|| Expr::Verbatim(code!(#(#tokens)*)))
}

fn last_block(code: &mut Expr) -> Option<&mut Block> {
    match code {
        Expr::Async(future) => Some(&mut future.block),
        Expr::Block(block) => Some(&mut block.block),
        Expr::Closure(closure) => last_block(&mut closure.body),
        _ => None,
    }
}

/// `name = ..`, the mistaken `name: ..`, or a bare name with something after it.
fn begins_with_option(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    if Ident::parse_any(&ahead).is_err() {
        return false;
    }
    (ahead.peek(Token![=]) && !ahead.peek(Token![==]))
        || (ahead.peek(Token![:]) && !ahead.peek(Token![::]))
        || (ahead.parse::<Token![,]>().is_ok() && !ahead.is_empty())
}
