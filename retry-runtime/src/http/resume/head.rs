//! A reply's head, and what it says of where the body lies in the file (RFC 9110, section 14).

use std::format;
use std::ops::Range;
use std::string::String;

use http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_RANGE, TRANSFER_ENCODING};
use http::response::Parts;
use http::{HeaderValue, StatusCode, Version};

use super::error::Obstacle;

pub(super) struct Head {
    pub parts: Parts,
    /// Where redirects led.
    pub url: String,
    pub path: String,
    /// Of the body. The client takes it away when it decompresses, and leaves no other sign of that.
    pub length: Option<u64>,
}

/// The place of a body in the file.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub start: u64,
    /// One past the last byte.
    pub end: Option<u64>,
    /// The size of the file.
    pub total: Option<u64>,
    /// Whether the file may go on after this body.
    pub is_range: bool,
}

impl Head {
    /// Whether the body is the file, or one range of it. A reply with several has no `Content-Range`.
    pub fn holds_the_file(&self) -> bool {
        match self.parts.status {
            StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION => true,
            StatusCode::PARTIAL_CONTENT => self.parts.headers.contains_key(CONTENT_RANGE),
            _ => false,
        }
    }

    /// Otherwise the body ends when the connection does, and a cut looks like its end.
    pub fn marks_its_end(&self) -> bool {
        self.length.is_some()
            || self.parts.version >= Version::HTTP_2
            || self.parts.headers.contains_key(TRANSFER_ENCODING)
            // On a connection that stays open it had a length, which the client took away.
            || (self.parts.status == StatusCode::PARTIAL_CONTENT && self.keeps_the_connection())
    }

    fn keeps_the_connection(&self) -> bool {
        let closes = |value: &HeaderValue| value.as_bytes().eq_ignore_ascii_case(b"close");
        self.parts.version >= Version::HTTP_11
            && !self.parts.headers.get_all(CONNECTION).iter().any(closes)
    }

    pub fn extent(&self) -> Result<Extent, Obstacle> {
        let whole = Extent { start: 0, end: self.length, total: self.length, is_range: false };
        if !self.holds_the_file() {
            return Err(Obstacle::WrongRange);
        }
        if self.parts.status != StatusCode::PARTIAL_CONTENT {
            return Ok(whole);
        }
        let (Range { start, end }, total) = self.range().ok_or(Obstacle::WrongRange)?;
        match self.length {
            Some(length) if length != end - start => Err(Obstacle::WrongRange),
            // If the client is decompressing it, the range counts other bytes than those it gives.
            None if start == 0 && total == Some(end) => Ok(whole),
            _ => Ok(Extent { start, end: Some(end), total, is_range: true }),
        }
    }

    /// Reads `bytes 3-11/12` or `bytes 3-11/*`.
    fn range(&self) -> Option<(Range<u64>, Option<u64>)> {
        let (range, total) = self.content_range()?;
        let (first, last) = range.split_once('-')?;
        let range = first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?;
        let total = if total == "*" { None } else { Some(total.parse().ok()?) };
        (!range.is_empty() && total.is_none_or(|total| range.end <= total))
            .then_some((range, total))
    }

    /// Reads the size in `Content-Range`, which a 416 gives as `bytes */12`.
    pub fn size_of_file(&self) -> Option<u64> {
        self.content_range()?.1.parse().ok()
    }

    fn content_range(&self) -> Option<(&str, &str)> {
        in_bytes(self.parts.headers.get(CONTENT_RANGE)?, ' ')?.split_once('/')
    }

    /// A server may send less of a range than was asked for. The rest will be fetched, so this makes
    /// the head describe it all, and gives its end.
    pub fn widen(
        &mut self,
        sent: Extent,
        asked: Option<&HeaderValue>,
    ) -> Result<Option<u64>, Obstacle> {
        let Some(total) = sent.total.filter(|_| sent.is_range) else { return Ok(sent.end) };
        let Some(wanted) = asked.map_or(Some(0..total), |asked| resolve(asked, total)) else {
            return Ok(sent.end);
        };
        if sent.start > wanted.start {
            return Err(Obstacle::WrongRange);
        }
        if sent.end >= Some(wanted.end) {
            return Ok(sent.end);
        }
        let (range, length) = (sent.start..wanted.end, wanted.end - sent.start);
        let text = format!("bytes {}-{}/{total}", range.start, range.end - 1);
        self.parts.headers.insert(CONTENT_RANGE, text.try_into().expect("it is ASCII"));
        self.parts.headers.insert(CONTENT_LENGTH, length.into());
        self.length = Some(length);
        Ok(Some(range.end))
    }
}

/// What `bytes=3-11`, `bytes=3-` or `bytes=-9` asks of a file of this size. `None` for a list.
fn resolve(range: &HeaderValue, total: u64) -> Option<Range<u64>> {
    Some(match in_bytes(range, '=')?.split_once('-')? {
        ("", count) => total.saturating_sub(count.parse().ok()?)..total,
        (first, "") => first.parse().ok()?..total,
        (first, last) => {
            first.parse().ok()?..total.min(last.parse::<u64>().ok()?.saturating_add(1))
        }
    })
}

/// What follows the unit, if that is bytes.
fn in_bytes(value: &HeaderValue, separator: char) -> Option<&str> {
    let (unit, rest) = value.to_str().ok()?.split_once(separator)?;
    unit.eq_ignore_ascii_case("bytes").then_some(rest.trim())
}
