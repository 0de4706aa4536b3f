//! The annotated function.

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Result, Signature, Token, Visibility};

use crate::tokens::{as_braces, is_punct, refill, visible};

/// The body stays as tokens, so that one that is half typed still passes through.
pub struct Function {
    /// Attributes and visibility.
    prefix: TokenStream,
    pub track_caller: Option<proc_macro2::Span>,
    pub signature: Signature,
    inner_attributes: TokenStream,
    pub body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        let visibility: Visibility = input.parse()?;
        let not_a_function = |_| {
            Error::new(
                proc_macro2::Span::call_site(),
                "`#[retry]` goes on a function; put it on each function or method that should retry",
            )
        };
        let signature: Signature = input.parse().map_err(not_a_function)?;
        if let Some(constness) = &signature.constness {
            return Err(Error::new_spanned(
                constness,
                "a `const fn` cannot wait between attempts; remove `const`",
            ));
        }
        if input.peek(Token![;]) {
            let problem =
                "this function has no body to retry; put `#[retry]` on each implementation";
            return Err(Error::new_spanned(&signature.ident, problem));
        }
        let rest = visible(input.parse()?);
        let body =
            as_braces(rest.first()).ok_or_else(|| input.error("expected the function's body"))?;
        let (inner_attributes, body) = split_inner_attributes(body);
        let mut names = attributes.iter().filter_map(|attribute| attribute.path().get_ident());
        let track_caller = names.find(|name| *name == "track_caller").map(syn::Ident::span);
        Ok(Self {
            prefix: code!(#(#attributes)* #visibility),
            track_caller,
            signature,
            inner_attributes,
            body,
        })
    }
}

/// `#![..]` belongs to the function, and is not allowed where the body is going.
fn split_inner_attributes(body: &Group) -> (TokenStream, Group) {
    let mut tokens: Vec<_> = body.stream().into_iter().collect();
    let attributes = tokens
        .chunks_exact(3)
        .take_while(|next| is_punct(next.first(), '#') && is_punct(next.get(1), '!'));
    match attributes.count() {
        0 => (TokenStream::new(), body.clone()),
        count => (tokens.drain(..count * 3).collect(), refill(body, tokens.into_iter().collect())),
    }
}

impl Function {
    pub fn with_body(&self, statements: &TokenStream) -> TokenStream {
        let Self { prefix, signature, inner_attributes, body, .. } = self;
        let mut tokens = code!(#prefix #signature);
        refill(body, code!(#inner_attributes #statements)).to_tokens(&mut tokens);
        tokens
    }
}
