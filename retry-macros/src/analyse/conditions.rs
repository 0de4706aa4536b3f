//! The `#[cfg(..)]`s over a piece of code, for a check that is written elsewhere to repeat.

use proc_macro2::{Group, TokenStream, TokenTree};

use crate::tokens::{as_braces, is_punct, is_word};

/// What a token is inside.
#[derive(Clone, Default)]
pub struct Around {
    pub conditions: TokenStream,
    pub is_unsafe: bool,
}

impl Around {
    /// Takes the brackets of an attribute. `before` ends in its `#`.
    pub fn add(&mut self, attribute: &Group, before: &[TokenTree]) {
        if is_word(before.iter().nth_back(1), "if") {
            // That is `cfg_if!`, whose branches are too many to follow.
            self.conditions.extend(never());
        } else if is_word(attribute.stream().into_iter().next().as_ref(), "cfg") {
            self.conditions.extend(code!(# #attribute));
        }
    }

    /// A field in an `unsafe` block may be a union's, which cannot be named outside one.
    pub fn conditions_for(&self, fields: &[TokenTree]) -> TokenStream {
        if self.is_unsafe && !fields.is_empty() { never() } else { self.conditions.clone() }
    }
}

fn never() -> TokenStream {
    code!(#[cfg(any())])
}

/// Whether `token` is the last of a statement, an arm or a field, and so of its attributes' reach.
pub fn ends_statement(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let begins_another = match next {
        Some(TokenTree::Ident(word)) => word != "else" && word != "as" && word != "in",
        _ => is_punct(next, '#') || is_punct(next, '*'),
    };
    is_punct(Some(token), ';')
        || is_punct(Some(token), ',')
        || (as_braces(Some(token)).is_some() && begins_another)
}
