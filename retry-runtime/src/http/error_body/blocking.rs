//! The start of a blocking body.

use std::io::Read;
use std::sync::mpsc;
use std::time::Instant;
use std::vec::Vec;
use std::{iter, thread};

use super::{MAX_BYTES, MAX_TIME};

/// A read cannot be cancelled, so another thread makes it, and ends when it returns.
pub(in crate::http) fn read(body: impl Read + Send + 'static) -> Vec<u8> {
    let (sender, chunks) = mpsc::channel();
    let reader = move || {
        let (mut body, mut buffer) = (body.take(MAX_BYTES as u64), [0; 4096]);
        while let Ok(size @ 1..) = body.read(&mut buffer) {
            if sender.send(buffer[..size].to_vec()).is_err() {
                break;
            }
        }
    };
    // If no thread can start, the channel is closed and the body is empty.
    drop(thread::Builder::new().name("retry-error-body".into()).spawn(reader));
    let deadline = Instant::now() + MAX_TIME;
    let next = || chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    iter::from_fn(next).flatten().collect()
}
