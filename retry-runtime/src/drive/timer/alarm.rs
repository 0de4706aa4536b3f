//! A timer that needs no runtime: one helper thread a process, started at the first wait.
//!
//! The timer libraries keep their thread in a global that a forked child inherits without the
//! thread, so their waits never end there.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::clock::{Instant, Moment};

/// When an alarm is due, and a number that is its alone.
type Key = (Moment, u64);

pub struct Alarm {
    keeper: &'static Keeper,
    /// The number is 0 until the alarm is set.
    key: Key,
}

struct Keeper {
    alarms: Mutex<Alarms>,
    changed: Condvar,
    fork: forkguard::Guard,
    /// A child's own keeper. It cannot reuse this one, whose lock may have been held at the fork.
    after_fork: OnceLock<Box<Keeper>>,
}

struct Alarms {
    wakers: BTreeMap<Key, Waker>,
    last_number: u64,
    /// When the thread next looks by itself. `None` until it has started.
    looks_at: Option<Moment>,
}

impl Alarm {
    #[inline]
    pub fn new(due: Moment) -> Self {
        Self { keeper: Keeper::current(), key: (due, 0) }
    }

    /// Wakers are woken and dropped outside the lock, since either may run a task's own code.
    pub fn poll(&mut self, context: &Context<'_>) -> Poll<()> {
        if self.keeper.is_inherited() {
            *self = Self::new(self.key.0);
        }
        let (keeper, mut waker) = (self.keeper, context.waker().clone());
        let mut alarms = keeper.lock();
        if self.key.1 != 0 {
            let Some(known) = alarms.wakers.get_mut(&self.key) else { return Poll::Ready(()) };
            std::mem::swap(known, &mut waker);
        } else if keeper.look_by(self.key.0, &mut alarms) {
            alarms.last_number += 1;
            self.key.1 = alarms.last_number;
            alarms.wakers.insert(self.key, waker);
        } else {
            // With no thread to be had, the task watches the clock itself.
            drop(alarms);
            if now() >= self.key.0 {
                return Poll::Ready(());
            }
            waker.wake();
        }
        Poll::Pending
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if self.key.1 != 0 && !self.keeper.is_inherited() {
            let waker = self.keeper.lock().wakers.remove(&self.key);
            drop(waker);
        }
    }
}

impl Keeper {
    fn new() -> Self {
        Self {
            alarms: Mutex::new(Alarms { wakers: BTreeMap::new(), last_number: 0, looks_at: None }),
            changed: Condvar::new(),
            fork: forkguard::new(),
            after_fork: OnceLock::new(),
        }
    }

    #[inline]
    fn current() -> &'static Self {
        static FIRST: OnceLock<Keeper> = OnceLock::new();

        let mut keeper = FIRST.get_or_init(Self::new);
        while keeper.is_inherited() {
            keeper = keeper.after_fork.get_or_init(|| Box::new(Self::new()));
        }
        keeper
    }

    #[inline]
    fn is_inherited(&self) -> bool {
        self.fork.clone().detected_fork()
    }

    fn lock(&self) -> MutexGuard<'_, Alarms> {
        self.alarms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sees to it that the thread looks no later than `due`. False if it cannot be started.
    fn look_by(&'static self, due: Moment, alarms: &mut Alarms) -> bool {
        match alarms.looks_at {
            Some(next) if next <= due => return true,
            Some(_) => self.changed.notify_one(),
            None => {
                let thread = std::thread::Builder::new().name("retry-timer".into());
                if thread.spawn(|| self.keep_time()).is_err() {
                    return false;
                }
            }
        }
        alarms.looks_at = Some(due);
        true
    }

    fn keep_time(&self) -> ! {
        let mut alarms = self.lock();
        loop {
            let now = now();
            if let Some(due) = alarms.wakers.first_entry().filter(|first| first.key().0 <= now) {
                let waker = due.remove();
                drop(alarms);
                // One executor's panic must not stop every other task's timer.
                let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| waker.wake()));
                alarms = self.lock();
                continue;
            }
            // Keeping a time whose alarm is gone spares the next timeout, which is due later, from
            // waking this thread.
            let promised =
                alarms.looks_at.filter(|promised| *promised > now).unwrap_or(Moment::NEVER);
            let next = alarms.wakers.keys().next().map_or(promised, |key| key.0.min(promised));
            alarms.looks_at = Some(next);
            let waited = self.changed.wait_timeout(alarms, next.since(now));
            alarms = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

/// The time that alarms go by, which no test's clock changes.
pub fn now() -> Moment {
    Moment::at(Instant::now())
}
