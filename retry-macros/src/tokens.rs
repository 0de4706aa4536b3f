//! Small operations on tokens and spans.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// Generated code. Its locals and labels cannot meet the user's, and lints see it as a macro's.
macro_rules! code {
    ($($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*)
    };
}

/// Like `code!`, with errors in it reported at `$span`.
macro_rules! code_at {
    ($span:expr=> $($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site().located_at($span)=> $($tokens)*)
    };
}

pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The spans of the first and last token. Stable Rust cannot join them.
pub fn ends(tokens: &dyn ToTokens) -> (Span, Span) {
    let mut spans = tokens.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// A group like `group`, in the same place, with other contents.
pub fn refill(group: &Group, contents: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), contents);
    refilled.set_span(group.span());
    refilled
}

/// The top-level tokens, without the invisible groups that `macro_rules!` puts around fragments.
pub fn visible(tokens: TokenStream) -> Vec<TokenTree> {
    let mut found = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                found.extend(visible(group.stream()));
            }
            token => found.push(token),
        }
    }
    found
}

pub fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

/// Whether the next token names a field or a method: `tokens` end in a `.`, and not in `..`.
pub fn ends_in_member_dot(tokens: &[TokenTree]) -> bool {
    let mut last = tokens.iter().rev();
    is_punct(last.next(), '.') && !is_punct(last.next(), '.')
}

pub fn is_word(token: Option<&TokenTree>, wanted: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == wanted)
}

pub fn as_braces(token: Option<&TokenTree>) -> Option<&Group> {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => Some(group),
        _ => None,
    }
}

/// Whether any identifier in `tokens`, at any depth, passes `test`.
pub fn any_word(tokens: &dyn ToTokens, test: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Ident(ident) => test(&ident),
        TokenTree::Group(group) => any_word(&group.stream(), test),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

pub fn has_word(tokens: &dyn ToTokens, wanted: &str) -> bool {
    any_word(tokens, &|word| word == wanted)
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// Whether `name` is written as a `const` or a `static` is.
pub fn is_screaming(name: &Ident) -> bool {
    is_capitalised(name) && !name.to_string().contains(char::is_lowercase)
}

pub fn names_a_constant(path: &syn::Path) -> bool {
    path.segments.last().is_some_and(|last| is_screaming(&last.ident))
}

/// `value`, coerced to `ty`, with a mismatch reported as plainly as in a `let`.
pub fn ascribed(value: &dyn ToTokens, ty: &TokenStream) -> TokenStream {
    let (span, _) = ends(value);
    let ty: TokenStream = ty.clone().into_iter().map(|token| relocated(token, span)).collect();
    code!(({ let __typed: #ty = #value; __typed }))
}

/// A generated token, with errors in it reported at `span`.
pub fn relocated(mut token: TokenTree, span: Span) -> TokenTree {
    token.set_span(token.span().located_at(span));
    token
}
