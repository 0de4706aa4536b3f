//! The start of an async body.

use std::future::poll_fn;
use std::pin::pin;
use std::vec::Vec;

use bytes::{Buf, BufMut};
use http_body::Body;

use super::{MAX_BYTES, MAX_TIME};
use crate::clock::Moment;
use crate::timer::Timer;

pub(in crate::http) async fn read(body: impl Body) -> Vec<u8> {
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
