//! Putting a clone where the user's code moves a field out of a variable.

use proc_macro2::{Ident, TokenStream, TokenTree};

use crate::analyse::{Capture, FieldMove, MoveKind, Prologue};
use crate::tokens::refill;

pub fn imports(prologue: &Prologue) -> TokenStream {
    if prologue.captures.iter().all(|variable| variable.field_moves.is_empty()) {
        return TokenStream::new();
    }
    code!(
        use __retry::fields::Reference as _;
    )
}

pub fn with_clones(tokens: TokenStream, variable: &Capture) -> TokenStream {
    if variable.field_moves.is_empty() {
        return tokens;
    }
    let mut rewritten = TokenStream::new();
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = tokens.as_slice();
    while let [token, after @ ..] = rest {
        rest = after;
        match token {
            TokenTree::Group(group) => {
                let contents = with_clones(group.stream(), variable);
                rewritten.extend([TokenTree::from(refill(group, contents))]);
            }
            TokenTree::Ident(owner) if *owner == variable.name => {
                match variable.field_moves.iter().find_map(|it| Some((it, length_at(it, after)?))) {
                    Some((found, length)) => {
                        rewritten.extend(cloned(owner, &after[..length], found.move_kind));
                        rest = &after[length..];
                    }
                    None => rewritten.extend([token.clone()]),
                }
            }
            _ => rewritten.extend([token.clone()]),
        }
    }
    rewritten
}

/// How many of `tokens` spell the move's `.a.b`, if they begin with that very move.
fn length_at(FieldMove { path, dot, .. }: &FieldMove, tokens: &[TokenTree]) -> Option<usize> {
    // Only the span tells this `owner.a` from an earlier one that reads or assigns the field, and
    // stable Rust compares spans in no other way.
    if format!("{:?}", tokens.first()?.span()) != format!("{dot:?}") {
        return None;
    }
    // By text, since the `0.1` of `.0.1` is one token.
    let wanted = code!(#(.#path)*).into_iter().map(|token| token.to_string()).collect::<String>();
    let mut text = String::new();
    let last = tokens.iter().position(|token| {
        text += &token.to_string();
        text.len() >= wanted.len()
    })?;
    (text == wanted).then_some(last + 1)
}

fn cloned(owner: &Ident, path: &[TokenTree], move_kind: MoveKind) -> TokenStream {
    let (span, place) = (owner.span(), code!(#owner #(#path)*));
    let method = match move_kind {
        MoveKind::Moved => code_at!(span=> moved),
        MoveKind::Receiver => code_at!(span=> receiver),
        MoveKind::Matched => {
            return code_at!(span=> __retry::fields::owner(&#owner, &#place).matched(&#owner) #(#path)*);
        }
    };
    code_at!(span=> __retry::fields::field(&#place).#method(#place.__retry_reference()))
}
