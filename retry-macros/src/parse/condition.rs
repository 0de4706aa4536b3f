//! The `if` after a filter's alternatives.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token};

use super::Part;
use crate::tokens::{is_capitalised, is_punct, visible};

pub struct Condition {
    keyword: Token![if],
    test: Expr,
}

impl Parse for Condition {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (keyword, test): (_, Expr) = (input.parse()?, input.parse()?);
        let tokens = visible(test.to_token_stream());
        let joins_variant = |window: &&[TokenTree]| {
            matches!(window, [before, TokenTree::Punct(bar), TokenTree::Ident(name)]
                if bar.as_char() == '|' && !is_punct(Some(before), '|') && is_capitalised(name))
        };
        match tokens.windows(3).find(joins_variant) {
            Some(window) => Err(Error::new(
                window[1].span(),
                "the `if` comes last, after every alternative, as in `TransientError | ApiError::Http(code) if *code >= 500`; \
                 for two conditions use `when = |error| ..`, and put a bitwise `|` in parentheses",
            )),
            None => Ok(Self { keyword, test }),
        }
    }
}

impl Condition {
    /// As in a `match`, it covers every alternative, except those that lack a variable it uses:
    /// `TransientError | Api::Http(code) if *code >= 500`.
    pub fn attach(&self, parts: &mut [Part], has_wildcard: bool) -> Result<()> {
        let Self { keyword, test } = self;
        let bound = |part: &Part| variables(part.pattern.clone().unwrap_or_default());
        let mut needed = variables(test.to_token_stream());
        needed.retain(|name| parts.iter().any(|part| bound(part).contains(name)));
        let covers = |part: &&mut Part| needed.iter().all(|name| bound(part).contains(name));
        let covered: Vec<_> = parts.iter_mut().filter(covers).collect();

        let problem = if has_wildcard || covered.iter().any(|part| part.pattern.is_none()) {
            "`if` goes with a variant, as in `ApiError::Http(code) if *code >= 500`; \
             put any other condition in `when = |error| ..`"
        } else if covered.is_empty() {
            "no one alternative has every variable that this `if` uses; put the conditions in `when = |error| ..`"
        } else {
            for part in covered {
                part.condition = Some(code!(#keyword #test));
            }
            return Ok(());
        };
        Err(Error::new(keyword.span, problem))
    }
}

/// The names in a pattern or an expression, other than those of types, modules, fields and methods.
fn variables(tokens: TokenStream) -> Vec<Ident> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => found.extend(variables(group.stream())),
            TokenTree::Ident(name) if is_capitalised(name) || name == "_" => {}
            _ if is_punct(tokens.get(at + 1), ':') || ends_in_one_dot(&tokens[..at]) => {}
            TokenTree::Ident(name) => found.push(name.clone()),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
    found
}

/// As before a field, and not as in the range `..limit`.
fn ends_in_one_dot(tokens: &[TokenTree]) -> bool {
    let is_range = matches!(tokens, [.., TokenTree::Punct(first), _]
        if first.as_char() == '.' && first.spacing() == Spacing::Joint);
    is_punct(tokens.last(), '.') && !is_range
}
