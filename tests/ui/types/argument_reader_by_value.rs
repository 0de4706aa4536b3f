use std::io::{self, Read};

use retry_runtime::retry;

#[retry]
fn upload<R: Read + Send>(body: R) -> io::Result<String> {
    io::read_to_string(body)
}

fn main() {
    let _ = upload(io::empty());
}
