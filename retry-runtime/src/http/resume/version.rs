//! Whether two replies are of the same file (RFC 9110, sections 8.8 and 13.1.5).

use std::string::String;
use std::time::Duration;

use http::header::{CONTENT_ENCODING, DATE, ETAG, LAST_MODIFIED};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};

use super::error::Obstacle;
use super::head::Head;

/// A file can change twice within the second that its date names. It has not if that second was over
/// when it was sent, and this margin allows for a file server whose clock differs.
const SETTLED_AFTER: Duration = Duration::from_secs(60);

/// What the first reply said of the file.
pub(super) struct Version {
    validator: Option<(HeaderName, HeaderValue)>,
    /// Whether the same validator means the same bytes.
    is_strong: bool,
    encoding: Option<HeaderValue>,
    url: String,
    path: String,
}

impl Version {
    pub fn of(head: &Head) -> Self {
        let headers = &head.parts.headers;
        let read = |name| Some((HeaderName::clone(name), headers.get(name)?.clone()));
        let is_strong = match headers.get(ETAG) {
            Some(tag) => !matches!(tag.as_bytes(), [] | [b'W' | b'w', b'/', ..]),
            None => age(headers).is_some_and(|age| age >= SETTLED_AFTER),
        };
        Self {
            validator: [ETAG, LAST_MODIFIED].iter().find_map(read),
            is_strong,
            encoding: headers.get(CONTENT_ENCODING).cloned(),
            url: head.url.clone(),
            path: head.path.clone(),
        }
    }

    /// The value for `If-Range`.
    pub fn strong_validator(&self) -> Option<&HeaderValue> {
        self.validator.as_ref().filter(|_| self.is_strong).map(|(_, value)| value)
    }

    /// A server may ignore `If-Range`, so a reply must show the validator itself.
    pub fn check(&self, head: &Head) -> Result<(), Obstacle> {
        let headers = &head.parts.headers;
        if let Some((name, value)) = &self.validator {
            match headers.get(name) {
                Some(now) if now != value => return Err(Obstacle::Changed),
                None if self.is_strong => return Err(Obstacle::Unproven),
                _ => {}
            }
            // A validator tells apart the versions of one file, and a redirect may now lead to another.
            // A mirror or a new signature keeps the path, but a date says too little to allow for those.
            let is_same_file =
                if name == ETAG { head.path == self.path } else { head.url == self.url };
            if self.is_strong && !is_same_file {
                return Err(Obstacle::Changed);
            }
        }
        match headers.get(CONTENT_ENCODING) {
            None if head.parts.status == StatusCode::PARTIAL_CONTENT => Ok(()),
            encoding if encoding == self.encoding.as_ref() => Ok(()),
            _ => Err(Obstacle::Unproven),
        }
    }
}

/// How long the file had been unchanged when it was sent.
fn age(headers: &HeaderMap) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(headers.get(name)?.to_str().ok()?).ok();
    date(DATE)?.duration_since(date(LAST_MODIFIED)?).ok()
}
