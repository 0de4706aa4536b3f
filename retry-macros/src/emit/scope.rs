//! The body and each hook, as an expression that the loop can run.

use proc_macro2::{Group, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, Result};

use super::Context;
use super::opening::{self, Scope};
use super::settings::local_for;
use crate::analyse::{Bindings, Opening, ScopeFacts};
use crate::parse::{Closure, Given, Hook, place_root};
use crate::tokens::{ascribed, ends, relocated};

/// An expression for each piece of the user's code. They read the loop's locals.
pub struct Scopes {
    /// A closure in a sync function, and a future in an async one.
    pub attempt: TokenStream,
    pub when: Option<TokenStream>,
    pub until: Option<TokenStream>,
    pub on_retry: Option<Invocation>,
    pub on_give_up: Option<Invocation>,
    pub fallback: Option<TokenStream>,
    pub sleep: Option<Invocation>,
}

pub struct Invocation {
    pub expression: TokenStream,
    pub is_future: bool,
    /// Where a complaint about its output belongs.
    pub span: Span,
}

impl Invocation {
    pub fn output(&self) -> TokenStream {
        let expression = &self.expression;
        if self.is_future { code_at!(self.span=> #expression.await) } else { expression.clone() }
    }
}

impl Scopes {
    pub fn new(context: Context<'_>, body: &Group, bindings: &mut Bindings<'_>) -> Result<Self> {
        let (options, returns) = (context.options, &context.returns.ty);
        let kept: Vec<_> = options.kept().cloned().collect();
        let facts = ScopeFacts {
            kept: &kept,
            attempt_name: options.attempt.as_ref().map(|name| &name.value),
            computed_schedule: options.computed_schedule(),
            is_async: context.is_async(),
            result_borrows: context.returns.borrows,
            is_concurrent: false,
        };
        let mut builder = Builder { context, bindings, facts };
        let attempt = builder.attempt(body)?;
        let mut hook = |hook: &Option<Given<Hook>>,
                        arguments: &[TokenStream],
                        output: Option<&TokenStream>,
                        runs_last| {
            hook.as_ref().map(|hook| builder.hook(hook, arguments, output, runs_last))
        };
        let (error_and_attempt, bool) =
            ([code!(&__error), code!(&__attempt)], code!(__retry::bool));
        let decide = |predicate: Invocation| {
            if !predicate.is_future || options.total_timeout.is_none() {
                return predicate.output();
            }
            let future = predicate.expression;
            code!(match __retry::within(__deadlines.of_call(), __retry::pin!(#future)).await {
                __retry::Some(__answer) => __answer,
                __retry::None => break '__no_error __retry::Cause::TotalTimeout,
            })
        };
        Ok(Self {
            attempt,
            when: hook(&options.when, &[code!(&__error)], Some(&bool), false).map(decide),
            until: hook(&options.until, &[code!(&__value)], Some(&bool), false).map(decide),
            on_retry: hook(&options.on_retry, &error_and_attempt, None, false),
            on_give_up: hook(
                &options.on_give_up,
                &error_and_attempt,
                None,
                options.fallback.is_none(),
            ),
            fallback: hook(&options.fallback, &[code!(__error)], Some(returns), true)
                .map(|fallback| fallback.output()),
            sleep: hook(&options.sleep, &[code!(__wait)], None, false),
        })
    }
}

struct Builder<'a, 'function> {
    context: Context<'a>,
    bindings: &'a mut Bindings<'function>,
    facts: ScopeFacts<'a>,
}

impl Builder<'_, '_> {
    fn attempt(&mut self, body: &Group) -> Result<TokenStream> {
        let opening = Opening::of_attempt(body, self.bindings, self.facts)?;
        let name = self.facts.attempt_name.into_iter();
        let scope = Scope {
            parameters: code!(#(let #name = &__attempt;)*),
            block: body.to_token_stream(),
            output: Some(&self.context.returns.ty),
            is_async: self.facts.is_async,
            span: body.span(),
        };
        Ok(opening::render(&opening, scope))
    }

    /// The hook that `runs_last` may use the arguments up.
    fn hook(
        &mut self,
        hook: &Given<Hook>,
        arguments: &[TokenStream],
        output: Option<&TokenStream>,
        runs_last: bool,
    ) -> Invocation {
        let closure = match &hook.value {
            Hook::Closure(closure) => closure,
            Hook::Function(function) => {
                let (span, _) = ends(function);
                let callee = if place_root(function).is_some() {
                    function.to_token_stream()
                } else {
                    local_for(&hook.key).into_token_stream()
                };
                let arguments = arguments.iter().map(|argument| passed_at(argument, span));
                let call = code_at!(span=> (#callee)(#(#arguments),*));
                let expression =
                    output.map_or_else(|| call.clone(), |output| ascribed(&call, output));
                return Invocation { expression, is_future: false, span };
            }
        };
        let Closure { parameters, body, is_async, .. } = &**closure;
        let facts = ScopeFacts { is_async: *is_async, ..self.facts };
        let opening = Opening::of_hook(parameters, body, runs_last, self.bindings, facts);
        let parameters = parameters.iter().zip(arguments).map(|(parameter, argument)| {
            let argument = passed_at(argument, ends(parameter).0);
            code!(let #parameter = #argument;)
        });
        let (span, _) = ends(body);
        let block = match body {
            Expr::Block(block) if block.label.is_none() && block.attrs.is_empty() => {
                block.to_token_stream()
            }
            _ => code_at!(span=> { #body }),
        };
        let written_output = closure.output.as_ref().map(ToTokens::to_token_stream);
        let scope = Scope {
            parameters: parameters.collect(),
            block,
            output: written_output.as_ref().or(output),
            is_async: *is_async,
            span,
        };
        let expression = opening::render(&opening, scope);
        let expression =
            if *is_async { expression } else { code_at!(span=> __retry::once(#expression)) };
        Invocation { expression, is_future: *is_async, span }
    }
}

/// One of the loop's locals, with a wrong type reported at `span`.
fn passed_at(argument: &TokenStream, span: Span) -> TokenStream {
    argument.clone().into_iter().map(|token| relocated(token, span)).collect()
}
