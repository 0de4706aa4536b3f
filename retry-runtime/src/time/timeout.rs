//! Cancelling a future at a deadline.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;

use super::Moment;
use crate::platform;

/// Runs `work` until `deadline`, and gives `None` if it had not finished by then.
///
/// The caller pins `work`, since an `async fn` would hold a by-value future twice.
pub async fn within<F: Future>(deadline: Moment, mut work: Pin<&mut F>) -> Option<F::Output> {
    #[cfg(feature = "test-util")]
    let mut virtual_limit = crate::test_util::virtual_limit(deadline);
    // Lazy, so work that is ready at once starts no timer.
    let mut timer = pin!(async {
        match deadline.time_left() {
            Some(left) => platform::elapse(left).await,
            None => std::future::pending().await,
        }
    });
    poll_fn(|context| {
        #[cfg(feature = "test-util")]
        if let Some(limit) = &mut virtual_limit {
            return limit.poll(work.as_mut(), timer.as_mut(), context);
        }
        match work.as_mut().poll(context) {
            Poll::Ready(output) => Poll::Ready(Some(output)),
            Poll::Pending => poll_timer(timer.as_mut(), context).map(|()| None),
        }
    })
    .await
}

/// Work that is always busy uses up the task's cooperative budget, and tokio's timer would then
/// never be seen to fire.
fn poll_timer(
    timer: Pin<&mut impl Future<Output = ()>>,
    context: &mut std::task::Context<'_>,
) -> Poll<()> {
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    let timer = pin!(tokio::task::unconstrained(timer));
    timer.poll(context)
}
