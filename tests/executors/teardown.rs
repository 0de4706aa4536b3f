//! Calls made while a runtime or a thread is ending, as a last flush is.

use std::cell::Cell;
use std::pin::pin;
use std::sync::mpsc::{Sender, channel};
use std::task::{Context, Waker};

use futures::executor::block_on;
use retry_runtime::retry;
use retry_tests::script::{Flaky, millis};
use tokio::runtime::{Builder, Runtime};

use super::real_timers::{assert_waits_and_times_out, troubled};

#[test]
fn a_runtime_that_shuts_down_lets_the_call_finish() {
    assert_waits_and_times_out(|| {
        let (runtime, (began, has_begun)) = (Runtime::new().unwrap(), channel());
        let task = runtime.spawn_blocking(move || {
            let mut call = pin!(troubled());
            assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            began.send(()).unwrap();
            block_on(call)
        });
        has_begun.recv().unwrap();
        drop(runtime);
        block_on(task).unwrap()
    });
}

#[test]
fn inside_a_runtime_that_has_shut_down() {
    let handle = Runtime::new().unwrap().handle().clone();
    assert_waits_and_times_out(|| handle.block_on(troubled()));
}

/// Reports the attempts of a sync call and of an async one.
struct Flush(Sender<[u32; 2]>);

impl Drop for Flush {
    fn drop(&mut self) {
        #[retry(base_delay = "1ms", max_elapsed = "1h")]
        fn blocking(flaky: &Flaky) -> std::io::Result<u32> {
            flaky.call()
        }
        // An executor would need thread-locals of its own.
        let mut call = pin!(troubled());
        let awaited = loop {
            match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                std::task::Poll::Ready(result) => break result,
                std::task::Poll::Pending => std::thread::sleep(millis(1)),
            }
        };
        self.0.send([blocking(&Flaky::failing(1)).unwrap(), awaited.unwrap()]).unwrap();
    }
}

#[test]
fn in_a_thread_locals_destructor() {
    thread_local!(static FLUSH: Cell<Option<Flush>> = const { Cell::new(None) });

    // Destructors run in an order that depends on the first use, so both orders are tried.
    for is_set_first in [true, false] {
        let (sender, flushed) = channel();
        std::thread::spawn(move || {
            let mut flush = Some(Flush(sender));
            if is_set_first {
                FLUSH.set(flush.take());
            }
            let mut builder = Builder::new_current_thread();
            builder.enable_time().start_paused(true).build().unwrap().block_on(troubled()).unwrap();
            if !is_set_first {
                FLUSH.set(flush);
            }
        });
        assert_eq!(flushed.recv().unwrap(), [2, 3]);
    }
}
