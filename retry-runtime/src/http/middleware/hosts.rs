//! The guards of the host that a request goes to.

use std::string::String;

/// What tells one host's guards from another's: `host:port`, with no user name.
pub(super) fn key(scheme: &str, authority: &str) -> String {
    let user_ends = authority.bytes().rposition(|byte| byte == b'@');
    let address = &authority[user_ends.map_or(0, |at| at + 1)..];
    let has_port = address.bytes().rfind(|byte| !byte.is_ascii_digit()) == Some(b':');
    let usual_port = match scheme {
        "http" if !has_port => ":80",
        "https" if !has_port => ":443",
        _ => "",
    };
    let mut key = [address, usual_port].concat();
    key.make_ascii_lowercase();
    key
}
