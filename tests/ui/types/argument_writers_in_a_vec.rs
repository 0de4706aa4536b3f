use std::io::{self, Write};

use retry_runtime::retry;

#[retry]
fn broadcast(peers: &mut Vec<Box<dyn Write>>) -> io::Result<()> {
    peers.iter_mut().try_for_each(|peer| peer.write_all(b"hello"))
}

fn main() {
    let _ = broadcast;
}
