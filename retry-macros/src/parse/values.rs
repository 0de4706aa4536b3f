//! Numbers, durations, schedules and names. A literal is checked here, at compile time.

use std::time::Duration;

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Lit, LitStr, Path, Result, Token, UnOp, token};

use super::duration::{duration, unquoted};
use crate::suggest::nearest;
use crate::tokens::names_a_constant;

/// Each schedule's name, and its variant of `Backoff`.
const SCHEDULES: &[(&str, &str)] = &[
    ("none", "None"),
    ("fixed", "Fixed"),
    ("linear", "Linear"),
    ("fibonacci", "Fibonacci"),
    ("exponential", "Exponential"),
    ("exponential_jitter", "ExponentialJitter"),
    ("full_jitter", "FullJitter"),
    ("equal_jitter", "EqualJitter"),
    ("decorrelated_jitter", "DecorrelatedJitter"),
];

pub enum Attempts {
    Count(u32),
    Unlimited,
    Computed(Expr),
}

pub enum Schedule {
    Named(Ident),
    Computed(Expr),
}

pub enum Factor {
    Literal(f64),
    Computed(Expr),
}

pub enum Time {
    Literal(Duration, LitStr),
    Computed(Expr),
}

impl Parse for Attempts {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let value = expression(input)?;
        let problem = match literal(&value) {
            None if is_bare_word(&value, |word| word == "unlimited") => {
                "write it in quotes: `\"unlimited\"`"
            }
            None => return Ok(Self::Computed(value)),
            Some((Lit::Str(text), _)) if text.value() == "unlimited" => return Ok(Self::Unlimited),
            Some((Lit::Int(count), is_negative)) => match count.base10_parse() {
                Ok(count @ 1..) if !is_negative => return Ok(Self::Count(count)),
                Err(_) if !is_negative => "this is too many to count; write `\"unlimited\"`",
                _ => {
                    "`max_attempts` counts the first call too, so it is at least 1; for no limit, write `\"unlimited\"`"
                }
            },
            Some(_) => "`max_attempts` is a whole number without quotes, or `\"unlimited\"`",
        };
        Err(Error::new_spanned(value, problem))
    }
}

impl Parse for Schedule {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let value = expression(input)?;
        let names = || SCHEDULES.iter().map(|(name, _)| *name);
        let word = match literal(&value) {
            None if is_bare_word(&value, |word| {
                word.to_string().ends_with("_jitter") && names().any(|name| word == name)
            }) =>
            {
                return Err(Error::new_spanned(value, "write the schedule's name in quotes"));
            }
            None => return Ok(Self::Computed(value)),
            Some((Lit::Str(text), _)) => text.value(),
            Some(_) => {
                return Err(Error::new_spanned(
                    value,
                    "`backoff` names a schedule, such as `\"fixed\"`; its first wait is `base_delay`",
                ));
            }
        };
        if let Some((_, variant)) = SCHEDULES.iter().find(|(name, _)| *name == word) {
            return Ok(Self::Named(crate::tokens::local(variant)));
        }
        let meant = match word.as_str() {
            "constant" => Some("fixed"),
            "jitter" | "random" => Some("full_jitter"),
            _ => nearest(&word, names())
                .or_else(|| names().find(|name| word.len() > 2 && name.starts_with(&word))),
        };
        let help = match meant {
            Some(name) => format!("did you mean \"{name}\"?"),
            None => format!("the schedules are {}", names().collect::<Vec<_>>().join(", ")),
        };
        Err(Error::new_spanned(value, format!("unknown schedule \"{word}\"; {help}")))
    }
}

impl Parse for Factor {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let value = expression(input)?;
        let number = match literal(&value) {
            None => return Ok(Self::Computed(value)),
            Some((Lit::Int(number), false)) => number.base10_parse::<f64>().ok(),
            Some((Lit::Float(number), false)) => number.base10_parse::<f64>().ok(),
            Some(_) => None,
        };
        number.filter(|factor| (1.0..=f64::MAX).contains(factor)).map(Self::Literal).ok_or_else(|| {
            Error::new_spanned(value, "`factor` multiplies each wait to give the next, so it is a number of at least 1")
        })
    }
}

impl Parse for Time {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let value = expression(input)?;
        let parsed = match literal(&value) {
            None => return Ok(Self::Computed(value)),
            Some((_, true)) => Err("a duration cannot be negative".to_owned()),
            Some((Lit::Str(text), _)) => duration(&text.value())
                .map(|duration| Self::Literal(duration, LitStr::new(&text.value(), text.span()))),
            Some((Lit::Int(number), _)) => Err(unquoted(number.base10_digits(), number.suffix())),
            Some((Lit::Float(number), _)) => Err(unquoted(number.base10_digits(), number.suffix())),
            Some(_) => Err("expected a duration, such as \"250ms\"".to_owned()),
        };
        parsed.map_err(|problem| Error::new_spanned(value, problem))
    }
}

/// Parses an expression, without the invisible group that `macro_rules!` puts around a fragment.
pub fn expression(input: ParseStream<'_>) -> Result<Expr> {
    let mut value: Expr = input.parse()?;
    while let Expr::Group(group) = value {
        value = *group.expr;
    }
    Ok(value)
}

/// The literal that `value` is, and whether it has a minus sign.
fn literal(value: &Expr) -> Option<(&Lit, bool)> {
    match value {
        Expr::Lit(value) => Some((&value.lit, false)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            Some((literal(&unary.expr)?.0, true))
        }
        _ => None,
    }
}

fn is_bare_word(value: &Expr, test: impl Fn(&Ident) -> bool) -> bool {
    matches!(value, Expr::Path(path) if path.path.get_ident().is_some_and(test))
}

/// Whether evaluating `value` late, twice or never makes no difference.
pub fn is_constant(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) => true,
        Expr::Path(path) => names_a_constant(&path.path),
        _ => false,
    }
}

/// The path at the root of a place such as `self.guards.search`. `None` if `value` computes anything.
pub fn place_root(value: &Expr) -> Option<&syn::ExprPath> {
    match value {
        Expr::Path(path) => Some(path),
        Expr::Field(field) => place_root(&field.base),
        Expr::Group(group) => place_root(&group.expr),
        Expr::Paren(paren) => place_root(&paren.expr),
        Expr::Reference(reference) => place_root(&reference.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => place_root(&unary.expr),
        _ => None,
    }
}

pub fn attempt_name(input: ParseStream<'_>) -> Result<Ident> {
    input.parse().map_err(|_| {
        input.error("`attempt` gives the body's `Attempt` a name, as in `attempt = attempt`; the limit is `max_attempts`")
    })
}

/// `name`, or `(name, name)`.
pub fn argument_names(input: ParseStream<'_>) -> Result<Vec<Ident>> {
    let name = |input: ParseStream<'_>| {
        Ident::parse_any(input)
            .map_err(|_| input.error("`keep` names arguments: `keep = offset`, or `keep = (a, b)`"))
    };
    if !input.peek(token::Paren) {
        return Ok(vec![name(input)?]);
    }
    let names;
    syn::parenthesized!(names in input);
    Ok(Punctuated::<Ident, Token![,]>::parse_terminated_with(&names, name)?.into_iter().collect())
}

pub fn crate_path(input: ParseStream<'_>) -> Result<Path> {
    if input.peek(LitStr) {
        return input.parse::<LitStr>()?.parse_with(Path::parse_mod_style);
    }
    Path::parse_mod_style(input)
}
