//! Each hook, as code that reads the template's locals.

use std::slice;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, Pat};

use super::locals::local_for;
use super::prologue::{self, Scope};
use crate::analyse::{Call, HookScope};
use crate::parse::{Closure, Hook, place_root};
use crate::tokens::{ascribed, ends, relocated};

pub struct Hooks<'a> {
    pub call: &'a Call<'a>,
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
        Some(
            self.apply("classify", slice::from_ref(error), Some(&code!(__retry::Verdict)))?
                .output(),
        )
    }

    pub fn when(&self, error: &TokenStream) -> Option<TokenStream> {
        self.predicate("when", error)
    }

    pub fn until(&self) -> Option<TokenStream> {
        self.predicate("until", &code!(&__value))
    }

    pub fn on_retry(&self) -> Option<TokenStream> {
        let hook = self.apply("on_retry", &Self::error_and_attempt(), None)?;
        let take = if self.on_retry_can_fail() {
            code_at!(hook.span=> __error = __returns.after_hook(__output, __error, &mut __call);)
        } else {
            hook.expect_unit()
        };
        Some(self.run(&hook, in_time, &take))
    }

    pub fn on_give_up(&self) -> Option<TokenStream> {
        let hook = self.apply("on_give_up", &Self::error_and_attempt(), None)?;
        Some(self.run(
            &hook,
            |future| code!(__call.in_extra_time(#future).await),
            &hook.expect_unit(),
        ))
    }

    fn error_and_attempt() -> [TokenStream; 2] {
        [code!(&__error), code!(__call.failed_attempt())]
    }

    pub fn on_retry_can_fail(&self) -> bool {
        self.call.hook("on_retry").is_some_and(|hook| hook.can_fail)
    }

    /// Whether the total timeout can cancel a hook that runs before the decision is final.
    pub fn may_be_cancelled(&self) -> bool {
        let awaits = |name| self.call.hook(name).is_some_and(|hook| hook.is_async);
        self.has_total_timeout() && ["until", "when", "on_retry"].into_iter().any(awaits)
    }

    pub fn may_replace_error(&self) -> bool {
        self.on_retry_can_fail() || self.may_be_cancelled()
    }

    fn has_total_timeout(&self) -> bool {
        self.call.options.total_timeout.is_some() || self.call.options.with.is_some()
    }

    pub fn fallback(&self) -> Option<TokenStream> {
        Some(self.apply("fallback", &[code!(__error)], Some(&self.call.returns.ty))?.output())
    }

    pub fn sleep(&self) -> Option<TokenStream> {
        let Applied { expression, span, .. } = self.apply("sleep", &[code!(__wait)], None)?;
        let sleep = if self.call.is_async && self.call.options.with.is_some() {
            code_at!(span=> __call.unless_stopped(#expression).await;)
        } else if self.call.is_async {
            code_at!(span=> let _ = #expression.await;)
        } else {
            code_at!(span=> __retry::hook_ran(#expression);)
        };
        Some(code!(if let __retry::Some(__wait) = __call.take_wait() { #sleep }))
    }

    fn is_cancellable(&self, hook: &Applied) -> bool {
        hook.is_future && self.has_total_timeout()
    }

    fn predicate(&self, name: &str, subject: &TokenStream) -> Option<TokenStream> {
        let hook =
            self.apply(name, slice::from_ref(subject), Some(&code!(::core::primitive::bool)))?;
        Some(if self.is_cancellable(&hook) {
            let answer = in_time(&hook.expression);
            code!(#answer.unwrap_or(false))
        } else {
            hook.output()
        })
    }

    /// Runs `take` on the hook's `__output`, unless the total timeout cancels it in `limited`.
    fn run(
        &self,
        hook: &Applied,
        limited: fn(&TokenStream) -> TokenStream,
        take: &TokenStream,
    ) -> TokenStream {
        if !self.is_cancellable(hook) {
            let output = hook.output();
            return code!(let __output = #output; #take);
        }
        let finished = limited(&hook.expression);
        code! {
            let __finished = #finished;
            if let __retry::Some(__output) = __finished { #take }
        }
    }

    fn apply(
        &self,
        name: &str,
        arguments: &[TokenStream],
        output: Option<&TokenStream>,
    ) -> Option<Applied> {
        let scope = self.call.hook(name)?;
        Some(match scope.hook {
            Hook::Closure(closure) => inline(scope, closure, arguments, output),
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

/// An `Option` of the future's output, which is `None` if the total timeout cancels it.
fn in_time(future: &TokenStream) -> TokenStream {
    code!(({ let __in_time = __call.in_time(#future).await; __call.hook_ended(__in_time) }))
}

/// A closure literal is expanded where it runs, so that it borrows nothing in between.
fn inline(
    scope: &HookScope<'_>,
    closure: &Closure,
    arguments: &[TokenStream],
    output: Option<&TokenStream>,
) -> Applied {
    let (body, is_async) = (&closure.body, scope.is_async);
    let named =
        closure.parameters.iter().zip(arguments).filter(|(it, _)| !matches!(it, Pat::Wild(_)));
    let parameters = named.map(|(parameter, argument)| {
        let argument = passed_at(argument, ends(parameter).0);
        // Through a call, since clippy takes a plain `let _error = &error` for a statement with no effect.
        code!(let #parameter = ::core::convert::identity(#argument);)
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
    let code = prologue::render(
        &scope.prologue,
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
