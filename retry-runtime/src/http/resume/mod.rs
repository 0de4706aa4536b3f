//! `send_resumable`: a response whose body goes on from where it broke.
//!
//! | File | Holds |
//! |---|---|
//! | `clients` | Turning each client's request and response into plain ones, and back |
//! | `download` | The retry loop, which runs only while the reader waits |
//! | `body` | Passing the head and the chunks from that loop to the reader |
//! | `transfer` | The requests and replies of one download |
//! | `cursor` | What to ask for next, and which bytes of a reply are new |
//! | `head`, `version`, `overlap` | Where a reply lies in the file, and whether it is the same file |

mod body;
mod clients;
mod cursor;
mod download;
mod error;
mod head;
mod overlap;
mod transfer;
mod version;

pub use clients::RequestExt;
pub use error::DownloadError;
