//! Whether two replies are of the same file (RFC 9110, sections 8.8 and 13.1.5).

use std::time::{Duration, UNIX_EPOCH};

use http::header::{CONTENT_ENCODING, DATE, ETAG, IF_RANGE, LAST_MODIFIED, RANGE};
use http::{HeaderMap, HeaderName, HeaderValue};

use super::error::BadReply;
use super::head::Head;
use crate::clock;
use crate::http::Url;

/// A file can change twice within the second that its date names, and keep its `ETag` too: nginx's is
/// only that second and the size. It has not if that second was over when it was sent, and this margin
/// allows for a file server whose clock differs.
const SETTLED_AFTER: Duration = Duration::from_secs(60);

/// What the first reply said of the file.
pub(super) struct Version {
    validator: Option<(HeaderName, HeaderValue)>,
    /// Whether the same validator means the same bytes.
    is_strong: bool,
    encoding: Option<HeaderValue>,
    size: Option<u64>,
    url: Url,
}

impl Version {
    pub fn of(head: &Head) -> Self {
        let headers = &head.parts.headers;
        let read = |name| Some((HeaderName::clone(name), headers.get(name)?.clone()));
        let (modified, sent) = (date(headers, LAST_MODIFIED), date(headers, DATE));
        let is_settled = modified.is_none_or(|modified| {
            sent.unwrap_or_else(clock::since_unix_epoch).saturating_sub(modified) >= SETTLED_AFTER
        });
        let is_strong = match headers.get(ETAG) {
            Some(tag) => !matches!(tag.as_bytes(), [] | [b'W' | b'w', b'/', ..]),
            None => modified.is_some() && sent.is_some(),
        };
        Self {
            validator: [ETAG, LAST_MODIFIED].iter().find_map(read),
            is_strong: is_strong && is_settled,
            encoding: headers.get(CONTENT_ENCODING).cloned(),
            size: head.size_of_file(),
            url: head.url.clone(),
        }
    }

    /// The value for `If-Range`.
    pub fn strong_validator(&self) -> Option<&HeaderValue> {
        self.validator.as_ref().filter(|_| self.is_strong).map(|(_, value)| value)
    }

    /// A server may ignore `If-Range`, so a reply must show the validator itself.
    pub fn check(&self, head: &Head) -> Result<(), BadReply> {
        let headers = &head.parts.headers;
        if let Some((name, value)) = &self.validator {
            match headers.get(name) {
                Some(now) if now != value => return Err(BadReply::Changed),
                None if self.is_strong => return Err(BadReply::Unproven),
                _ => {}
            }
            // A validator tells apart the versions of one file, and a redirect may now lead to another.
            // A mirror or a new signature keeps the size or the path. A date says too little for those.
            let has_same_size = self.size.is_some() && self.size == head.size_of_file();
            let is_same_file = head.url == self.url
                || name == ETAG && (has_same_size || head.url.path() == self.url.path());
            if self.is_strong && !is_same_file {
                return Err(BadReply::Changed);
            }
        }
        match headers.get(CONTENT_ENCODING) {
            None if head.is_range() => Ok(()),
            encoding if encoding == self.encoding.as_ref() => Ok(()),
            _ => Err(BadReply::Unproven),
        }
    }
}

/// Whether the reply is of another version than the one that the request's own `If-Range` names.
pub(super) fn fails_if_range(head: &Head, request: &HeaderMap) -> bool {
    let Some(known) = request.get(IF_RANGE).filter(|_| request.contains_key(RANGE)) else {
        return false;
    };
    let name = if date(request, IF_RANGE).is_some() { LAST_MODIFIED } else { ETAG };
    head.parts.headers.get(name).map_or(!head.is_range(), |now| now != known)
}

/// As the time since the epoch.
fn date(headers: &HeaderMap, name: HeaderName) -> Option<Duration> {
    let date = httpdate::parse_http_date(headers.get(name)?.to_str().ok()?).ok()?;
    date.duration_since(UNIX_EPOCH).ok()
}
