//! `#[retry]`: puts the call where the user's block was.

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::{Block, Error, Result, Token};

use crate::analyse::{
    Bindings, Call, Returns, SELF_ALIAS, Shape, Surroundings, Usage, alias_self, inside_instrument,
};
use crate::emit::{self, Emitted};
use crate::parse::{Function, Options};
use crate::tokens::{has_word, refill};

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut function: Function = syn::parse2(item)?;
    let shape = Shape::of(&function)?;
    let self_is_aliased = shape == Shape::AsyncTrait && has_word(&function.body, SELF_ALIAS);
    let options: Options =
        syn::parse2(if self_is_aliased { alias_self(options) } else { options })?;
    let is_async = shape != Shape::Sync;
    let returns_future = matches!(shape, Shape::ReturnsBlock | Shape::AsyncTrait);
    let returns = Returns::new(&function.signature, returns_future)?;

    let may_borrow_options = shape != Shape::ReturnsBlock;
    let around =
        Surroundings { options: &options, returns: &returns, is_async, may_borrow_options };
    let mut bindings = Bindings::of_arguments(&mut function.signature);
    let statements = match shape {
        Shape::Sync | Shape::Async => in_place(around, &function.body, &mut bindings)?.stream(),
        Shape::AsyncTrait => Shape::inside_async_trait(&function.body, |rebindings, body| {
            let mut bindings = bindings;
            bindings.add_lets(rebindings);
            in_place(around, body, &mut bindings)
        })?,
        Shape::ReturnsBlock => in_returned_block(around, &function.body, bindings)?,
    };
    let items = emit::items(&options, is_async);
    Ok(function.with_body(&code!(#items #statements)))
}

fn in_place(around: Surroundings<'_>, body: &Group, bindings: &mut Bindings<'_>) -> Result<Group> {
    inside_instrument(body, &mut |body| {
        let Emitted { evaluation, call } = emit::call(&Call::new(around, body, bindings)?);
        let call = returned(&call);
        Ok(refill(body, code!(#evaluation #call)))
    })
}

/// As a block's last expression, the call would set off `clippy::implicit_return` in the user's crate.
fn returned(call: &TokenStream) -> TokenStream {
    code!(return { #call };)
}

/// The options are evaluated outside the block, so that it need not borrow what they mention.
fn in_returned_block(
    around: Surroundings<'_>,
    body: &Group,
    bindings: Bindings<'_>,
) -> Result<TokenStream> {
    let mut statements = Block::parse_within.parse2(body.stream())?;
    let Some((before, future)) = Shape::split_at_future(&mut statements) else {
        return Err(Error::new(body.span(), "expected the body to end in an `async` block"));
    };
    if let Some(early_return) = Usage::of_statements(before).first_return {
        let problem = "the future returned here would not be retried; move this check inside the `async` block";
        return Err(Error::new(early_return, problem));
    }
    let mut bindings = bindings;
    bindings.add_lets(before);
    let mut evaluation = TokenStream::new();
    let block = inside_instrument(&syn::parse2(future.block.to_token_stream())?, &mut |block| {
        let emitted = emit::call(&Call::new(around, block, &mut bindings)?);
        evaluation = emitted.evaluation;
        Ok(refill(block, returned(&emitted.call)))
    })?;
    future.capture.get_or_insert(Token![move](future.async_token.span));
    future.block.stmts = vec![syn::Stmt::Expr(syn::Expr::Verbatim(block.stream()), None)];
    Ok(code!(#evaluation #(#statements)*))
}
