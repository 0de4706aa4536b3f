//! One clock's faults, and the calls that it has seen.

use std::any::Any;
use std::boxed::Box;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::format;
use std::string::String;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

use super::Fault;
use super::record::Record;
use super::script::{Script, listed};
use super::trial::Trial;
use crate::guards::per_key::Keyed;

#[derive(Clone, Default)]
pub(crate) struct Injector(Arc<Mutex<State>>);

#[derive(Default)]
pub(super) struct State {
    /// Until a test asks for something, calls are not recorded and take their usual path.
    pub is_active: bool,
    pub script: Script,
    pub trial: Option<Trial>,
    /// In the order in which they began.
    pub calls: Vec<Record>,
    /// The last call at each address. A call stays in place, and has no room for a number.
    pub by_address: BTreeMap<usize, usize>,
    /// The requests of HTTP calls that have yet to begin, by address.
    pub requests: BTreeMap<usize, String>,
    pub calls_by_function: BTreeMap<&'static str, u32>,
    /// The first fault that could not be carried out.
    pub failure: Option<String>,
    twins: BTreeMap<usize, &'static (dyn Any + Send + Sync)>,
}

std::thread_local! {
    static CURRENT: RefCell<Option<Injector>> = const { RefCell::new(None) };
    /// The call whose body this thread is running.
    pub(super) static ENCLOSING: Cell<Option<usize>> = const { Cell::new(None) };
}

impl Injector {
    /// A retried function may run in a thread-local's destructor, after `CURRENT` is gone.
    pub fn active() -> Option<Self> {
        let current = CURRENT.try_with(|current| current.borrow().clone()).ok()?;
        current.filter(|injector| injector.state().is_active)
    }

    pub(super) fn run<R>(&self, code: impl FnOnce() -> R) -> R {
        struct Restore(Option<Injector>, Option<usize>);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
                ENCLOSING.set(self.1);
            }
        }

        let outer = Restore(CURRENT.replace(Some(self.clone())), ENCLOSING.get());
        if !outer.0.as_ref().is_some_and(|outer| Arc::ptr_eq(&outer.0, &self.0)) {
            ENCLOSING.set(None);
        }
        code()
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn script(&self, change: impl FnOnce(&mut Script)) {
        let mut state = self.state();
        state.is_active = true;
        change(&mut state.script);
    }

    /// Names a call that has yet to begin by its HTTP request.
    #[allow(dead_code, reason = "only some clients' features make one")]
    pub fn name_request<Call>(&self, call: &Call, method: impl Display, path: &str) {
        self.state().requests.insert(std::ptr::from_ref(call).addr(), format!("{method} {path}"));
    }

    /// Whether this is one of a sweep's runs with a fault.
    pub fn is_on_trial(&self) -> bool {
        self.state().trial.is_some()
    }

    /// This run's own stand-in for a guard. It is leaked, since a call borrows it.
    pub fn twin<Guard: Keyed>(
        &self,
        guard: &Guard,
        is_alike: fn(&Guard, &Guard) -> bool,
    ) -> &'static Guard {
        let address = std::ptr::from_ref(guard).addr();
        let known = self.state().twins.get(&address).copied().and_then(|it| it.downcast_ref());
        // Another guard may have taken the address.
        known.filter(|twin| is_alike(twin, guard)).unwrap_or_else(|| {
            let twin = &*Box::leak(Box::new(guard.unused_twin()));
            self.state().twins.insert(address, twin);
            twin
        })
    }

    /// Panics, and remembers why, since a task or a thread may swallow the panic.
    pub(super) fn fail(&self, message: &str) -> ! {
        self.state().failure.get_or_insert_with(|| message.into());
        panic!("{message}");
    }
}

impl State {
    /// The fault, if any, for the attempt of a call that is beginning, or for its second copy.
    pub fn draw(&mut self, call: usize) -> Option<Fault> {
        let of_trial = self.trial.as_mut().and_then(|trial| trial.draw(&self.calls[call]));
        of_trial.or_else(|| self.script.next_fault(&self.calls[call].name))
    }

    /// What would otherwise let a test pass without its faults. It is given only once.
    pub fn take_problem(&mut self) -> Option<String> {
        let unmatched = std::mem::take(&mut self.script.unmatched);
        if self.failure.is_some() || unmatched.is_empty() {
            return self.failure.take();
        }
        let names = listed(unmatched.iter());
        let seen = listed(self.calls.iter().filter(|it| it.attempts > 0).map(|it| &it.name));
        Some(if seen.is_empty() {
            format!("no call matched {names}: no retried call ran inside `run` or `run_async`")
        } else {
            format!("no call matched {names}: the calls on this clock were of {seen}")
        })
    }
}

impl Drop for State {
    fn drop(&mut self) {
        raise(self.take_problem());
    }
}

/// For a destructor, in which a second panic would abort.
pub(super) fn raise(problem: Option<String>) {
    if let Some(problem) = problem.filter(|_| !std::thread::panicking()) {
        panic!("{problem}");
    }
}
