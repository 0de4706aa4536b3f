//! The macros of `retry-runtime`. Depend on that crate, which re-exports them and holds their
//! documentation.
#![forbid(unsafe_code)]

#[macro_use]
mod tokens;

mod analyse;
mod attribute;
mod derive;
mod emit;
#[cfg(test)]
mod expansions;
mod parse;
mod recover;
mod retrying;
mod suggest;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn retry(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(options.clone().into(), item.clone().into())
        .unwrap_or_else(|error| recover::item_with_error(&options.into(), &item.into(), &error))
        .into()
}

#[proc_macro]
pub fn retrying(input: TokenStream) -> TokenStream {
    retrying::expand(input.clone().into())
        .unwrap_or_else(|error| recover::expression_with_error(&input.into(), &error))
        .into()
}

#[proc_macro_derive(Classify, attributes(classify))]
pub fn classify(item: TokenStream) -> TokenStream {
    derive::classify(item.into()).into()
}
