//! Reading the start of a failed response's body. The status has decided already, so a body that
//! breaks, stalls or never ends gives what came of it.

use std::time::Duration;
use std::vec::Vec;

/// Enough for any API's explanation, and little beside the wait before a retry.
pub(super) const MAX_BYTES: usize = 64 * 1024;
const MAX_TIME: Duration = Duration::from_secs(1);

#[cfg(any(feature = "_middleware", feature = "_reqwest"))]
pub(super) async fn read(body: impl http_body::Body) -> Vec<u8> {
    use crate::clock::Moment;
    use crate::timer::Timer;
    use bytes::{Buf, BufMut};
    use std::{future::poll_fn, pin::pin};

    let (mut body, mut bytes) = (pin!(body), Vec::new());
    let mut timer = pin!(Timer::new(Moment::now().after(MAX_TIME)));
    // Frames are counted too, since empty ones may come for ever.
    for _ in 0..MAX_BYTES {
        let frame =
            poll_fn(|task| timer.as_mut().race(task, |task| body.as_mut().poll_frame(task)));
        let Some(Some(Ok(frame))) = frame.await else { break };
        let Ok(data) = frame.into_data() else { break };
        bytes.put(data.take(MAX_BYTES - bytes.len()));
        if bytes.len() == MAX_BYTES {
            break;
        }
    }
    bytes
}

/// A read cannot be cancelled, so another thread makes it, and ends when it returns.
#[cfg(all(any(feature = "_reqwest", feature = "ureq"), not(target_family = "wasm")))]
pub(super) fn read_blocking(body: impl std::io::Read + Send + 'static) -> Vec<u8> {
    use std::{io::Read, iter, sync::mpsc, thread, time::Instant};

    let (sender, chunks) = mpsc::channel();
    let reader = move || {
        let (mut body, mut buffer) = (body.take(MAX_BYTES as u64), [0; 4096]);
        while let Ok(size @ 1..) = body.read(&mut buffer) {
            let Ok(()) = sender.send(buffer[..size].to_vec()) else { break };
        }
    };
    // If no thread can start, the channel is closed and the body is empty.
    drop(thread::Builder::new().name("retry-error-body".into()).spawn(reader));
    let deadline = Instant::now() + MAX_TIME;
    let next = || chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    iter::from_fn(next).flatten().collect()
}
