//! The one template. The runtime decides everything, and this only puts the user's code where the
//! runtime asks for it. An option that is not used adds nothing.
//!
//! ```text
//! let mut call = awaiting().SETTINGS;              blocking().SETTINGS.run(|step| match step {
//! loop {                                               Attempt => BODY,
//!     let tried = call.attempt(BODY).await;            Review(call, tried) => REVIEW,
//!     REVIEW                                       })
//! }
//!
//! REVIEW:  let error = match tried { Ok(value) => finish(call.succeed(value)), Err(error) => error };
//!          if call.settle(POLICY, JUDGEMENT) { ON_RETRY }
//!          if let Some(outcome) = call.commit(error) { finish(outcome) }
//! ```
//!
//! With no hook to put in it, the review is left to the runtime, which is given only
//! `|error| (POLICY, JUDGEMENT)`. That takes a third off the time to compile the function.

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::hooks::Hooks;
use super::opening::{self, Scope};
use super::{Settings, judge};
use crate::analyse::Call;

pub struct Template<'a> {
    pub call: &'a Call<'a>,
    pub settings: &'a Settings,
    pub is_type_inferred: bool,
}

impl Template<'_> {
    /// Makes `__call`, and `__attempt` if anything is given one.
    pub fn start(&self) -> TokenStream {
        let Call { options, returns, is_async, .. } = self.call;
        let (make, ty) = (if *is_async { code!(awaiting) } else { code!(blocking) }, &returns.ty);
        let (has_sleep, settings) = (options.sleep.is_some(), &self.settings.methods);
        let attempt =
            self.call.has_attempt().then(|| code!(let mut __attempt = __call.first_attempt();));
        code! {
            let mut __call = __retry::#make::<__RetrySite, #ty, _, #has_sleep>() #settings;
            #attempt
        }
    }

    /// An expression for the call's outcome.
    pub fn rounds_and_ending(&self) -> TokenStream {
        let (rounds, hooks) = (self.rounds(), self.hooks());
        let (on_give_up, fallback) = (hooks.on_give_up(), hooks.fallback());
        if on_give_up.is_none() && fallback.is_none() {
            return rounds;
        }
        let fallback =
            fallback.unwrap_or_else(|| code!(__returns.join(::core::result::Result::Err(__error))));
        code!('__ended: {
            let __returns = __call.returns();
            let __error = match __returns.split(#rounds) {
                ::core::result::Result::Ok(__value) => {
                    break '__ended __returns.join(::core::result::Result::Ok(__value));
                }
                ::core::result::Result::Err(__error) => __error,
            };
            #on_give_up
            #fallback
        })
    }

    fn rounds(&self) -> TokenStream {
        let body = self.body();
        if self.call.is_hookless() && !self.is_type_inferred {
            return self.rounds_without_review(&body);
        }
        if self.call.is_async {
            let review = self.review(&self.awaited(&body), |outcome| code!(break #outcome));
            return code!(loop { #review });
        }
        let finish = |outcome| code!(return __retry::Reply::Outcome(#outcome));
        let review = self.review(&code!(__tried), finish);
        code! {
            __call.run(#[cfg_attr(not(debug_assertions), inline(always))] |__step| match __step {
                __retry::Step::Attempt => __retry::Reply::Outcome(__retry::once(#body)),
                __retry::Step::Review(__call, __tried) => { #review __retry::Reply::Again }
            })
        }
    }

    fn rounds_without_review(&self, body: &TokenStream) -> TokenStream {
        let (policy, judgement) =
            (&self.settings.plan, judge::judgement(self.call, &self.hooks(), &code!(__error)));
        let judge = code!(|__error, __own| (#policy, #judgement));
        if !self.call.is_async {
            return code!(__call.run_judged(#body, #judge));
        }
        code!(loop {
            if let __retry::Reply::Outcome(__outcome) = __call.round(#body, #judge).await {
                break __outcome;
            }
        })
    }

    fn review(
        &self,
        tried: &TokenStream,
        finish: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (hooks, plan) = (self.hooks(), &self.settings.plan);
        let success = finish(code!(__call.succeed(__value)));
        let success = match hooks.until() {
            Some(is_ready) => code!({ if #is_ready { #success; } __call.reject(__value) }),
            None => success,
        };
        let judgement = self.judgement(&code!(&__error));
        let attempt = self.attempt(&code!(&mut));
        let settle = code!(__call.settle(#plan, __judgement, #attempt));
        let (settle, mutability) = match hooks.on_retry() {
            Some((on_retry, can_fail)) => {
                (code!(if #settle { #on_retry }), can_fail.then(|| code!(mut)))
            }
            None => (code!(let _ = #settle;), None),
        };
        let commit = match &self.settings.log_error {
            Some((span, is_wanted)) => {
                code_at!(*span=> __call.commit_with_text(__error, #attempt, #is_wanted))
            }
            None => code!(__call.commit(__error, #attempt)),
        };
        let (give_up, sleep) = (finish(code!(__outcome)), hooks.sleep());
        let infer =
            self.is_type_inferred.then(|| code!(__retry::inferred(&__error).settle_type();));
        let decision = code! {
            let #mutability __error = match #tried {
                ::core::result::Result::Ok(__value) => #success,
                ::core::result::Result::Err(__error) => __error,
            };
            #infer
            let __judgement = #judgement;
            #settle
            if let ::core::option::Option::Some(__outcome) = #commit { #give_up; }
        };
        // The braces end the error's scope, so that it need not be `Send` for the sleep.
        if sleep.is_some() { code!({ #decision } #sleep) } else { decision }
    }

    /// A closure in a sync call, and a future in an async one.
    fn body(&self) -> TokenStream {
        let Call { options, returns, is_async, body, opening, .. } = self.call;
        let name = options.attempt.iter().map(|name| &name.value);
        let aim = self.is_type_inferred.then(|| {
            code!(if false {
                return __types.outcome();
            })
        });
        let scope = Scope {
            parameters: code!(#aim #(let #name = &__attempt;)*),
            block: body.to_token_stream(),
            output: Some(&returns.ty),
            is_async: *is_async,
            span: body.span(),
        };
        opening::render(opening, scope)
    }

    fn awaited(&self, body: &TokenStream) -> TokenStream {
        let Some(hedge) = &self.settings.hedge else {
            return code!(__call.attempt(#body).await);
        };
        let (attempt, checks) = (self.attempt(&code!(&)), judge::hedge_checks(self.call));
        let judgement = self.judgement(&code!(__error));
        code!(__call.hedged_attempt(#hedge, #attempt, || #body, |__call, __error| { #checks #judgement }).await)
    }

    fn judgement(&self, error: &TokenStream) -> TokenStream {
        let judgement = judge::judgement(self.call, &self.hooks(), error);
        if self.call.options.attempt_timeout.is_none() {
            return judgement;
        }
        code!({ let __own = __call.own_error(); #judgement })
    }

    fn attempt(&self, borrow: &TokenStream) -> TokenStream {
        if self.call.has_attempt() {
            code!(::core::option::Option::Some(#borrow __attempt))
        } else {
            code!(::core::option::Option::None)
        }
    }

    fn hooks(&self) -> Hooks<'_> {
        Hooks { call: self.call, settings: self.settings, is_type_inferred: self.is_type_inferred }
    }
}
