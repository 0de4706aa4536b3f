//! The value of `on` and `except`: types and patterns, joined by `|`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, Pat, Path, Result, Token, Type};

use super::Given;
use super::condition::Condition;
use crate::tokens::{is_capitalised, is_punct, is_screaming, is_word, visible};

pub enum Filter {
    /// `_`
    Everything,
    AnyOf(Vec<Part>),
}

pub struct Part {
    /// As written, for errors to point at.
    pub written: TokenStream,
    /// The pattern to match, or `None` if `written` is a type.
    pub pattern: Option<TokenStream>,
    /// `if ..`, after a pattern.
    pub condition: Option<TokenStream>,
    /// The reason shown in events.
    pub label: String,
}

impl Filter {
    pub fn parts(filter: Option<&Given<Self>>) -> &[Part] {
        match filter {
            Some(Given { value: Self::AnyOf(parts), .. }) => parts,
            _ => &[],
        }
    }
}

impl Parse for Filter {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek(Token![|]) || input.peek(Token![move]) {
            let closure: Expr = input.parse()?;
            return Err(Error::new_spanned(
                closure,
                "this option takes types and patterns; a closure goes in `when = ..`",
            ));
        }
        let mut parts = Vec::new();
        let mut has_wildcard = false;
        let tokens = take_alternatives(input)?;
        // Split first: a pattern parser would stop at the `<` of `SdkError<A, B>`.
        for part in tokens.split(|token| is_punct(Some(token), '|')) {
            match part {
                [] => {
                    return Err(Error::new_spanned(
                        stream(&tokens),
                        "join filters with a single `|`, as in `A | B`",
                    ));
                }
                [only] if is_word(Some(only), "_") => has_wildcard = true,
                _ => parts.push(Part::parse(part)?),
            }
        }
        if input.peek(Token![if]) {
            input.parse::<Condition>()?.attach(&mut parts, has_wildcard)?;
        }
        Ok(if has_wildcard { Self::Everything } else { Self::AnyOf(parts) })
    }
}

/// The tokens up to `if`, or to the next comma outside angle brackets.
fn take_alternatives(input: ParseStream<'_>) -> Result<Vec<TokenTree>> {
    let mut tokens = Vec::new();
    let mut depth = 0_usize;
    while !input.is_empty() && !input.peek(Token![if]) && (depth > 0 || !input.peek(Token![,])) {
        let token: TokenTree = input.parse()?;
        if is_punct(Some(&token), '<') {
            depth += 1;
        } else if is_punct(Some(&token), '>') && !is_punct(tokens.last(), '-') {
            depth = depth.saturating_sub(1);
        }
        tokens.push(token);
    }
    Ok(visible(stream(&tokens)))
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

impl Part {
    fn parse(tokens: &[TokenTree]) -> Result<Self> {
        let written = stream(tokens);
        let refuse = |problem: &str| Err(Error::new_spanned(&written, problem));
        let (path, pattern) = match tokens {
            [TokenTree::Literal(_), ..] => {
                return refuse(
                    "expected a type or a variant, without quotes, such as `TransientError` or `MyError::Timeout`",
                );
            }
            [first, constant @ ..] if is_punct(Some(first), '&') => {
                (syn::parse2::<Path>(stream(constant))?, Some(written.clone()))
            }
            [TokenTree::Group(_)] => {
                return refuse("join filters with `|` and no brackets, as in `A | B`");
            }
            [path @ .., TokenTree::Group(fields)] if fields.delimiter() != Delimiter::Bracket => {
                Pat::parse_single.parse2(written.clone())?;
                (syn::parse2::<Path>(stream(path))?, Some(written.clone()))
            }
            _ => match syn::parse2::<Type>(written.clone()) {
                Ok(Type::Path(named)) if is_function_name(&named.path) => {
                    return refuse(
                        "this option takes types and patterns; a function goes in `when = ..`",
                    );
                }
                Ok(Type::Path(named)) => {
                    let pattern = bare_variant(&named.path);
                    (named.path, pattern)
                }
                _ => {
                    return refuse(
                        "expected a type or a variant, such as `TransientError` or `MyError::Timeout`; a comma separates options, and `|` joins filters",
                    );
                }
            },
        };
        let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let label = names[names.len().saturating_sub(2)..].join("::");
        Ok(Self { written, pattern, condition: None, label })
    }
}

fn is_function_name(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| !is_capitalised(&last.ident))
}

/// The pattern for a path whose last two segments are capitalised.
fn bare_variant(path: &Path) -> Option<TokenStream> {
    const LONGEST_ACRONYM: usize = "HTTP".len();

    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let (variant, _) = (names.next()?, names.next().filter(|parent| is_capitalised(parent))?);
    // `{ .. }` fits every kind of variant, but no pattern fits both that and a constant, so the
    // spelling decides. `BAD_GATEWAY` is a constant, and `IO` and `E1001` are variants.
    let name = variant.to_string();
    let is_constant = is_screaming(variant)
        && (name.contains('_') || name.matches(char::is_alphabetic).count() > LONGEST_ACRONYM);
    Some(if is_constant { code!(&#path) } else { code_at!(variant.span()=> #path { .. }) })
}
