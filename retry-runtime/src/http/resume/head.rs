//! A reply's head, and what it says of where the body lies in the file (RFC 9110, section 14).

use std::format;
use std::ops::Range;

use http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_RANGE, TRANSFER_ENCODING};
use http::response::Parts;
use http::{HeaderValue, StatusCode, Version};

use super::error::BadReply;
use crate::http::Url;

pub(super) struct Head {
    pub parts: Parts,
    /// Where redirects led.
    pub url: Url,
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
    pub has_length: bool,
    /// The size of the file by `Content-Range`, which may count compressed bytes.
    pub claimed_size: Option<u64>,
    /// Otherwise the body ends when the connection does, and a cut looks like its end.
    pub marks_its_end: bool,
}

impl Head {
    /// Whether the body should be the file or one range of its bytes, in reply to this `Range`.
    pub fn can_resume(&self, asked: Option<&HeaderValue>) -> bool {
        // A reply with several ranges has no `Content-Range`.
        let has_several = self.is_range() && !self.parts.headers.contains_key(CONTENT_RANGE);
        let is_one = |list: &str| !(has_several && list.contains(','));
        self.holds_the_file() && asked.is_none_or(|asked| in_bytes(asked).is_some_and(is_one))
    }

    fn holds_the_file(&self) -> bool {
        matches!(self.parts.status.as_u16(), 200 | 203 | 206)
    }

    /// Some servers send a range under a 200.
    pub fn is_range(&self) -> bool {
        self.parts.status == StatusCode::PARTIAL_CONTENT
            || self.parts.headers.get(CONTENT_RANGE).and_then(in_bytes).is_some()
    }

    fn marks_its_end(&self) -> bool {
        self.length.is_some()
            || self.parts.version >= Version::HTTP_2
            || self.parts.headers.contains_key(TRANSFER_ENCODING)
            // On a connection that stays open it had a length, which the client took away.
            || (self.is_range() && self.keeps_the_connection())
    }

    fn keeps_the_connection(&self) -> bool {
        let closes = |value: &HeaderValue| value.as_bytes().eq_ignore_ascii_case(b"close");
        self.parts.version >= Version::HTTP_11
            && !self.parts.headers.get_all(CONNECTION).iter().any(closes)
    }

    pub fn extent(&self) -> Result<Extent, BadReply> {
        let whole = Extent {
            start: 0,
            end: self.length,
            total: self.length,
            is_range: false,
            has_length: self.length.is_some(),
            claimed_size: self.size_of_file(),
            marks_its_end: self.marks_its_end(),
        };
        if !self.holds_the_file() {
            return Err(BadReply::WrongRange);
        }
        if !self.is_range() {
            return Ok(whole);
        }
        let (Range { start, end }, total) = self.range().ok_or(BadReply::WrongRange)?;
        match self.length {
            Some(length) if length != end - start => Err(BadReply::WrongRange),
            // If the client is decompressing it, the range counts other bytes than those it gives.
            None if start == 0 && total == Some(end) => Ok(whole),
            _ => Ok(Extent { start, end: Some(end), total, is_range: true, ..whole }),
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

    /// The size of the file as it is sent, which a 416 gives as `bytes */12`.
    pub fn size_of_file(&self) -> Option<u64> {
        match self.content_range() {
            Some((_, size)) => size.parse().ok(),
            None => self.length.filter(|_| self.holds_the_file()),
        }
    }

    fn content_range(&self) -> Option<(&str, &str)> {
        in_bytes(self.parts.headers.get(CONTENT_RANGE)?)?.split_once('/')
    }

    /// Gives the offsets at which the reader's bytes start and end, for the request's own `Range` or
    /// else the whole file. A server may have sent more or less than that. The excess will be skipped
    /// and the rest fetched, so this makes the head describe what the reader gets.
    pub fn fit_to(
        &mut self,
        asked: Option<&HeaderValue>,
        sent: Extent,
    ) -> Result<(u64, Option<u64>), BadReply> {
        let size = sent.claimed_size.unwrap_or(u64::MAX);
        let wanted = asked.map_or(Some(0..size), |asked| resolve(asked, size));
        let Range { start, end } = wanted.ok_or(BadReply::WrongRange)?;
        if (start, end) == (sent.start, sent.end.unwrap_or(size)) {
            return Ok((start, sent.end));
        }
        if sent.total.is_none() || sent.start > start || start >= end {
            return Err(BadReply::WrongRange);
        }
        let text = format!("bytes {start}-{}/{size}", end - 1);
        self.parts.headers.insert(CONTENT_RANGE, text.try_into().expect("it is ASCII"));
        self.parts.headers.insert(CONTENT_LENGTH, (end - start).into());
        (self.parts.status, self.length) = (StatusCode::PARTIAL_CONTENT, Some(end - start));
        Ok((start, Some(end)))
    }
}

/// What `bytes=3-11`, `bytes=3-` or `bytes=-9` asks of a file of this size. `None` for a list.
fn resolve(range: &HeaderValue, total: u64) -> Option<Range<u64>> {
    Some(match in_bytes(range)?.split_once('-')? {
        ("", count) => total.saturating_sub(count.parse().ok()?)..total,
        (first, "") => first.parse().ok()?..total,
        (first, last) => {
            first.parse().ok()?..total.min(last.parse::<u64>().ok()?.saturating_add(1))
        }
    })
}

/// What follows the unit, if that is bytes.
fn in_bytes(value: &HeaderValue) -> Option<&str> {
    let (unit, rest) = value.to_str().ok()?.split_once([' ', '='])?;
    unit.eq_ignore_ascii_case("bytes").then_some(rest.trim())
}
