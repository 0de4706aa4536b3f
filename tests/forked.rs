//! Workers forked from one parent must not retry in step. This test is alone in its process, so
//! that no other thread holds a lock at the fork.
#![cfg(unix)]

use std::collections::HashSet;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use retry_runtime::{Policy, retry};
use retry_tests::script::secs;

#[retry(attempt = attempt)]
fn call_id() -> Option<u128> {
    Some(attempt.call_id().as_u128())
}

fn draws() -> [u128; 2] {
    let wait = Policy::new().base_delay(secs(1000)).delays().next().unwrap();
    [wait.as_nanos(), call_id().unwrap()]
}

#[test]
#[expect(unsafe_code)]
fn forked_children_have_their_own_jitter_and_call_ids() {
    let mut seen = HashSet::from(draws());
    for _ in 0..4 {
        let (mut parent_end, mut child_end) = UnixStream::pair().unwrap();
        // SAFETY: the child takes no lock, and leaves through `_exit`.
        if unsafe { libc::fork() } == 0 {
            let written = child_end.write_all(draws().map(u128::to_le_bytes).as_flattened());
            // SAFETY: it only ends the child.
            unsafe { libc::_exit(written.is_err().into()) };
        }
        drop(child_end);
        let mut bytes = [[0; 16]; 2];
        parent_end.read_exact(bytes.as_flattened_mut()).unwrap();
        seen.extend(bytes.map(u128::from_le_bytes));
    }
    assert_eq!(seen.len(), 10);
}
