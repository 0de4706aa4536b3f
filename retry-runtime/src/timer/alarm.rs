//! A timer that needs no runtime: one helper thread a process, started at the first need.
//!
//! The timer libraries keep their thread in a global that a forked child inherits without the
//! thread, so their waits never end there.

use std::boxed::Box;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Poll, Waker};
use std::vec::Vec;

use slab::Slab;

use crate::clock::{Instant, Moment};

/// Most alarms are timeouts that never ring, so they are kept unsorted, where adding and removing
/// one is cheap. The thread reads them all, and then rests this long for each before it does so again.
const REST_NANOS_AN_ALARM: u64 = 100;

/// The room that is kept for alarms once a burst is over.
const KEPT_CAPACITY: usize = 1024;

pub struct Alarm(Option<Entry>);

struct Entry {
    keeper: &'static Keeper,
    key: usize,
}

struct Keeper {
    alarms: Mutex<Alarms>,
    changed: Condvar,
    fork: forkguard::Guard,
    /// A child's own keeper. It cannot reuse this one, whose lock may have been held at the fork.
    after_fork: OnceLock<Box<Keeper>>,
}

struct Alarms {
    /// When each is due, and until it has rung, whom to wake.
    all: Slab<(Moment, Option<Waker>)>,
    /// When the thread next looks by itself. `None` until it has started.
    looks_at: Option<Moment>,
}

impl Alarm {
    pub const UNSET: Self = Self(None);

    /// Sets the alarm for `due` on the system's clock, unless it is set. `None` if no thread can be had.
    ///
    /// Wakers are dropped outside the lock, since that may run a task's own code.
    pub fn poll(&mut self, due: impl FnOnce() -> Moment, waker: &Waker) -> Option<Poll<()>> {
        let mut waker = waker.clone();
        match self.0.as_ref().filter(|entry| !entry.keeper.is_inherited()) {
            Some(Entry { keeper, key }) => match &mut keeper.lock().all[*key].1 {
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
            let alarm = self.keeper.lock().all.remove(self.key);
            drop(alarm);
        }
    }
}

impl Keeper {
    fn new() -> Self {
        Self {
            alarms: Mutex::new(Alarms { all: Slab::new(), looks_at: None }),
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
        if alarms.looks_at.is_none_or(|next| next > due) {
            self.alert_thread(alarms.looks_at.is_some())?;
            alarms.looks_at = Some(due);
        }
        Some(Entry { keeper: self, key: alarms.all.insert((due, Some(waker))) })
    }

    #[cold]
    fn alert_thread(&'static self, has_started: bool) -> Option<()> {
        if !has_started {
            std::thread::Builder::new()
                .name("retry-timer".into())
                .spawn(|| self.keep_time())
                .ok()?;
        }
        self.changed.notify_one();
        Some(())
    }

    fn keep_time(&self) -> ! {
        loop {
            let mut alarms = self.lock();
            while let Some(next) = alarms.looks_at.filter(|next| *next > now()) {
                let waited = self.changed.wait_timeout(alarms, next.since(now()));
                alarms = waited.unwrap_or_else(PoisonError::into_inner).0;
            }
            let (due, read) = (alarms.take_due(), alarms.all.capacity() as u64);
            drop(alarms);
            for waker in due {
                // One executor's panic must not stop every other task's timer.
                let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| waker.wake()));
            }
            std::thread::sleep(std::time::Duration::from_nanos(read * REST_NANOS_AN_ALARM));
        }
    }
}

impl Alarms {
    /// Gives the wakers of the alarms that are due, and notes when the next one is.
    fn take_due(&mut self) -> Vec<Waker> {
        let (now, mut next, mut wakers) = (now(), Moment::NEVER, Vec::new());
        for (_, (due, waker)) in &mut self.all {
            if *due <= now {
                wakers.extend(waker.take());
            } else {
                next = next.min(*due);
            }
        }
        if self.all.capacity() > KEPT_CAPACITY.max(4 * self.all.len()) {
            self.all.shrink_to_fit();
        }
        self.looks_at = Some(next);
        wakers
    }
}

/// The time that alarms go by, which no test's clock changes.
pub fn now() -> Moment {
    Moment::at(Instant::now())
}
