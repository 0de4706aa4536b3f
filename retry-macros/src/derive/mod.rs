//! `#[derive(Classify)]`.

mod cases;
mod contents;
mod expand;
mod marks;

use proc_macro2::TokenStream;
use syn::{Error, Item};

use cases::Cases;

pub fn classify(item: TokenStream) -> TokenStream {
    let item = match syn::parse2::<Item>(item) {
        Ok(item) => item,
        Err(error) => return error.to_compile_error(),
    };
    let (name, generics) = match &item {
        Item::Enum(item) => (&item.ident, &item.generics),
        Item::Struct(item) => (&item.ident, &item.generics),
        _ => {
            return Error::new(
                proc_macro2::Span::call_site(),
                "`Classify` is derived for enums and structs",
            )
            .to_compile_error();
        }
    };
    match Cases::parse(&item) {
        Ok(cases) => expand::impls(name, generics, &cases),
        // An impl is still emitted, or every use of the type would be a further error.
        Err(error) => {
            let (error, impls) =
                (error.to_compile_error(), expand::impls(name, generics, &Cases::default()));
            code!(#error #impls)
        }
    }
}
