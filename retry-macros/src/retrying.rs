//! `retrying!`: the same call, around an expression, a block or a closure.

use proc_macro2::TokenStream;
use syn::Result;

use crate::analyse::{Bindings, Call, Gives, Prologue, Snippet, Surroundings};
use crate::emit::{self, Emitted};
use crate::parse::Invocation;

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let invocation: Invocation = syn::parse2(input)?;
    let (options, snippet) = (&invocation.options, Snippet::new(&invocation)?);
    let is_async = snippet.gives != Gives::Outcome;
    let around =
        Surroundings { options, returns: &snippet.returns, is_async, may_borrow_options: false };
    let mut call = Call::new(around, &snippet.body, &mut Bindings::default())?;
    call.prologue = Prologue::of_snippet(&snippet.body, &invocation.kept)?;

    let items = emit::items(options, is_async);
    let is_in_place = matches!(snippet.gives, Gives::Outcome | Gives::AwaitedOutcome);
    let Emitted { evaluation, call } = if snippet.is_type_stated {
        emit::call(&call)
    } else {
        emit::inferred_call(&call, is_in_place)
    };
    Ok(match snippet.gives {
        Gives::Outcome | Gives::AwaitedOutcome => code!({ #items #evaluation #call }),
        Gives::Future => code!(async { #items #evaluation #call }),
        // The options are evaluated outside, so that the future need not own what they mention.
        Gives::MoveFuture => code!({ #items #evaluation async move { #call } }),
    })
}
