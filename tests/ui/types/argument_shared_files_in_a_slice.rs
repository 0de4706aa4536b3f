use std::fs::File;
use std::io;

use retry_runtime::retry;

#[retry]
fn read_all(files: &[File]) -> io::Result<String> {
    files.iter().map(io::read_to_string).collect()
}

fn main() {
    let _ = read_all;
}
