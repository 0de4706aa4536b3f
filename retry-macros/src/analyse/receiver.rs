//! Giving `self` another name, since `let self = ..` is not allowed.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};

use crate::tokens::{as_braces, is_punct, is_word, refill};

/// The name that `#[async_trait]` uses too.
pub const SELF_ALIAS: &str = "__self";

/// Replaces the value `self` with [`SELF_ALIAS`], in the strings of macro calls as well.
pub fn alias_self(tokens: TokenStream) -> TokenStream {
    alias(tokens, false)
}

fn alias(tokens: TokenStream, in_macro: bool) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    // A nested function has a `self` of its own, and the one in a `use` is a module.
    let (mut in_function, mut in_use) = (false, false);
    let aliased = tokens.iter().enumerate().map(|(at, token)| {
        let next = tokens.get(at + 1);
        in_function |= is_word(Some(token), "fn") && matches!(next, Some(TokenTree::Ident(_)));
        in_use |= is_word(Some(token), "use") && !is_punct(next, '<');
        if in_function || in_use {
            in_use &= !is_punct(Some(token), ';');
            in_function &= !is_punct(Some(token), ';') && as_braces(Some(token)).is_none();
            return token.clone();
        }
        match token {
            TokenTree::Ident(word)
                if word == "self"
                    && !(is_punct(next, ':') && is_punct(tokens.get(at + 2), ':')) =>
            {
                Ident::new(SELF_ALIAS, word.span()).into()
            }
            TokenTree::Group(group) => {
                let is_macro_call = at > 1
                    && is_punct(tokens.get(at - 1), '!')
                    && matches!(tokens[at - 2], TokenTree::Ident(_));
                refill(
                    group,
                    alias(
                        group.stream(),
                        is_macro_call
                            || (in_macro && group.delimiter() == proc_macro2::Delimiter::None),
                    ),
                )
                .into()
            }
            TokenTree::Literal(text) if in_macro => alias_in_format(text).into(),
            _ => token.clone(),
        }
    });
    aliased.collect()
}

fn alias_in_format(text: &Literal) -> Literal {
    let source = text.to_string();
    let between_escapes = source.split("{{").map(|part| {
        part.replace("{self}", &format!("{{{SELF_ALIAS}}}"))
            .replace("{self:", &format!("{{{SELF_ALIAS}:"))
    });
    let aliased = between_escapes.collect::<Vec<_>>().join("{{");
    match aliased.parse::<Literal>() {
        Ok(mut changed) if aliased != source => {
            changed.set_span(text.span());
            changed
        }
        _ => text.clone(),
    }
}
