//! A shortcut that saves build time: most methods on `&mut self` need no parse of their body.

use proc_macro2::{TokenStream, TokenTree};

use super::methods::STREAM_METHODS;
use super::{Need, Usage};
use crate::tokens::is_punct;

impl Usage {
    /// Notes each mention, given that the variables are all `&mut` references. Gives `None`, for
    /// a full parse, at the first sign that one of them may be moved or be a stream.
    pub(super) fn quick_scan(&mut self, tokens: TokenStream) -> Option<()> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(word) => {
                    let word = word.to_string();
                    if word == "move" {
                        return None;
                    }
                    if self.variables.iter().any(|variable| variable.name == word) {
                        is_only_borrowed(&tokens[..at], &tokens[at + 1..]).then_some(())?;
                        self.note(&word, Need::Place);
                    }
                }
                TokenTree::Group(group) => self.quick_scan(group.stream())?,
                TokenTree::Literal(text) => self.format_string(&text.to_string()),
                TokenTree::Punct(_) => {}
            }
        }
        Some(())
    }
}

/// Whether a variable between these tokens is followed by a field or a method, or is the target of
/// a statement such as `*count += 1`.
fn is_only_borrowed(before: &[TokenTree], after: &[TokenTree]) -> bool {
    match (before, after) {
        (_, [dot, TokenTree::Ident(member), ..]) if is_punct(Some(dot), '.') => {
            let member = member.to_string();
            member != "await" && !STREAM_METHODS.contains(&member.as_str())
        }
        (_, [dot, TokenTree::Literal(_), ..]) => is_punct(Some(dot), '.'),
        ([star], _) => is_punct(Some(star), '*'),
        ([.., end, star], _) => is_punct(Some(end), ';') && is_punct(Some(star), '*'),
        _ => false,
    }
}
