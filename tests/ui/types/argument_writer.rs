use std::io::{self, Write};
use std::net::TcpStream;

use retry_runtime::retry;

#[retry]
fn greet(socket: Option<&mut TcpStream>) -> io::Result<()> {
    socket.map_or(Ok(()), |socket| socket.write_all(b"hello"))
}

fn main() {
    let _ = greet(None);
}
