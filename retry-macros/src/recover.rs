//! What is emitted when a macro is used wrongly: the error, and enough beside it that no second
//! error or warning follows, and the editor keeps working.

use proc_macro2::{Ident, TokenStream, TokenTree};

use crate::parse::Function;
use crate::tokens::{any_word, is_capitalised, is_punct, is_screaming, is_word, visible};

pub fn item_with_error(
    options: &TokenStream,
    item: &TokenStream,
    error: &syn::Error,
) -> TokenStream {
    let error = error.to_compile_error();
    let Ok(function) = syn::parse2::<Function>(item.clone()) else {
        return code!(#error #item);
    };
    let options = visible(options.clone());
    let is_free = |name: &&Ident| !any_word(&function.signature.inputs, &|word| word == *name);
    // The body uses this name, and its absence would be a second error.
    let attempt = attempt_name(&options).filter(is_free).map(|attempt| {
        let runtime = value_of(&options, "crate")
            .map_or_else(|| code!(::retry_runtime), |path| path.iter().cloned().collect());
        code!(let #attempt: &#runtime::Attempt = #runtime::__private::never();)
    });
    let (imports, statements) = (imports_in_use(&options), function.body.stream());
    let function = function.with_body(&code!(#imports #attempt #statements));
    code!(#error #function)
}

pub fn expression_with_error(input: &TokenStream, error: &syn::Error) -> TokenStream {
    let (imports, error) = (imports_in_use(&visible(input.clone())), error.to_compile_error());
    code!({ #imports #error })
}

/// A `use` of each type and constant that the options name, so that the user's imports of them are
/// not reported as unused. A single letter may be a generic parameter, which `use` cannot name.
fn imports_in_use(options: &[TokenTree]) -> TokenStream {
    let filters = ["on", "except"].into_iter().filter_map(|name| value_of(options, name));
    let alternatives = filters.flat_map(|filter| filter.split(|token| is_punct(Some(token), '|')));
    let types = alternatives.filter_map(|alternative| match alternative {
        [TokenTree::Ident(name), rest @ ..] => {
            (is_capitalised(name) || is_punct(rest.first(), ':')).then_some(name)
        }
        _ => None,
    });
    let constants = entries(options).filter_map(|entry| match entry {
        [_, _, TokenTree::Ident(name)] if is_screaming(name) => Some(name),
        _ => None,
    });
    let is_keyword = |name: &Ident| ["Self", "crate", "self", "super"].iter().any(|it| name == it);
    let names =
        types.chain(constants).filter(|name| name.to_string().len() > 1 && !is_keyword(name));
    code!(#(#[allow(unused_imports)] use #names as _;)*)
}

fn attempt_name(options: &[TokenTree]) -> Option<&Ident> {
    match value_of(options, "attempt")? {
        [TokenTree::Ident(name)] => Some(name),
        _ => None,
    }
}

/// Each `name = value`, among options that may not parse.
fn entries(options: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    options.split(|token| is_punct(Some(token), ',')).filter(|entry| is_punct(entry.get(1), '='))
}

fn value_of<'a>(options: &'a [TokenTree], name: &str) -> Option<&'a [TokenTree]> {
    entries(options).find(|entry| is_word(entry.first(), name)).map(|entry| &entry[2..])
}
