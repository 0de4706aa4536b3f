//! The statements that give a scope one of its variables.

use proc_macro2::{Ident, Span, TokenStream};

use crate::analyse::{
    Capture, Change, Evidence, Lending, MutCapture, Rebinding, SELF_ALIAS, StreamCheck, Subject,
};

pub fn hold(Capture { name, attributes, hold, .. }: &Capture) -> Option<TokenStream> {
    hold.map(|hold| match hold {
        MutCapture::Variable => code!(#attributes let _ = &mut #name;),
        MutCapture::Referent => code!(#attributes let _ = &mut *#name;),
    })
}

pub fn conversion(Capture { name, attributes, conversion, .. }: &Capture) -> Option<TokenStream> {
    let target = conversion.as_ref()?;
    Some(code_at!(name.span()=>
        #attributes let mut #name = __retry::Argument::<#target, (), false>::levels().converted(#name);
    ))
}

/// Code that is there only for rustc to refuse.
pub fn checks(variable: &Capture) -> Option<TokenStream> {
    let Capture { attributes, stream_checks, .. } = variable;
    let checks = stream_checks.iter().map(stream_check);
    (!stream_checks.is_empty()).then(|| code!(#attributes if false { #(#checks)* }))
}

fn stream_check(check: &StreamCheck) -> TokenStream {
    let StreamCheck { variable, fields, subject, evidence, conditions } = check;
    let (span, place) = (variable.span(), code!(#variable #(#fields)*));
    let target = match subject {
        Subject::Itself => code_at!(span=> __retry::Target::of(&#place)),
        Subject::Referent => code_at!(span=> __retry::Target::of(&*#place)),
        Subject::WrappedReferent => {
            code_at!(span=> __retry::Argument::<_, (), false>::of(&#place).target())
        }
        Subject::SharedHandle(handle) => code_at!(span=> __retry::Target::<&#handle>::levels()),
    };
    let kind = match evidence {
        Evidence::KnownStream => code!(known_stream()),
        Evidence::KnownBuffer => code!(known_buffer()),
        Evidence::IfBuffer => code!(changed().buffer_kind()),
        Evidence::ByType(Change::Nothing) => code!(unchanged().kind()),
        Evidence::ByType(Change::Elements) => code!(elements_changed().kind()),
        Evidence::ByType(_) => code!(changed().kind()),
    };
    code_at!(span=> #conditions #target.#kind.refuse();)
}

pub fn rebinding(variable: &Capture) -> Option<TokenStream> {
    let Capture { name, way, declared_mut, attributes, .. } = variable;
    let (way, span) = (way.as_ref()?, name.span());
    let value = match way {
        Rebinding::Copied => code!(#name),
        Rebinding::Reborrowed => code_at!(span=> &mut *#name),
        Rebinding::LentMutably => code_at!(span=> &mut #name),
        Rebinding::ClonedOrLent => {
            let argument = argument_of(name);
            code_at!(span=> #argument.again_or_lend(&mut #name))
        }
        Rebinding::ClonedOrLentMutably => {
            let argument = argument_of(name);
            code_at!(span=> #argument.again_or_lend_uniquely(&mut #name))
        }
        Rebinding::ByType { lending, can_borrow_mut, could_be_kept } => {
            chosen_by_type(name, lending.as_ref(), *can_borrow_mut, *could_be_kept)
        }
    };
    let new_name = if name == "self" { Ident::new(SELF_ALIAS, span) } else { name.clone() };
    // The user's own `mut` moves here, where the lint for a needless one still finds it. A loan may
    // not need it, and that is no fault of the user's.
    let is_loan = matches!(way, Rebinding::LentMutably | Rebinding::ClonedOrLentMutably);
    let mutability =
        declared_mut.map(|own| syn::Token![mut](if is_loan { Span::mixed_site() } else { own }));
    Some(code!(#attributes let #mutability #new_name = #value;))
}

fn argument_of(name: &Ident) -> TokenStream {
    code_at!(name.span()=> __retry::Argument::<_, (), false>::of(&#name))
}

fn chosen_by_type(
    name: &Ident,
    lending: Option<&Lending>,
    can_borrow_mut: bool,
    could_be_kept: bool,
) -> TokenStream {
    let span = name.span();
    let (method, borrow) = if can_borrow_mut {
        (code_at!(span=> again), code_at!(span=> mut))
    } else {
        (code_at!(span=> again_shared), TokenStream::new())
    };
    let others = lending.iter().flat_map(|lending| &lending.parameters).map(|(name, _)| name);
    let outer = code!((#(*const #others,)*));
    let value = code_at!(span=>
        __retry::Argument::<_, #outer, #could_be_kept>::of(&#name).#method(&#borrow #name)
    );
    let Some(Lending { bounds, prefers_mut, lifetimes, parameters }) = lending else {
        return value;
    };
    // A local trait whose method lends the argument. It applies only if a reference meets the
    // argument's bounds, and method lookup reaches it only if the argument is not `Clone`.
    let lending_trait =
        |name: TokenStream, receiver: TokenStream, loan: TokenStream, also: TokenStream| {
            let parameters = parameters.iter().map(|(name, bounds)| code!(#name: #(#bounds)+*));
            let signature = code!(fn #method(#receiver, argument: &'__a #borrow __T) -> #loan);
            code! {
                trait #name<'__a, __T: '__a>: ::core::marker::Sized { #signature { argument } }
                impl<'__a, #(#lifetimes,)* __T: '__a, #(#parameters),*> #name<'__a, __T>
                    for __retry::Argument<__T, #outer, false>
                where &'__a __T: #(#bounds)+*, #also {}
            }
        };
    let shared = lending_trait(code!(__Lend), code!(&self), code!(&'__a __T), TokenStream::new());
    // `&mut` is lent only to keep a future `Send`, so `&T` must meet the bounds here too. That
    // rules out a reader, which a failed attempt would leave part-way.
    let unique = (can_borrow_mut && *prefers_mut).then(|| {
        let loan = code!(&'__a mut __T);
        lending_trait(code!(__LendUniquely), code!(self), loan.clone(), code!(#loan: #(#bounds)+*))
    });
    code!({ #shared #unique #value })
}
