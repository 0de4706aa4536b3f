//! A timer that needs no runtime: one helper thread a process, started at the first need.
//!
//! The timer libraries keep their thread in a global that a forked child inherits without the
//! thread, so their waits never end there.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Poll, Waker};

use crate::clock::{Instant, Moment};

pub struct Alarm(Option<Entry>);

struct Entry {
    keeper: &'static Keeper,
    key: (Moment, u64),
}

struct Keeper {
    alarms: Mutex<Alarms>,
    changed: Condvar,
    fork: forkguard::Guard,
    /// A child's own keeper. It cannot reuse this one, whose lock may have been held at the fork.
    after_fork: OnceLock<Box<Keeper>>,
}

struct Alarms {
    /// Those that have yet to ring, by when they are due and the order in which they were made.
    waiting: BTreeMap<(Moment, u64), Waker>,
    made: u64,
    /// When the thread next looks by itself.
    looks_at: Moment,
}

impl Alarm {
    pub const UNSET: Self = Self(None);

    /// Sets the alarm for `due` on the system's clock, unless it is set. `None` if no thread can be had.
    ///
    /// Wakers are dropped outside the lock, since that may run a task's own code.
    pub fn poll(&mut self, due: impl FnOnce() -> Moment, waker: &Waker) -> Option<Poll<()>> {
        let mut waker = waker.clone();
        match self.0.as_ref().filter(|entry| !entry.keeper.is_inherited()) {
            Some(Entry { keeper, key }) => match keeper.lock().waiting.get_mut(key) {
                Some(known) => std::mem::swap(known, &mut waker),
                None => return Some(Poll::Ready(())),
            },
            None => self.0 = Some(Keeper::current().add(due(), waker)?),
        }
        Some(Poll::Pending)
    }

    /// Waits for `due` on tokio's clock, if there is one. With no thread to be had, the task watches that itself.
    pub fn poll_or_spin(&mut self, due: Moment, waker: &Waker) -> Poll<()> {
        let on_system_clock = || {
            let left = due.since(Moment::outside_simulation());
            now().after(left)
        };
        self.poll(on_system_clock, waker).unwrap_or_else(|| {
            waker.wake_by_ref();
            if Moment::outside_simulation() >= due { Poll::Ready(()) } else { Poll::Pending }
        })
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if !self.keeper.is_inherited() {
            let alarm = self.keeper.lock().waiting.remove(&self.key);
            drop(alarm);
        }
    }
}

impl Keeper {
    fn new() -> Self {
        Self {
            alarms: Mutex::new(Alarms {
                waiting: BTreeMap::new(),
                made: 0,
                looks_at: Moment::NEVER,
            }),
            changed: Condvar::new(),
            fork: forkguard::new(),
            after_fork: OnceLock::new(),
        }
    }

    fn current() -> &'static Self {
        static FIRST: OnceLock<Keeper> = OnceLock::new();

        let mut keeper = FIRST.get_or_init(Self::new);
        while keeper.is_inherited() {
            keeper = keeper.after_fork.get_or_init(|| Box::new(Self::new()));
        }
        keeper
    }

    fn is_inherited(&self) -> bool {
        self.fork.clone().detected_fork()
    }

    fn lock(&self) -> MutexGuard<'_, Alarms> {
        self.alarms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if the thread cannot be started.
    fn add(&'static self, due: Moment, waker: Waker) -> Option<Entry> {
        let mut alarms = self.lock();
        if alarms.made == 0 {
            let thread = std::thread::Builder::new().name("retry-timer".into());
            thread.spawn(|| self.keep_time()).ok()?;
        }
        alarms.made += 1;
        let key = (due, alarms.made);
        alarms.waiting.insert(key, waker);
        if due < alarms.looks_at {
            alarms.looks_at = due;
            self.changed.notify_one();
        }
        Some(Entry { keeper: self, key })
    }

    fn keep_time(&self) -> ! {
        loop {
            let mut alarms = self.lock();
            while alarms.looks_at > now() {
                let left = alarms.looks_at.since(now());
                alarms = self
                    .changed
                    .wait_timeout(alarms, left)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
            }
            let later = alarms.waiting.split_off(&(now(), u64::MAX));
            alarms.looks_at = later.keys().next().map_or(Moment::NEVER, |(due, _)| *due);
            let due = std::mem::replace(&mut alarms.waiting, later);
            drop(alarms);
            for waker in due.into_values() {
                // One executor's panic must not stop every other task's timer.
                let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| waker.wake()));
            }
        }
    }
}

/// The time that alarms go by, which no test's clock changes.
pub fn now() -> Moment {
    Moment::at(Instant::now())
}
