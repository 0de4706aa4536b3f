//! Each hook, as code that reads the template's locals.

use std::slice;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Expr;

use super::opening::{self, Scope};
use super::settings::{Settings, local_for};
use crate::analyse::{Call, HookScope};
use crate::parse::{Closure, Hook, place_root};
use crate::tokens::{ascribed, ends, relocated};

pub struct Hooks<'a> {
    pub call: &'a Call<'a>,
    pub settings: &'a Settings,
    pub is_type_inferred: bool,
}

/// A hook with its arguments.
struct Applied {
    expression: TokenStream,
    is_future: bool,
    /// Where a complaint about its output belongs.
    span: Span,
}

impl Hooks<'_> {
    pub fn classify(&self, error: &TokenStream) -> Option<TokenStream> {
        let runtime = self.call.options.runtime_path();
        Some(
            self.apply("classify", slice::from_ref(error), Some(&code!(#runtime::Verdict)))?
                .output(),
        )
    }

    pub fn when(&self, error: &TokenStream) -> Option<TokenStream> {
        self.predicate("when", error)
    }

    pub fn until(&self) -> Option<TokenStream> {
        self.predicate("until", &code!(&__value))
    }

    /// The statement, and whether it may replace `__error`.
    pub fn on_retry(&self) -> Option<(TokenStream, bool)> {
        let hook = self.apply("on_retry", &[code!(&__error), code!(&__attempt)], None)?;
        let can_fail = self.call.hook("on_retry")?.can_fail;
        let take = if can_fail {
            code_at!(hook.span=> __error = __call.after_hook(__output, __error);)
        } else {
            hook.expect_unit()
        };
        Some((self.run(&hook, &code!(in_time), &TokenStream::new(), &take), can_fail))
    }

    pub fn on_give_up(&self) -> Option<TokenStream> {
        let hook = self.apply("on_give_up", &[code!(&__error), code!(&__attempt)], None)?;
        let allowance = &self.settings.total_timeout;
        Some(self.run(&hook, &code!(in_extra_time), &code!(#allowance,), &hook.expect_unit()))
    }

    pub fn fallback(&self) -> Option<TokenStream> {
        Some(self.apply("fallback", &[code!(__error)], Some(&self.call.returns.ty))?.output())
    }

    pub fn sleep(&self) -> Option<TokenStream> {
        let Applied { expression, span, .. } = self.apply("sleep", &[code!(__wait)], None)?;
        let sleep = if self.call.is_async {
            code_at!(span=> let _ = #expression.await;)
        } else {
            code_at!(span=> __retry::hook_ran(#expression);)
        };
        Some(code!(if let ::core::option::Option::Some(__wait) = __call.take_wait() { #sleep }))
    }

    fn is_cancellable(&self, hook: &Applied) -> bool {
        hook.is_future && self.call.options.total_timeout.is_some()
    }

    fn predicate(&self, name: &str, subject: &TokenStream) -> Option<TokenStream> {
        let hook =
            self.apply(name, slice::from_ref(subject), Some(&code!(::core::primitive::bool)))?;
        let future = &hook.expression;
        Some(if self.is_cancellable(&hook) {
            code!(__call.in_time(#future).await.unwrap_or(false))
        } else {
            hook.output()
        })
    }

    /// Runs `take` on the hook's `__output`, unless the total timeout cancels it in `method`.
    fn run(
        &self,
        hook: &Applied,
        method: &TokenStream,
        arguments: &TokenStream,
        take: &TokenStream,
    ) -> TokenStream {
        if !self.is_cancellable(hook) {
            let output = hook.output();
            return code!(let __output = #output; #take);
        }
        let future = &hook.expression;
        code! {
            let __finished = __call.#method(#arguments #future).await;
            if let ::core::option::Option::Some(__output) = __finished { #take }
        }
    }

    fn apply(
        &self,
        name: &str,
        arguments: &[TokenStream],
        output: Option<&TokenStream>,
    ) -> Option<Applied> {
        let scope = self.call.hook(name)?;
        let mut arguments = arguments.to_vec();
        if self.is_type_inferred {
            // An error type that cannot be inferred is reported as such, and not at each use.
            let (span, subject) = (self.call.body.span(), &arguments[0]);
            arguments[0] = code_at!(span=> (__retry::Stated::into_inner(__types.pass(#subject))));
        }
        Some(match scope.hook {
            Hook::Closure(closure) => inline(scope, closure, &arguments, output),
            Hook::Function(function) => {
                let (span, _) = ends(function);
                let callee = match place_root(function) {
                    Some(_) => function.to_token_stream(),
                    None => local_for(scope.key).into_token_stream(),
                };
                let arguments = arguments.iter().map(|argument| passed_at(argument, span));
                let call = code_at!(span=> (#callee)(#(#arguments),*));
                let expression = output.map_or_else(|| call.clone(), |ty| ascribed(&call, ty));
                Applied { expression, is_future: false, span }
            }
        })
    }
}

/// A closure literal is expanded where it runs, so that it borrows nothing in between.
fn inline(
    scope: &HookScope<'_>,
    closure: &Closure,
    arguments: &[TokenStream],
    output: Option<&TokenStream>,
) -> Applied {
    let (body, is_async) = (&closure.body, scope.is_async);
    let parameters = closure.parameters.iter().zip(arguments).map(|(parameter, argument)| {
        let argument = passed_at(argument, ends(parameter).0);
        code!(let #parameter = #argument;)
    });
    let (span, _) = ends(body);
    let block = match body {
        _ if scope.can_fail && closure.output.is_none() => {
            code_at!(span=> { __retry::hook_output(#body) })
        }
        Expr::Block(block) if block.label.is_none() && block.attrs.is_empty() => {
            block.to_token_stream()
        }
        _ => code_at!(span=> { #body }),
    };
    let written_output = closure.output.as_ref().map(ToTokens::to_token_stream);
    let output = written_output.as_ref().or(output);
    let code = opening::render(
        &scope.opening,
        Scope { parameters: parameters.collect(), block, output, is_async, span },
    );
    let expression = if is_async { code } else { code_at!(span=> __retry::once(#code)) };
    Applied { expression, is_future: is_async, span }
}

impl Applied {
    fn output(&self) -> TokenStream {
        let expression = &self.expression;
        if self.is_future { code_at!(self.span=> #expression.await) } else { expression.clone() }
    }

    fn expect_unit(&self) -> TokenStream {
        code_at!(self.span=> __retry::hook_ran(__output);)
    }
}

/// One of the template's locals, with a wrong type reported at `span`.
fn passed_at(argument: &TokenStream, span: Span) -> TokenStream {
    argument.clone().into_iter().map(|token| relocated(token, span)).collect()
}
