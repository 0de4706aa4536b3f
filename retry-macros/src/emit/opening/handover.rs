//! The statements that give a scope one of its variables.

use proc_macro2::{Ident, Span, TokenStream};

use super::fields;
use crate::analyse::{
    Change, Evidence, Handover, Hold, Lending, SELF_ALIAS, StreamCheck, Subject, Way,
};

pub fn hold(Handover { name, attributes, hold, .. }: &Handover) -> Option<TokenStream> {
    hold.map(|hold| match hold {
        Hold::Variable => code!(#attributes let _ = &mut #name;),
        Hold::Target => code!(#attributes let _ = &mut *#name;),
    })
}

pub fn conversion(Handover { name, attributes, conversion, .. }: &Handover) -> Option<TokenStream> {
    let target = conversion.as_ref()?;
    Some(code_at!(name.span()=>
        #attributes let mut #name = __retry::Argument::<#target, (), false>::ladder().converted(#name);
    ))
}

/// Code that is there only for rustc to refuse.
pub fn checks(variable: &Handover) -> Option<TokenStream> {
    let Handover { attributes, stream_checks, .. } = variable;
    let mut checks = fields::original_moves(variable);
    checks.extend(stream_checks.iter().map(stream_check));
    (!checks.is_empty()).then(|| code!(#attributes if false { #checks }))
}

fn stream_check(StreamCheck { variable, fields, subject, evidence }: &StreamCheck) -> TokenStream {
    let (span, place) = (variable.span(), code!(#variable #(#fields)*));
    let target = match subject {
        Subject::Itself => code_at!(span=> __retry::Target::of(&#place)),
        Subject::Referent => code_at!(span=> __retry::Target::of(&*#place)),
        Subject::WrappedReferent => {
            code_at!(span=> __retry::Argument::<_, (), false>::of(&#place).target())
        }
        Subject::SharedHandle(handle) => code_at!(span=> __retry::Target::<&#handle>::ladder()),
    };
    let kind = match evidence {
        Evidence::KnownStream => code!(known_stream()),
        Evidence::KnownBuffer => code!(known_buffer()),
        Evidence::IfBuffer => code!(changed().buffer_kind()),
        Evidence::ByType(Change::Nothing) => code!(unchanged().kind()),
        Evidence::ByType(Change::Elements) => code!(elements_changed().kind()),
        Evidence::ByType(_) => code!(changed().kind()),
    };
    code_at!(span=> #target.#kind.refuse();)
}

pub fn rebinding(variable: &Handover) -> Option<TokenStream> {
    let Handover { name, way, declared_mut, attributes, .. } = variable;
    let (way, span) = (way.as_ref()?, name.span());
    let value = match way {
        Way::Copied => code!(#name),
        Way::Reborrowed => code_at!(span=> &mut *#name),
        Way::LentUniquely => code_at!(span=> &mut #name),
        Way::ReplayedOrLent => {
            let ladder = plain_ladder(name);
            code_at!(span=> #ladder.again_or_lend(&mut #name))
        }
        Way::ReplayedOrLentUniquely => {
            let ladder = plain_ladder(name);
            code_at!(span=> #ladder.again_or_lend_uniquely(&mut #name))
        }
        Way::Replayed { lending, is_unique, could_be_kept } => {
            replayed(name, lending.as_ref(), *is_unique, *could_be_kept)
        }
    };
    let new_name = if name == "self" { Ident::new(SELF_ALIAS, span) } else { name.clone() };
    // The user's own `mut` moves here, where the lint for a needless one still finds it. A loan may
    // not need it, and that is no fault of the user's.
    let is_loan = matches!(way, Way::LentUniquely | Way::ReplayedOrLentUniquely);
    let mutability =
        declared_mut.map(|own| syn::Token![mut](if is_loan { Span::mixed_site() } else { own }));
    Some(code!(#attributes let #mutability #new_name = #value;))
}

fn plain_ladder(name: &Ident) -> TokenStream {
    code_at!(name.span()=> __retry::Argument::<_, (), false>::of(&#name))
}

fn replayed(
    name: &Ident,
    lending: Option<&Lending>,
    is_unique: bool,
    could_be_kept: bool,
) -> TokenStream {
    let span = name.span();
    let (method, borrow) = if is_unique {
        (code_at!(span=> again), code_at!(span=> mut))
    } else {
        (code_at!(span=> again_shared), TokenStream::new())
    };
    let others = lending.iter().flat_map(|lending| &lending.parameters).map(|(name, _)| name);
    let outer = code!((#(*const #others,)*));
    let value = code_at!(span=>
        __retry::Argument::<_, #outer, #could_be_kept>::of(&#name).#method(&#borrow #name)
    );
    let Some(Lending { bounds, prefers_unique, lifetimes, parameters }) = lending else {
        return value;
    };
    // A trait that applies only where a reference meets the argument's bounds.
    let rung = |name: TokenStream, receiver: TokenStream, loan: TokenStream, also: TokenStream| {
        let parameters = parameters.iter().map(|(name, bounds)| code!(#name: #(#bounds)+*));
        let signature = code!(fn #method(#receiver, argument: &'__a #borrow __T) -> #loan);
        code! {
            trait #name<'__a, __T: '__a>: ::core::marker::Sized { #signature { argument } }
            impl<'__a, #(#lifetimes,)* __T: '__a, #(#parameters),*> #name<'__a, __T>
                for __retry::Argument<__T, #outer, false>
            where &'__a __T: #(#bounds)+*, #also {}
        }
    };
    let shared = rung(code!(__Lend), code!(&self), code!(&'__a __T), TokenStream::new());
    // A reader is lent by neither: `&mut` does only where `&` would but for `Send`.
    let unique = (is_unique && *prefers_unique).then(|| {
        let loan = code!(&'__a mut __T);
        rung(code!(__LendUniquely), code!(self), loan.clone(), code!(#loan: #(#bounds)+*))
    });
    code!({ #shared #unique #value })
}
