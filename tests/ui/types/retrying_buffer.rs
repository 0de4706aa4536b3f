use std::io::{self, Read};

use retry_runtime::retrying;

fn download(open: fn() -> io::Result<io::Empty>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    retrying!(open()?.read_to_end(&mut bytes))?;
    Ok(bytes)
}

fn main() {
    let _ = download;
}
