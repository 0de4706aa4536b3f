//! Puts the loop where the user's block was.
//!
//! ```text
//! fn fetch(url: &str) -> Result<String> {          fn fetch(url: &str) -> Result<String> {
//!     BODY                                   =>        options, evaluated once
//! }                                                    loop { run BODY; return, or decide and wait }
//!                                                  }
//! ```

mod call;
mod full_loop;
mod guards;
mod judge;
mod opening;
mod scope;
mod settings;

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::{Block, Error, Result, Token};

use crate::analyse::{Bindings, Function, Returns, Shape, Usage, alias_self, inside_instrument};
use crate::parse::Options;
use crate::tokens::{has_word, refill};
use call::Call;
use scope::Scopes;
use settings::Settings;

/// What every stage of the expansion needs to know.
#[derive(Clone, Copy)]
struct Context<'a> {
    options: &'a Options,
    returns: &'a Returns,
    shape: Shape,
}

impl Context<'_> {
    fn is_async(self) -> bool {
        self.shape != Shape::Sync
    }

    /// The statements that evaluate the options, and those that run the call.
    fn expand(
        self,
        body: &Group,
        bindings: &mut Bindings<'_>,
    ) -> Result<(TokenStream, TokenStream)> {
        let settings = Settings::new(self, bindings);
        let scopes = Scopes::new(self, body, bindings)?;
        let call = Call { context: self, settings: &settings, scopes: &scopes }.expand();
        Ok((settings.evaluated, call))
    }

    fn expand_in_place(self, body: &Group, bindings: &mut Bindings<'_>) -> Result<Group> {
        inside_instrument(body, &mut |body| {
            let (evaluated, call) = self.expand(body, bindings)?;
            Ok(refill(body, code!(#evaluated #call)))
        })
    }
}

pub fn function(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut function: Function = syn::parse2(item)?;
    let shape = Shape::of(&function)?;
    let self_is_aliased =
        shape == Shape::AsyncTrait && has_word(&function.body, crate::analyse::SELF_ALIAS);
    let options: Options =
        syn::parse2(if self_is_aliased { alias_self(options) } else { options })?;
    options.validate(shape != Shape::Sync)?;
    let returns = Returns::new(
        &function.signature,
        matches!(shape, Shape::ReturnsBlock | Shape::AsyncTrait),
    )?;

    let context = Context { options: &options, returns: &returns, shape };
    let bindings = Bindings::of_arguments(&mut function.signature);
    let statements = match shape {
        Shape::Sync | Shape::Async => {
            context.expand_in_place(&function.body, &mut { bindings })?.stream()
        }
        Shape::AsyncTrait => Shape::inside_async_trait(&function.body, |rebindings, body| {
            let mut bindings = bindings;
            bindings.add_lets(rebindings);
            context.expand_in_place(body, &mut bindings)
        })?,
        Shape::ReturnsBlock => in_returned_block(context, &function.body, bindings)?,
    };

    let runtime = options
        .runtime
        .as_ref()
        .map_or_else(|| code!(::retry_runtime), |path| path.value.to_token_stream());
    // The marker's type name is the function's path.
    let marker = options.name.is_none().then(|| {
        code!(
            enum __RetrySite {}
        )
    });
    Ok(function.with_body(&code! {
        use #runtime::__private as __retry;
        #marker
        #statements
    }))
}

/// The options are evaluated outside the block, so that it need not borrow what they mention.
fn in_returned_block(
    context: Context<'_>,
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
    let mut evaluated = TokenStream::new();
    let block = inside_instrument(&syn::parse2(future.block.to_token_stream())?, &mut |block| {
        let call;
        (evaluated, call) = context.expand(block, &mut bindings)?;
        Ok(refill(block, call))
    })?;
    future.capture.get_or_insert(Token![move](future.async_token.span));
    future.block.stmts = vec![syn::Stmt::Expr(syn::Expr::Verbatim(block.stream()), None)];
    Ok(code!(#evaluated #(#statements)*))
}
