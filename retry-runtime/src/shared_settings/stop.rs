//! The signal behind `Retry::stop`, which ends the waits of threads and of tasks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use slab::Slab;

#[derive(Default)]
pub(crate) struct StopSignal {
    /// Set under the lock, so that a waiter who looks under the lock cannot miss it.
    is_set: AtomicBool,
    tasks: Mutex<Slab<Waker>>,
    threads: Condvar,
}

impl StopSignal {
    pub fn is_set(&self) -> bool {
        self.is_set.load(Ordering::Acquire)
    }

    pub fn set(&self) {
        let mut tasks = self.lock();
        self.is_set.store(true, Ordering::Release);
        let waiting = std::mem::take(&mut *tasks);
        drop(tasks);
        self.threads.notify_all();
        waiting.into_iter().for_each(|(_, waker)| waker.wake());
    }

    pub fn sleep_unless_set(&self, wait: Duration) {
        drop(self.threads.wait_timeout_while(self.lock(), wait, |_| !self.is_set()));
    }

    fn lock(&self) -> MutexGuard<'_, Slab<Waker>> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One waiting task. Wakers are dropped outside the lock, since that may run a task's own code.
pub(crate) struct StopListener {
    signal: Arc<StopSignal>,
    key: Option<usize>,
}

impl StopListener {
    pub fn new(signal: Arc<StopSignal>) -> Self {
        Self { signal, key: None }
    }

    pub fn poll(&mut self, waker: &Waker) -> Poll<()> {
        let mut waker = waker.clone();
        let mut tasks = self.signal.lock();
        match self.key {
            _ if self.signal.is_set() => return Poll::Ready(()),
            Some(key) => std::mem::swap(&mut tasks[key], &mut waker),
            None => self.key = Some(tasks.insert(waker)),
        }
        Poll::Pending
    }
}

impl Drop for StopListener {
    fn drop(&mut self) {
        let waker = self.key.and_then(|key| self.signal.lock().try_remove(key));
        drop(waker);
    }
}
