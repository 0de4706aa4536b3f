//! The input of `retrying!`: the attribute's options, and then the code to repeat.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token};

use super::{Options, values};

const EXAMPLE: &str = "`retrying!(on = TransientError, fetch(url).await)`";

pub struct Invocation {
    pub options: Options,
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
        let code = values::expression(input)?;
        let has_comma = input.parse::<Option<Token![,]>>()?.is_some();
        if input.is_empty() {
            return Ok(Self { options, code });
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
