//! The one template. The runtime decides everything, and this only puts the user's code where the
//! runtime asks for it. An option that is not used adds nothing.
//!
//! ```text
//! let mut call = Call::new(SETTINGS);
//! loop {
//!     (&mut call).await;                          takes the wait that is due, and asks the guards
//!     let error = match BODY.await {
//!         Ok(value) => { call.succeed(); break Ok(value) }
//!         Err(error) => error,
//!     };
//!     if call.decide(POLICY, JUDGEMENT) { ON_RETRY }
//!     if call.stops() { ON_GIVE_UP; break FALLBACK }
//! }
//! ```

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::hooks::Hooks;
use super::prologue::{self, Scope};
use super::{Settings, faults, judge};
use crate::analyse::Call;
use crate::parse::Options;

pub struct Template<'a> {
    pub call: &'a Call<'a>,
    pub settings: &'a Settings,
    pub is_type_inferred: bool,
}

impl Template<'_> {
    /// Makes `__call`, and `__returns` if anything needs it.
    pub fn start(&self) -> TokenStream {
        let Call { options, returns, .. } = self.call;
        let needs_returns = !returns.is_result
            || options.hedge.is_some()
            || self.hooks().on_retry_can_fail()
            || faults::ARE_INJECTED;
        let (ty, start) = (&returns.ty, &self.settings.start);
        let returns = needs_returns.then(|| code!(let __returns = __retry::returns::<#ty, _>();));
        code!(#returns #start)
    }

    /// An expression for the call's outcome.
    pub fn attempts(&self) -> TokenStream {
        let attempt = self.attempt();
        match self.hooks().sleep() {
            None => code!(loop { #attempt }),
            // The braces drop the error first, so that nothing it holds is kept through the wait.
            Some(sleep) => code!(loop { { #attempt } #sleep }),
        }
    }

    /// Statements that make one attempt, and leave the loop if it ends the call.
    fn attempt(&self) -> TokenStream {
        let (hooks, result, decision) = (self.hooks(), self.result(), self.decision());
        let value = self.outcome(code!(__retry::Ok(__value)));
        let mut success = code!({ __call.succeed(); break #value; });
        if let Some(is_ready) = hooks.until() {
            let error = self.own_error();
            success = code!({ if #is_ready #success __call.not_ready(__value); __error = #error; });
        }
        let mutability = hooks.may_replace_error().then(|| code!(mut));
        let Options { until, attempt, .. } = self.call.options;
        // This is less to compile, but a hook that awaited here would hold the whole `Result`.
        if until.is_none() && attempt.is_none() && !self.call.has_async_hook() {
            return code!(match #result {
                __retry::Ok(__value) => #success
                __retry::Err(#mutability __error) => { #decision }
            });
        }
        let plan = &self.settings.plan;
        let lend = attempt.as_ref().map(|_| code!(let __attempt = __call.next_attempt(#plan);));
        let take_back = attempt.as_ref().map(|_| code!(__call.attempt_failed(__attempt);));
        code! {
            #lend
            let #mutability __error;
            match #result {
                __retry::Ok(__value) => #success
                __retry::Err(__failure) => __error = __failure,
            }
            #take_back #decision
        }
    }

    /// An expression that begins an attempt, runs the body if it may, and gives a `Result`.
    fn result(&self) -> TokenStream {
        let Call { options, is_async, returns, .. } = self.call;
        let refused = match options.refusal_source() {
            Some(_) => {
                let error = self.own_error();
                code!(__retry::Err(#error))
            }
            None => code!(__retry::never()),
        };
        let or_refused = |ran| {
            let ran = faults::or_fault(ran, returns.error, self.is_type_inferred);
            let result = self.as_result(code!(__outcome));
            code!(match #ran {
                __retry::Some(__outcome) => #result,
                __retry::None => #refused,
            })
        };
        let is_watched = options.may_guard_a_write() || faults::ARE_INJECTED;
        let result = match &self.settings.hedge {
            Some(hedge) => return or_refused(self.body(|body| self.hedged(hedge, &body))),
            None if *is_async && options.limits_attempts() => {
                return or_refused(self.body(|body| code!(__call.attempt_limited(#body).await)));
            }
            None if !is_async && (options.limits_attempts() || is_watched) => {
                return or_refused(self.body(|body| code!(__call.run(#body))));
            }
            None if is_watched => or_refused(self.body(|body| code!(__call.watch(#body).await))),
            None if *is_async => self.as_result(self.body(|body| code!(#body.await))),
            // Kept out of the loop, so that the optimiser meets the body only once.
            None => self.as_result(self.body(|body| code!(__retry::once(#[inline(never)] #body)))),
        };
        let may_run = if *is_async { code!((&mut __call).await) } else { code!(__call.begin()) };
        match options.refusal_source() {
            Some(_) => code!(if #may_run { #result } else { #refused }),
            None => code!({ #may_run; #result }),
        }
    }

    fn hedged(&self, hedge: &TokenStream, body: &TokenStream) -> TokenStream {
        let attempt = match self.call.options.attempt {
            Some(_) => code!(__retry::Some(&__attempt)),
            None => code!(__retry::None),
        };
        let judge = judge::copy_judge(self.call, &self.hooks());
        code!(__returns.hedged_attempt(&mut __call, #hedge, #attempt, || #body, #judge).await)
    }

    /// Statements that judge `__error`, run the hooks, and leave the loop if the call ends.
    fn decision(&self) -> TokenStream {
        let Options { except, when, on_retry, log_error, .. } = self.call.options;
        let (hooks, Settings { policy, plan, .. }) = (self.hooks(), self.settings);
        let noted = match self.call.options.refusal_source() {
            Some(_) => Some(code!(__retry::Text(&__error).keep_in(&mut __call);)),
            // The call may be cancelled in the hook, and must know by then that it has failed.
            None => when.as_ref().map(|_| code!(__call.note_error();)),
        };
        let on_give_up = hooks.on_give_up();
        let last_error = || self.outcome(code!(__retry::Err(__error)));
        let outcome = hooks.fallback().unwrap_or_else(last_error);

        let has_steps_between = except.is_some()
            || when.is_some()
            || on_retry.is_some()
            || log_error.is_some()
            || hooks.may_be_cancelled()
            || self.call.options.computed_schedule().is_some();
        if !has_steps_between {
            let gives_up = judge::gives_up(self.call, &hooks, policy);
            return code!(#noted if let __retry::Some(__error) = #gives_up { #on_give_up break #outcome; });
        }

        let judgement = judge::judgement(self.call, &hooks);
        let decide = code!(__call.decide(#plan, __judgement));
        let proposal = match hooks.on_retry() {
            Some(on_retry) => code!(if #decide { #on_retry }),
            None => code!(#decide;),
        };
        let timed_out = hooks.may_be_cancelled().then(|| {
            let error = self.own_error();
            code!(if __call.hook_timed_out() { __error = #error; })
        });
        let stops = match &self.settings.log_error {
            Some((span, is_wanted)) => {
                code_at!(*span=> __call.stops_showing(__retry::logged(&__error, #is_wanted)))
            }
            None => code!(__call.stops()),
        };
        code! {
            #noted
            let __judgement = #judgement;
            #proposal #timed_out
            if #stops { #on_give_up break #outcome; }
        }
    }

    /// Gives `run` a closure in a sync call, and a future in an async one.
    fn body(&self, run: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let Call { options, returns, is_async, body, prologue, .. } = self.call;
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
        let code = prologue::render(prologue, scope);
        match (self.is_type_inferred, &options.hedge) {
            (false, _) => run(code),
            // Each copy needs its own.
            (true, Some(_)) => run(code!({ let __aim = __returns.aim(); #code })),
            (true, None) => {
                let ran = run(code);
                code!({ let __aim = __returns.aim(); #ran })
            }
        }
    }

    fn as_result(&self, outcome: TokenStream) -> TokenStream {
        if self.call.returns.is_result {
            outcome
        } else {
            code!(__returns.split(#outcome, &mut __call))
        }
    }

    fn outcome(&self, result: TokenStream) -> TokenStream {
        if self.call.returns.is_result { result } else { code!(__returns.join(#result)) }
    }

    /// The call's error, made from a `RetryError`, if any option can give one.
    fn own_error(&self) -> Option<TokenStream> {
        let key = self.call.options.retry_error_source()?;
        Some(code_at!(key.span()=> __retry::HoldsRetryError::own_error(&__call)))
    }

    fn hooks(&self) -> Hooks<'_> {
        Hooks { call: self.call }
    }
}
