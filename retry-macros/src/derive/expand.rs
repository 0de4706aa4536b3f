//! The derived impls. They say what one error is and holds, and the runtime does the walking.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Generics, Member};

use super::cases::{Case, Cases};
use super::contents;
use super::marks::Marks;
use crate::tokens::{ascribed, ends, local, relocated};

pub fn impls(name: &Ident, generics: &Generics, cases: &Cases<'_>) -> TokenStream {
    let Cases { list, shared } = cases;
    let runtime =
        shared.runtime.as_ref().map_or_else(|| code!(::retry_runtime), ToTokens::to_token_stream);
    let (impl_generics, type_generics, _) = generics.split_for_impl();
    let registration = registration(name, generics);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let errors = list.iter().flat_map(|case| contents::of(case, generics));
    let errors = errors.filter(|content| content.needs_error_bound).map(|content| content.ty);
    let verdicts = list.iter().map(|case| verdict_arm(case, shared));
    let contents = list.iter().map(|case| {
        let fallback = marked_class(shared, &case.label).filter(|_| case.marks.class.is_none());
        contents::arm(case, generics, fallback)
    });
    let check =
        cases.rest_on_field_types().then(|| contents::require_verdict(name, cases, generics));
    let no_cases = list.is_empty().then(|| code!(_ => ::core::unreachable!(),));
    code! {
        const _: () = {
            use #runtime as __runtime;
            use __runtime::__private as __retry;

            #registration

            #[automatically_derived]
            impl #impl_generics __runtime::Classify for #name #type_generics
            where
                #(#predicates,)*
                #(#errors: ::core::error::Error + 'static,)*
            {
                fn classify(&self) -> __runtime::Verdict {
                    #check
                    __retry::inspect(self, __retry::Borrowed).causes().chain().verdict()
                }

                fn wrapped(&self) -> ::core::option::Option<&(dyn ::core::error::Error + 'static)> {
                    __retry::inspect(self, __retry::Borrowed).causes().chain().first_link()
                }

                fn own_verdict(&self) -> __runtime::Verdict {
                    match self { #(#verdicts)* #no_cases }
                }

                fn contents<'__retry>(
                    &'__retry self,
                    __visit: &mut dyn ::core::ops::FnMut(__retry::Chain<'__retry>),
                ) {
                    match self { #(#contents)* #no_cases }
                }
            }
        };
    }
}

/// Only a `'static` error can be put in `anyhow`, so a type that is generic over lifetimes alone
/// has one instance to register.
fn registration(name: &Ident, generics: &Generics) -> TokenStream {
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let lifetimes: Vec<_> = generics.lifetimes().map(|_| code!('static)).collect();
    let instance = (lifetimes.len() == generics.params.len())
        .then(|| code!(__runtime::register!(for #name<#(#lifetimes),*>);));
    code! {
        impl #impl_generics __runtime::Registered for #name #type_generics #where_clause {}
        #instance
    }
}

/// The verdict that `marks` spell out, if they name a class.
fn marked_class(marks: &Marks, label: &str) -> Option<TokenStream> {
    let class = local(&marks.class.as_ref()?.to_string());
    let throttled = marks.throttled.as_ref().map(|_| code!(.and_throttled()));
    Some(code!(__runtime::Verdict::#class() #throttled .because(#label)))
}

/// What a case's marks say, apart from anything that it holds.
fn verdict_arm(case: &Case<'_>, shared: &Marks) -> TokenStream {
    let Case { path, label, marks, .. } = case;
    let mut fields = TokenStream::new();
    let mut read = |field: &Member, name: &str, value: TokenStream| {
        let (span, _) = ends(field);
        let name = relocated(local(name).into(), span);
        fields.extend(code!(#field: #name,));
        code_at!(span=> __retry::Field::<#value>::read(#name))
    };
    let wait = marks.after.as_ref().map_or_else(
        || code!(::core::option::Option::None),
        |field| read(field, "__wait", code!(::core::option::Option<::core::time::Duration>)),
    );
    let verdict = if let Some(field) = &marks.status {
        let status = read(field, "__status", code!(::core::primitive::u16));
        code!(__runtime::Verdict::of_status(#status, #wait))
    } else if let Some(verdict) = marked_class(marks, label) {
        code!(#verdict.after(#wait))
    } else if let Some(function) = marks.with.as_ref().or(shared.with.as_ref()) {
        let function = ascribed(function, &code!(fn(&Self) -> __runtime::Verdict));
        code!({
            let __verdict = #function(self);
            __verdict.because(__verdict.reason().unwrap_or(#label))
        })
    } else {
        code!(__runtime::Verdict::unknown().because(#label))
    };
    code!(#path { #fields .. } => #verdict,)
}
