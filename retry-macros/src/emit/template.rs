//! The one template. The runtime decides everything, and this only puts the user's code where the
//! runtime asks for it. An option that is not used adds nothing.
//!
//! ```text
//! let returns = awaiting::<RETURN_TYPE>();
//! let mut call = Call::new(SETTINGS);
//! loop {
//!     let error = match returns.split(call.attempt(BODY).await, &mut call) {
//!         Ok(value) => break returns.succeed(value, &mut call),
//!         Err(error) => error,
//!     };
//!     if call.decide(POLICY, JUDGEMENT) { ON_RETRY }
//!     if call.stops() { ON_GIVE_UP; break FALLBACK }
//! }
//! ```

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::hooks::Hooks;
use super::opening::{self, Scope};
use super::{Settings, faults, judge};
use crate::analyse::Call;

pub struct Template<'a> {
    pub call: &'a Call<'a>,
    pub settings: &'a Settings,
    pub is_type_inferred: bool,
}

impl Template<'_> {
    /// Makes `__returns` and `__call`.
    pub fn start(&self) -> TokenStream {
        let Call { options, returns, is_async, .. } = self.call;
        let (make, ty) = (if *is_async { code!(awaiting) } else { code!(blocking) }, &returns.ty);
        let (has_sleep, start) = (options.sleep.is_some(), &self.settings.start);
        code!(let __returns = __retry::#make::<#ty, _, #has_sleep>(); #start)
    }

    /// An expression for the call's outcome.
    pub fn attempts(&self) -> TokenStream {
        let (attempt, decision) = (self.attempt(), self.decision());
        let wait = self.waits_in_loop().then(|| code!(__call.wait_to_retry();));
        match (self.hooks().sleep(), wait) {
            (None, None) => code!(loop { #attempt #decision }),
            // The braces drop the error first, so that nothing it holds is kept through the wait.
            (sleep, wait) => code!(loop { { #attempt #decision } #sleep #wait }),
        }
    }

    /// Any other call takes its wait as the next attempt begins, where a guard may refuse that.
    fn waits_in_loop(&self) -> bool {
        !self.call.is_async && self.call.options.refusal_source().is_none()
    }

    /// Statements that leave the loop with a success, or make `__error`.
    fn attempt(&self) -> TokenStream {
        let (hooks, ran, hold) = (self.hooks(), self.run_body(), self.hold());
        let ran = faults::or_fault(ran, self.call.returns.error, self.is_type_inferred);
        let split = match &hold {
            Some(hold) => code!(__returns.split_or(#ran, &mut __call, #hold)),
            None => code!(__returns.split(#ran, &mut __call)),
        };
        let success = code!(break __returns.succeed(__value, &mut __call));
        let success = match hooks.until() {
            Some(is_ready) => {
                code!({ if #is_ready { #success; } __error = __returns.reject(__value, &mut __call, #hold); })
            }
            None => success,
        };
        let mutability = hooks.may_replace_error().then(|| code!(mut));
        // As the value of a `match` with a `break` in it, an error type that nothing states would
        // become `!`, and fail every bound.
        let attempt = code! {
            let #mutability __error;
            match #split {
                ::core::result::Result::Ok(__value) => #success,
                ::core::result::Result::Err(__failure) => __error = __failure,
            }
        };
        if self.call.options.attempt.is_none() {
            return attempt;
        }
        let plan = &self.settings.plan;
        code!(let __attempt = __call.next_attempt(#plan); #attempt __call.attempt_failed(__attempt);)
    }

    /// Statements that judge `__error`, run the hooks, and leave the loop if the call ends.
    fn decision(&self) -> TokenStream {
        let (hooks, plan) = (self.hooks(), &self.settings.plan);
        let keep_text = (self.call.options.refusal_source())
            .map(|_| code!(__retry::Text(&__error).keep_in(&mut __call);));
        let judgement = judge::judgement(self.call, &hooks);
        let decide = code!(let __judgement = #judgement;);
        let timed_out = (self.hold().filter(|_| hooks.may_be_cancelled()))
            .map(|hold| code!(__error = __returns.after_timed_hooks(__error, &__call, #hold);));
        let stops = match &self.settings.log_error {
            Some((span, is_wanted)) => {
                code_at!(*span=> __call.stops_showing(__retry::logged(&__error, #is_wanted)))
            }
            None => code!(__call.stops()),
        };
        let proposal = match hooks.on_retry() {
            Some(on_retry) => code!(if __call.decide(#plan, __judgement) { #on_retry }),
            None => code!(__call.decide(#plan, __judgement);),
        };
        let on_give_up = hooks.on_give_up();
        let outcome = hooks.fallback().unwrap_or_else(|| code!(__returns.give_up(__error)));
        code!(#keep_text #decide #proposal #timed_out if #stops { #on_give_up break #outcome; })
    }

    /// An `Option` of the body's outcome, which is `None` if the attempt was refused or cancelled.
    fn run_body(&self) -> TokenStream {
        let (options, body) = (self.call.options, self.body());
        if let Some(hedge) = &self.settings.hedge {
            let attempt = match options.attempt {
                Some(_) => code!(::core::option::Option::Some(&__attempt)),
                None => code!(::core::option::Option::None),
            };
            let judge = judge::copy_judge(self.call, &self.hooks());
            return code!(__returns.hedged_attempt(&mut __call, #hedge, #attempt, || #body, #judge).await);
        }
        let watches = self.settings.watches_for_writes;
        match (self.call.is_async, options.limits_attempts()) {
            (false, _) if self.waits_in_loop() => code!(__call.run::<#watches, _>(#body)),
            (false, _) => code!(__call.run_guarded(#body)),
            (true, false) => code!(__call.attempt::<#watches, _>(#body).await),
            (true, true) => code!(__call.attempt_limited(#body).await),
        }
    }

    /// A closure in a sync call, and a future in an async one.
    fn body(&self) -> TokenStream {
        let Call { options, returns, is_async, body, opening, .. } = self.call;
        let name = options.attempt.iter().map(|name| &name.value);
        let aim = self.is_type_inferred.then(|| {
            code!(if false {
                return __aim.outcome();
            })
        });
        let scope = Scope {
            parameters: code!(#aim #(let #name = &__attempt;)*),
            block: body.to_token_stream(),
            output: Some(&returns.ty),
            is_async: *is_async,
            span: body.span(),
        };
        let code = opening::render(opening, scope);
        if self.is_type_inferred { code!({ let __aim = __returns.aim(); #code }) } else { code }
    }

    /// The function from a `RetryError` to the call's error, if any option can give one.
    fn hold(&self) -> Option<TokenStream> {
        let key = self.call.options.retry_error_source()?;
        Some(code_at!(key.span()=> __retry::HoldsRetryError::hold))
    }

    fn hooks(&self) -> Hooks<'_> {
        Hooks { call: self.call, is_type_inferred: self.is_type_inferred }
    }
}
