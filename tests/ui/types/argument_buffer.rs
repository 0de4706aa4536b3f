use std::io::{self, Write};

use retry_runtime::retry;

#[retry]
async fn download(out: &mut Vec<u8>) -> io::Result<()> {
    out.write_all(b"chunk")
}

fn main() {
    let _ = download;
}
