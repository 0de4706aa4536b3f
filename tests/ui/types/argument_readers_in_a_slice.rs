use std::io::{self, Cursor, Read};

use retry_runtime::retry;

#[retry]
fn upload(bodies: &mut [Cursor<Vec<u8>>]) -> io::Result<usize> {
    bodies[0].read_to_end(&mut Vec::new())
}

fn main() {
    let _ = upload;
}
