use std::io::{self, Read};

use retry_runtime::retry;

#[retry]
fn upload(body: &mut impl Read) -> io::Result<String> {
    io::read_to_string(body)
}

fn main() {
    let _ = upload(&mut io::empty());
}
