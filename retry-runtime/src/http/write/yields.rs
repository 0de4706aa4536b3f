//! Telling that async reqwest may have followed a redirect of any kind.
//!
//! Before it sends the next request, it yields: it calls `wake_by_ref` from within its own `poll`.
//! Nothing else in a request does that as a rule, and whatever does costs only the proof. This holds
//! for every method, and whoever keeps a clone of the request. It cannot tell a 307 from a 303.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Wake, Waker};

/// Gives the request's outcome, and whether it came with no yield.
pub(crate) fn watch<Sending: Future + Unpin>(
    mut sending: Sending,
) -> impl Future<Output = (Sending::Output, bool)> {
    let (mut relay, mut has_yielded) = (None::<Arc<Relay>>, false);
    poll_fn(move |context| {
        relay.take_if(|relay| !relay.task.will_wake(context.waker()));
        let relay = relay.get_or_insert_with(|| Relay::to(context.waker().clone()));
        let waker = Waker::from(Arc::clone(relay));
        relay.polling_thread.store(this_thread(), Relaxed);
        let polled = Pin::new(&mut sending).poll(&mut Context::from_waker(&waker));
        relay.polling_thread.store(NO_THREAD, Relaxed);
        has_yielded |= relay.has_yielded.load(Relaxed);
        polled.map(|outcome| (outcome, !has_yielded))
    })
}

/// Passes each wake on as it came, since the task's waker may be another of these.
struct Relay {
    task: Waker,
    /// A connection may wake the request from another thread in the middle of a poll.
    polling_thread: AtomicUsize,
    has_yielded: AtomicBool,
}

impl Relay {
    fn to(task: Waker) -> Arc<Self> {
        Arc::new(Self { task, polling_thread: NO_THREAD.into(), has_yielded: false.into() })
    }
}

impl Wake for Relay {
    /// The pool does this within the poll that makes a connection, so it is no sign of a redirect.
    fn wake(self: Arc<Self>) {
        #[expect(clippy::waker_clone_wake, reason = "the two kinds of wake are told apart")]
        self.task.clone().wake();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.polling_thread.load(Relaxed) == this_thread() {
            self.has_yielded.store(true, Relaxed);
        }
        self.task.wake_by_ref();
    }
}

const NO_THREAD: usize = 0;

/// A `ThreadId` does not fit in an atomic, so the address of a thread's own variable stands for it.
fn this_thread() -> usize {
    std::thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}
