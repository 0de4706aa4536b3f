//! The virtual clock that a test has put this thread on.

use std::any::Any;
use std::boxed::Box;
use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Moment;
use super::timeline::Timeline;

/// Clones share one timeline.
#[derive(Clone, Debug)]
pub(crate) struct Simulation(Arc<Mutex<Timeline>>);

std::thread_local! {
    static CURRENT: RefCell<Option<Simulation>> = const { RefCell::new(None) };
}

impl Simulation {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Timeline::new(Moment::now(), seed))))
    }

    /// A retried function may run in a thread-local's destructor, after `CURRENT` is gone.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|current| current.borrow().clone()).ok()?
    }

    pub fn run<R>(&self, code: impl FnOnce() -> R) -> R {
        struct Restore(Option<Simulation>);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }

        let _outer = Restore(CURRENT.replace(Some(self.clone())));
        code()
    }

    /// This clock's own stand-in for a `static`. It is leaked, since it must live as long.
    pub fn own<Static, T: Any + Send + Sync>(
        &self,
        original: &'static Static,
        make: impl FnOnce() -> T,
    ) -> &'static T {
        let address = std::ptr::from_ref(original).addr();
        let known = self.timeline().statics.get(&address).copied();
        // Made outside the lock, since `make` may look at the clock.
        let own = known.unwrap_or_else(|| {
            let leaked = Box::leak(Box::new(make()));
            *self.timeline().statics.entry(address).or_insert(leaked)
        });
        own.downcast_ref().expect("a static has one stand-in, of one type")
    }

    /// Records a wait between attempts, and gives the moment at which it ends.
    pub fn begin_wait(&self, wait: Duration) -> Moment {
        let mut timeline = self.timeline();
        timeline.waits.push(wait);
        timeline.now.after(wait)
    }

    /// Wakers run after the lock is released, since an executor may poll from inside one.
    pub fn advance_to(&self, moment: Moment) {
        let due = self.timeline().advance_to(moment);
        due.into_iter().for_each(std::task::Waker::wake);
    }

    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
