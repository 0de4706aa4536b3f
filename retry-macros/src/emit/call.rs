//! The statements that run a call. An option that is not used adds nothing to them.

use proc_macro2::TokenStream;

use super::scope::Scopes;
use super::settings::Settings;
use super::{Context, judge};

pub struct Call<'a> {
    pub context: Context<'a>,
    pub settings: &'a Settings,
    pub scopes: &'a Scopes,
}

impl Call<'_> {
    pub fn expand(&self) -> TokenStream {
        let Settings { name, policy, total_timeout, .. } = self.settings;
        let count = cfg!(feature = "metrics").then(|| code!(__retry::called(#name);));
        let deadlines = self.has_deadlines().then(|| {
            let total_timeout = match total_timeout {
                Some(limit) => code!(__retry::Some(#limit)),
                None => code!(__retry::None),
            };
            code!(let __deadlines = __retry::Deadlines::start(&#policy, #total_timeout);)
        });
        let rounds =
            if self.context.options.is_plain() { self.plain_loop() } else { self.full_loop() };
        code!(#count #deadlines #rounds)
    }

    fn has_deadlines(&self) -> bool {
        let options = self.context.options;
        options.policy.is_some() || options.max_elapsed.is_some() || options.total_timeout.is_some()
    }

    pub fn deadlines(&self) -> TokenStream {
        if self.has_deadlines() { code!(__deadlines) } else { code!(__retry::Deadlines::NONE) }
    }

    pub fn shape(&self) -> TokenStream {
        let returns = &self.context.returns.ty;
        code!(__retry::shape::<#returns, _>())
    }

    /// With nothing to run between attempts, the runtime can hold nearly all of the loop.
    fn plain_loop(&self) -> TokenStream {
        let (Settings { name, policy, .. }, deadlines) = (self.settings, self.deadlines());
        let (shape, attempt, wait) = (self.shape(), &self.scopes.attempt, self.wait());
        let failure = judge::failure(self.context, self.scopes, &code!(__error));
        let judge = code!(|__error| (__retry::Plan::new(#name, #policy, #deadlines), #failure));
        if !self.context.is_async() {
            let sleep = if self.scopes.sleep.is_some() {
                code!(|__wait| { #wait })
            } else {
                code!(__retry::block)
            };
            return code!(__retry::run_plain(#shape, #attempt, #judge, #sleep));
        }
        code! {
            let mut __call = __retry::AsyncCall::new();
            loop {
                let __wait = match __retry::settle(#attempt.await, #shape, &mut __call, #judge) {
                    __retry::Break(__outcome) => return __outcome,
                    __retry::Continue(__wait) => __wait,
                };
                #wait
            }
        }
    }

    /// A statement that takes `__wait`.
    pub fn wait(&self) -> TokenStream {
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
}
