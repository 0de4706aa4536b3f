//! The loop. An option that is not used adds nothing to it.
//!
//! ```text
//! let error = loop {
//!     let wait = {
//!         let (error, failure) = run one attempt, returning on success;
//!         ask the runtime what follows; break with the error if nothing does
//!     };                          // the error is dropped here, before the wait
//!     sleep(wait);
//! };
//! on_give_up; fallback, or return the error
//! ```

use proc_macro2::TokenStream;

use super::scope::{Invocation, Scopes};
use super::settings::Settings;
use super::{Context, judge};

struct Loop<'a> {
    context: Context<'a>,
    settings: &'a Settings,
    scopes: &'a Scopes,
    deadlines: TokenStream,
    has_hooks: bool,
}

pub fn expand(context: Context<'_>, settings: &Settings, scopes: &Scopes) -> TokenStream {
    let options = context.options;
    let has_deadlines = options.policy.is_some()
        || options.max_elapsed.is_some()
        || options.total_timeout.is_some();
    let this = Loop {
        context,
        settings,
        scopes,
        deadlines: if has_deadlines { code!(__deadlines) } else { code!(__retry::Deadlines::NONE) },
        has_hooks: scopes.on_retry.is_some() || scopes.on_give_up.is_some(),
    };
    let (locals, attempt, decision, wait, ending) =
        (this.locals(has_deadlines), this.attempt(), this.decision(), this.wait(), this.ending());
    let count = this.has_attempt().then(|| code!(__retry::next_attempt(&mut __attempt);));
    code! {
        #locals
        let __error = '__call: loop {
            let __wait = {
                #attempt
                #decision
            };
            #wait
            #count
        };
        #ending
    }
}

impl Loop<'_> {
    fn has_attempt(&self) -> bool {
        self.has_hooks || self.context.options.attempt.is_some()
    }

    fn locals(&self, has_deadlines: bool) -> TokenStream {
        let Settings { name, policy, total_timeout, guards, .. } = self.settings;
        let deadlines = &self.deadlines;
        let call = if self.context.is_async() { code!(AsyncCall) } else { code!(SyncCall) };
        let returns = &self.context.returns.ty;
        let mut locals = code! {
            let __shape = __retry::shape::<#returns, _>();
            let mut __call = __retry::#call::begin(#name);
        };
        if has_deadlines {
            let total_timeout = total_timeout
                .as_ref()
                .map_or_else(|| code!(__retry::None), |limit| code!(__retry::Some(#limit)));
            locals.extend(
                code!(let __deadlines = __retry::Deadlines::start(&#policy, #total_timeout);),
            );
        }
        if self.has_attempt() {
            locals.extend(code!(let mut __attempt = __retry::first_attempt(#deadlines);));
        }
        if guards.breaker.is_some() {
            locals.extend(code!(let mut __permit = __retry::Permit::NONE;));
        }
        if guards.budget.is_some() {
            locals.extend(code!(let mut __token = __retry::Token::NONE;));
        }
        if let Some(option) = self.context.options.retry_error_source() {
            // Named once, so that a missing `From<RetryError>` is one error.
            locals.extend(code_at!(option.span()=> let __hold = __retry::HoldsRetryError::hold;));
        }
        locals
    }

    /// Returns on success, and otherwise sets `__error` and `__failure`.
    fn attempt(&self) -> TokenStream {
        let (run, success) = (self.run(), self.success());
        let failure = judge::failure(self.context, self.scopes);
        let error = code! {
            let __outcome = #run;
            let __error = match __shape.split(__outcome) {
                __retry::Ok(__value) => { #success }
                __retry::Err(__error) => __error,
            };
            let __failure = #failure;
        };
        if self.context.options.retry_error_source().is_none() {
            return error;
        }
        let (gates, timeouts_repeat) = (self.gates(), judge::timeouts_repeat(self.context.options));
        code! {
            let (mut __error, __failure) = '__failed: {
                let __cause = '__no_error: {
                    #gates
                    #error
                    break '__failed (__error, __failure);
                };
                (__hold(__call.error_for(__cause)), __retry::Failure::of(__cause, #timeouts_repeat))
            };
        }
    }

    /// What can refuse an attempt before the bulkhead does.
    fn gates(&self) -> TokenStream {
        let breaker = self.settings.guards.breaker.iter();
        let too_late = self.settings.total_timeout.as_ref().map(|_| {
            code! {
                if __call.is_too_late() { break '__no_error __retry::Cause::TooLate; }
            }
        });
        code! {
            #(if !__permit.admits(#breaker) { break '__no_error __retry::Cause::CircuitOpen; })*
            #too_late
        }
    }

    /// An expression that runs the body once, holding its place in the bulkhead meanwhile.
    fn run(&self) -> TokenStream {
        let (Settings { guards, attempt_timeout, total_timeout, .. }, deadlines) =
            (self.settings, &self.deadlines);
        let attempt = &self.scopes.attempt;
        let due = match (attempt_timeout, total_timeout) {
            (Some(limit), _) => Some(code!(#deadlines.of_attempt(#limit))),
            (None, Some(_)) => Some(code!(#deadlines.of_call())),
            (None, None) => None,
        };
        let run = match due {
            Some(due) => code!({
                let __due = #due;
                match __retry::within(__due, __retry::pin!(#attempt)).await {
                    __retry::Some(__outcome) => __outcome,
                    __retry::None => break '__no_error #deadlines.timeout_at(__due),
                }
            }),
            None if self.context.is_async() => code!(#attempt.await),
            None => attempt.clone(),
        };
        if guards.bulkhead.is_none() && guards.budget.is_none() {
            return run;
        }
        let (bulkhead, spend) =
            (guards.bulkhead.iter(), guards.budget.as_ref().map(|_| code!(__token.spend();)));
        code!({
            #(let __retry::Some(__place) = __retry::Place::take(#bulkhead) else {
                break '__no_error __retry::Cause::BulkheadFull;
            };)*
            #spend
            #run
        })
    }

    fn success(&self) -> TokenStream {
        let until = self.scopes.until.iter();
        let (breaker, budget) =
            (self.settings.guards.breaker.iter(), self.settings.guards.budget.iter());
        code! {
            #(if !#until { break '__no_error __retry::Cause::NotReady; })*
            __call.succeeded();
            #(__permit.call_succeeded(#breaker);)*
            #(__retry::Token::call_succeeded(#budget);)*
            return __shape.join(__retry::Ok(__value));
        }
    }

    /// An expression that gives the wait, or leaves the loop.
    fn decision(&self) -> TokenStream {
        let (Settings { name, policy, guards, log_error, .. }, deadlines) =
            (self.settings, &self.deadlines);
        let (policy, own_waits) = if self.settings.has_schedule {
            (code!(__schedule.applied_to(#policy)), code!(__schedule.own_waits()))
        } else {
            (policy.clone(), code!(__retry::None))
        };
        let (breaker, budget) = (guards.breaker.iter(), guards.budget.iter());
        let hook = match &self.scopes.on_retry {
            Some(hook) => {
                let timed_out = code!(__error = __hold(__decision.hook_timed_out()););
                let run = self.hook(hook, &code!(#deadlines.of_call()), &timed_out);
                Some(
                    code!(if __decision.describe(&mut __attempt) { #run __decision.after_hook(&mut __attempt); }),
                )
            }
            None => self.has_hooks.then(|| code!(__decision.describe(&mut __attempt);)),
        };
        let error_text = match (log_error, &self.context.options.log_error) {
            (Some(wanted), Some(option)) => {
                code_at!(option.key.span()=> __retry::error_text(#wanted, &__error))
            }
            _ => code!(__retry::None),
        };
        code! {
            let mut __decision = __call.progress(#name, #policy, #deadlines).failed(__failure, #own_waits);
            #(__decision.consult_breaker(&mut __permit, #breaker);)*
            #(__decision.consult_budget(&mut __token, #budget);)*
            #hook
            match __decision.announce(#error_text) {
                __retry::Some(__wait) => __wait,
                __retry::None => break '__call __error,
            }
        }
    }

    /// Runs `on_retry` or `on_give_up`. Under a total timeout an async one is cancelled when `due`.
    fn hook(&self, hook: &Invocation, due: &TokenStream, timed_out: &TokenStream) -> TokenStream {
        if !hook.is_future || self.settings.total_timeout.is_none() {
            let output = hook.output();
            return code_at!(hook.span=> __retry::hook_ran(#output););
        }
        let future = &hook.expression;
        code_at! {hook.span=>
            let __finished = __retry::within(#due, __retry::pin!(#future)).await.map(__retry::hook_ran);
            if __finished.is_none() { #timed_out }
        }
    }

    fn wait(&self) -> TokenStream {
        match (&self.scopes.sleep, self.context.is_async()) {
            (None, false) => code!(__retry::block(__wait);),
            (None, true) => code!(__retry::sleep(__wait).await;),
            (Some(sleep), false) => {
                let call = &sleep.expression;
                code_at!(sleep.span=> if __retry::own_sleep_runs(__wait) { __retry::hook_ran(#call); })
            }
            (Some(sleep), true) => {
                let future = &sleep.expression;
                code_at!(sleep.span=> if __retry::own_async_sleep_runs(__wait).await { let _ = #future.await; })
            }
        }
    }

    /// The guards hear of the outcome first, since what follows may be slow.
    fn ending(&self) -> TokenStream {
        let Settings { guards, total_timeout, .. } = self.settings;
        let deadlines = &self.deadlines;
        let permit = guards.breaker.as_ref().map(|_| code!(__retry::drop(__permit);));
        let token = guards.budget.as_ref().map(|_| code!(__retry::drop(__token);));
        let due = code!(#deadlines.of_last_hook(#total_timeout));
        let hook =
            self.scopes.on_give_up.as_ref().map(|hook| self.hook(hook, &due, &TokenStream::new()));
        let result = self
            .scopes
            .fallback
            .clone()
            .unwrap_or_else(|| code!(__shape.join(__retry::Err(__error))));
        code!(#permit #token #hook #result)
    }
}
