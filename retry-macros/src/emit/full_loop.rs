//! The loop of a call that has hooks, guards or timeouts.
//!
//! ```text
//! let result = loop {
//!     let wait = {
//!         run one attempt, and leave the loop if it succeeds;
//!         ask the runtime what follows, and leave the loop with the error if nothing does
//!     };                          // the error is dropped here, before the wait
//!     sleep(wait);
//! };
//! after an error: on_give_up, and the fallback
//! ```

use proc_macro2::TokenStream;

use super::call::Call;
use super::guards::Guards;
use super::judge;
use super::scope::Invocation;
use super::settings::Settings;

impl Call<'_> {
    pub fn full_loop(&self) -> TokenStream {
        let (shape, deadlines) = (self.shape(), self.deadlines());
        let (rounds, ending) = (self.rounds(), self.ending());
        let attempt = self
            .has_attempt()
            .then(|| code!(let mut __attempt = __retry::first_attempt(#deadlines);));
        // Named once, so that a missing `From<RetryError>` is one error.
        let hold = self.context.options.retry_error_source();
        let hold = hold
            .map(|option| code_at!(option.span()=> let __hold = __retry::HoldsRetryError::hold;));
        code! {
            #attempt
            #hold
            let __shape = #shape;
            let __error = match #rounds {
                __retry::Ok(__value) => return __retry::Shape::join(&__shape, __retry::Ok(__value)),
                __retry::Err(__error) => __error,
            };
            #ending
        }
    }

    fn has_hooks(&self) -> bool {
        self.scopes.on_retry.is_some() || self.scopes.on_give_up.is_some()
    }

    fn has_attempt(&self) -> bool {
        self.has_hooks() || self.context.options.attempt.is_some()
    }

    /// An expression that makes attempts until the call has a `Result`.
    fn rounds(&self) -> TokenStream {
        let (attempt, judgement, decision, wait) =
            (self.attempt(), self.judgement(), self.decision(), self.wait());
        let count = self.has_attempt().then(|| code!(__retry::next_attempt(&mut __attempt);));
        let after_failure = |give_up| {
            code! {
                #judgement
                let __retry::Some(__wait) = #decision else { #give_up };
                __wait
            }
        };
        // These two are `__held`. It is dropped as the loop ends, so that the guards hear of the
        // outcome before any slow hook or fallback.
        let Guards { breaker, budget, .. } = &self.settings.guards;
        let permit = if breaker.is_some() { code!(__retry::Permit::NONE) } else { code!(()) };
        let token = if budget.is_some() { code!(__retry::Token::NONE) } else { code!(()) };
        if self.context.is_async() {
            let after_failure = after_failure(code!(break '__call __retry::Err(__error)));
            return code!({
                let mut __held = (#permit, #token);
                let mut __call = __retry::AsyncCall::new();
                let __result = '__call: loop { let __wait = { #attempt #after_failure }; #wait #count };
                __call.finish();
                __result
            });
        }
        let after_failure =
            after_failure(code!(return __retry::Next::Finish(__retry::Err(__error))));
        let inline = code!(#[cfg_attr(not(debug_assertions), inline(always))]);
        code! {
            __retry::run_blocking((#permit, #token), #inline |__held, __step| match __step {
                __retry::Step::Attempt => { #attempt __retry::Next::Recover(__failed) }
                __retry::Step::Recover(__call, __failed) => __retry::out_of_line(|| {
                    let __wait = { #after_failure };
                    #wait
                    #count
                    __retry::Next::Attempt
                }),
            })
        }
    }

    fn can_end_without_error(&self) -> bool {
        self.context.options.retry_error_source().is_some()
    }

    /// Leaves the loop on success. Otherwise `__failed` is the error, or where an attempt can end
    /// without one, a `Result` of the error or that `Cause`.
    fn attempt(&self) -> TokenStream {
        let (run, until) = (self.run(), self.scopes.until.iter());
        let (breaker, budget) =
            (self.settings.guards.breaker.iter(), self.settings.guards.budget.iter());
        let finish = if self.context.is_async() {
            code!(break '__call __retry::Ok(__value))
        } else {
            code!(return __retry::Next::Finish(__retry::Ok(__value)))
        };
        let error = code! {
            let __outcome = #run;
            let __failed = match __retry::Shape::split(&__shape, __outcome) {
                __retry::Ok(__value) => {
                    #(if !#until { break '__no_error __retry::Cause::NotReady; })*
                    #(__held.0.call_succeeded(#breaker);)*
                    #(__retry::Token::call_succeeded(#budget);)*
                    #finish
                }
                __retry::Err(__error) => __error,
            };
        };
        if !self.can_end_without_error() {
            return error;
        }
        let gates = self.gates();
        code! {
            let __failed = '__failed: {
                __retry::Err('__no_error: { #gates #error break '__failed __retry::Ok(__failed) })
            };
        }
    }

    /// Turns `__failed` into `__error` and `__failure`.
    fn judgement(&self) -> TokenStream {
        let failure = judge::failure(self.context, self.scopes, &code!(&__error));
        if !self.can_end_without_error() {
            return code!(let __error = __failed; let __failure = #failure;);
        }
        let timeouts_repeat = judge::timeouts_repeat(self.context.options);
        code! {
            let (mut __error, __failure) = '__judged: {
                let __cause = match { __failed } {
                    __retry::Ok(__error) => '__no_error: {
                        let __failure = #failure;
                        break '__judged (__error, __failure);
                    }
                    __retry::Err(__cause) => __cause,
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
            #(if !__held.0.admits(#breaker) { break '__no_error __retry::Cause::CircuitOpen; })*
            #too_late
        }
    }

    /// An expression that runs the body once, holding its place in the bulkhead meanwhile.
    fn run(&self) -> TokenStream {
        let (Settings { guards, attempt_timeout, total_timeout, .. }, deadlines) =
            (self.settings, self.deadlines());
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
            None => code!(__retry::once(#attempt)),
        };
        if guards.bulkhead.is_none() && guards.budget.is_none() {
            return run;
        }
        let (bulkhead, spend) =
            (guards.bulkhead.iter(), guards.budget.as_ref().map(|_| code!(__held.1.spend();)));
        code!({
            #(let __retry::Some(__place) = __retry::Place::take(#bulkhead) else {
                break '__no_error __retry::Cause::BulkheadFull;
            };)*
            #spend
            #run
        })
    }

    /// An expression that gives the wait, or `None` to give up.
    fn decision(&self) -> TokenStream {
        let (Settings { name, policy, guards, log_error, .. }, deadlines) =
            (self.settings, self.deadlines());
        let (policy, own_waits) = if self.context.options.computed_schedule().is_some() {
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
            None => self.has_hooks().then(|| code!(__decision.describe(&mut __attempt);)),
        };
        let error_text = match (log_error, &self.context.options.log_error) {
            (Some(wanted), Some(option)) => {
                code_at!(option.key.span()=> __retry::error_text(#wanted, &__error))
            }
            _ => code!(__retry::None),
        };
        code!(({
            let __plan = __retry::Plan::new(#name, #policy, #deadlines);
            let mut __decision = __call.failed(__plan, __failure, #own_waits);
            #(__decision.consult_breaker(&mut __held.0, #breaker);)*
            #(__decision.consult_budget(&mut __held.1, #budget);)*
            #hook
            __decision.announce(#error_text)
        }))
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

    /// `on_give_up`, and then the fallback or the error.
    fn ending(&self) -> TokenStream {
        let (deadlines, total_timeout) = (self.deadlines(), &self.settings.total_timeout);
        let due = code!(#deadlines.of_last_hook(#total_timeout));
        let hook =
            self.scopes.on_give_up.as_ref().map(|hook| self.hook(hook, &due, &TokenStream::new()));
        let result = self
            .scopes
            .fallback
            .clone()
            .unwrap_or_else(|| code!(__retry::Shape::join(&__shape, __retry::Err(__error))));
        code!(#hook #result)
    }
}
