//! The derived impls.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{GenericParam, Generics, Type};

use super::shape::{Case, ErrorShape};
use crate::analyse::{ErrorType, bounds_of};
use crate::tokens::{any_word, ends, has_word, local};

pub fn impls(name: &Ident, generics: &Generics, shape: &ErrorShape<'_>) -> TokenStream {
    let runtime =
        shape.runtime.as_ref().map_or_else(|| code!(::retry_runtime), ToTokens::to_token_stream);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let registration = if generics.params.is_empty() {
        code!(__retry::register!(#name);)
    } else {
        code!(impl #impl_generics __retry::Registered for #name #type_generics #where_clause {})
    };
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let errors = shape
        .cases
        .iter()
        .flat_map(|case| case.inner.iter().filter(|(_, ty)| needs_error_bound(case, ty, generics)));
    let errors = errors.map(|(_, ty)| ty);
    let verdicts =
        shape.cases.iter().map(|case| verdict_arm(case, shape.default_class.as_ref(), generics));
    let causes = shape.cases.iter().map(|case| cause_arm(case, generics));
    let no_cases = shape.cases.is_empty().then(|| code!(_ => __retry::never(),));
    code! {
        const _: () = {
            use #runtime::__private as __retry;

            #registration

            #[automatically_derived]
            impl #impl_generics __retry::Classify for #name #type_generics
            where
                #(#predicates,)*
                #(#errors: __retry::Error + 'static,)*
            {
                fn classify(&self) -> __retry::Verdict {
                    match self { #(#verdicts)* #no_cases }
                }

                fn wrapped(&self) -> __retry::Option<__retry::Link<'_>> {
                    match self { #(#causes)* #no_cases }
                }
            }
        };
    }
}

/// A wrapped type parameter shows nothing without a bound. thiserror gives it this one too.
fn needs_error_bound(case: &Case<'_>, ty: &Type, generics: &Generics) -> bool {
    let name = ty.to_token_stream().to_string();
    let is_parameter = generics.type_params().any(|parameter| parameter.ident == name);
    case.inner_is_error && is_parameter && !has_word(&bounds_of(ty, generics), "Classify")
}

/// The pattern that binds a case's inner fields, and the chain of each.
fn inner_chains(case: &Case<'_>, generics: &Generics) -> (TokenStream, Vec<TokenStream>) {
    let is_generic = |word: &Ident| {
        generics.params.iter().any(|parameter| match parameter {
            GenericParam::Type(parameter) => parameter.ident == *word || word == "Self",
            GenericParam::Lifetime(parameter) => {
                parameter.lifetime.ident == *word || word == "Self"
            }
            GenericParam::Const(_) => false,
        })
    };
    let (mut fields, mut chains) = (TokenStream::new(), Vec::new());
    for (position, (member, ty)) in case.inner.iter().enumerate() {
        let is_static = needs_error_bound(case, ty, generics) || !any_word(ty, &is_generic);
        let error_type = if is_static { ErrorType::Static } else { ErrorType::of(ty, generics) };
        let name = local(&format!("__field{position}"));
        fields.extend(code!(#member: #name,));
        chains.push(code!(__retry::inspect::<#error_type, _>(#name).chain()));
    }
    let path = &case.path;
    (code!(#path { #fields .. }), chains)
}

fn verdict_arm(case: &Case<'_>, default_class: Option<&Ident>, generics: &Generics) -> TokenStream {
    let Case { path, label, .. } = case;
    let own = |class: Option<&Ident>| {
        let class = local(&class.map_or_else(|| "unknown".to_owned(), Ident::to_string));
        code!(__retry::Verdict::#class().because(#label))
    };
    match (&case.class, &case.after) {
        (Some(class), Some(field)) => {
            let (verdict, wait) = (
                own(Some(class)),
                code_at!(ends(field).0=> .after(__retry::ServerHint::wait(__wait))),
            );
            code!(#path { #field: __wait, .. } => #verdict #wait,)
        }
        (Some(class), None) => {
            let verdict = own(Some(class));
            code!(#path { .. } => #verdict,)
        }
        (None, _) => {
            let (pattern, chains) = inner_chains(case, generics);
            let verdict = chains.iter().rfold(
                own(default_class),
                |rest, chain| code!(__retry::either(#chain.verdict(), #rest)),
            );
            code!(#pattern => #verdict,)
        }
    }
}

fn cause_arm(case: &Case<'_>, generics: &Generics) -> TokenStream {
    let (pattern, chains) = inner_chains(case, generics);
    code!(#pattern => __retry::None #(.or(#chains.0.first_link()))*,)
}
