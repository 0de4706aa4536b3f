//! What is emitted when the attribute is wrong: the error, and the item, so that its callers and
//! the editor keep working.

use proc_macro2::{Ident, TokenStream, TokenTree};

use crate::parse::Function;
use crate::tokens::{any_word, is_punct, is_word, visible};

pub fn item_with_error(
    options: &TokenStream,
    item: &TokenStream,
    error: &syn::Error,
) -> TokenStream {
    let error = error.to_compile_error();
    let options = visible(options.clone());
    let (Some(attempt), Ok(function)) =
        (attempt_name(&options), syn::parse2::<Function>(item.clone()))
    else {
        return code!(#error #item);
    };
    if any_word(&function.signature.inputs, &|word| word == attempt) {
        return code!(#error #item);
    }
    // The body uses this name, and its absence would be a second error.
    let runtime = value_of(&options, "crate")
        .map_or_else(|| code!(::retry_runtime), |path| path.iter().cloned().collect());
    let statements = function.body.stream();
    let function = function.with_body(&code! {
        let #attempt: &#runtime::Attempt = #runtime::__private::never();
        #statements
    });
    code!(#error #function)
}

fn attempt_name(options: &[TokenTree]) -> Option<&Ident> {
    match value_of(options, "attempt")? {
        [TokenTree::Ident(name)] => Some(name),
        _ => None,
    }
}

/// Finds `name = value` among options that may not parse.
fn value_of<'a>(options: &'a [TokenTree], name: &str) -> Option<&'a [TokenTree]> {
    options
        .split(|token| is_punct(Some(token), ','))
        .find(|option| is_word(option.first(), name) && is_punct(option.get(1), '='))
        .map(|option| &option[2..])
}
