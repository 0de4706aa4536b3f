//! How far a download has got: what to ask for next, and which bytes of a reply are new.
//! Offsets count from the start of the file.

use std::format;

use bytes::Bytes;
use http::HeaderMap;
use http::header::{IF_RANGE, RANGE};

use super::error::BadReply;
use super::head::{Extent, Head};
use super::overlap::{Delivered, Overlap, at_most};
use super::version::{Version, fails_if_range};

pub(super) struct Cursor {
    version: Version,
    delivered: Delivered,
    /// The reader has the bytes from `start` up to `next`, and is owed those up to `end`.
    start: u64,
    next: u64,
    end: Option<u64>,
    /// The size of the file.
    total: Option<u64>,
    /// Otherwise the first request is repeated, and what the reader has is skipped.
    uses_ranges: bool,
    /// Whether the connection closed where the file may have ended, which a range can tell.
    may_be_whole: bool,
    /// The reply that is being read, and the offset of its next byte.
    reply: Extent,
    at: u64,
    /// What it must repeat. `None` once that has matched.
    overlap: Option<Overlap>,
    /// The first reply always counts as new, even if it is empty.
    has_new_bytes: bool,
}

impl Cursor {
    /// Begins with the first reply to a request with these headers.
    pub fn new(head: &mut Head, request: &HeaderMap) -> Result<Self, BadReply> {
        if fails_if_range(head, request) {
            return Err(BadReply::Changed);
        }
        let (version, extent) = (Version::of(head), head.extent()?);
        let is_strong = version.strong_validator().is_some();
        let (start, end) = head.fit_to(request.get(RANGE), extent)?;
        let delivered = Delivered::new(is_strong);
        let mut cursor = Self {
            version,
            reply: extent,
            at: extent.start,
            overlap: (extent.start < start).then(|| delivered.overlap(start, start)),
            has_new_bytes: true,
            delivered,
            start,
            next: start,
            end,
            total: extent.total,
            uses_ranges: is_strong,
            may_be_whole: false,
        };
        cursor.learn_offsets();
        Ok(cursor)
    }

    pub fn is_complete(&self) -> bool {
        self.end == Some(self.next)
    }

    /// The headers to set on the next request.
    pub fn range_headers(&self) -> HeaderMap {
        let Some(validator) = self.version.strong_validator().filter(|_| self.uses_ranges) else {
            return HeaderMap::new();
        };
        let first = self.delivered.overlap(self.start, self.next).from;
        // Some servers, such as Azure under its oldest API, know no open range.
        let range = match self.end {
            Some(end) => format!("bytes={first}-{}", end - 1),
            None => format!("bytes={first}-"),
        };
        let range = range.try_into().expect("it is ASCII");
        HeaderMap::from_iter([(RANGE, range), (IF_RANGE, validator.clone())])
    }

    /// Takes the head of a later reply.
    pub fn accept(&mut self, head: &Head) -> Result<(), BadReply> {
        let extent = head.extent()?;
        self.version.check(head)?;
        match (self.total, extent.total) {
            (Some(before), Some(now)) if before != now => return Err(BadReply::Changed),
            // The same first bytes may now be those of a longer file.
            (Some(_), None) if self.version.strong_validator().is_none() => {
                return Err(BadReply::Unproven);
            }
            _ => {}
        }
        let overlap = self.delivered.overlap(self.start, self.next);
        if extent.start > overlap.from {
            return Err(BadReply::WrongRange);
        }
        (self.reply, self.at) = (extent, extent.start);
        (self.overlap, self.has_new_bytes) = (Some(overlap), false);
        Ok(())
    }

    /// Takes a 416, which is no fault if all that was asked for lies past the end of the file.
    pub fn accept_unsatisfiable(&mut self, head: &Head) -> Result<(), BadReply> {
        let is_past_the_end = match head.size_of_file() {
            // The reader of a decompressed file has more bytes than the server counts.
            size if self.may_be_whole => size.is_none_or(|size| size <= self.next),
            size => matches!(self.delivered, Delivered::Nothing) && size == Some(self.next),
        };
        if self.end.is_some()
            || !is_past_the_end
            || self.version.check(head) == Err(BadReply::Changed)
        {
            return Err(BadReply::WrongRange);
        }
        self.end = Some(self.next);
        Ok(())
    }

    /// Gives the bytes of `chunk` that the reader is owed, which may be none.
    pub fn take(&mut self, mut chunk: Bytes) -> Result<Bytes, BadReply> {
        let offset = self.at;
        self.at = offset.checked_add(chunk.len() as u64).ok_or(BadReply::WrongRange)?;
        if self.reply.end.is_some_and(|end| self.at > end) {
            return Err(BadReply::WrongRange);
        }
        if let Some(overlap) = &mut self.overlap {
            overlap.add(offset, &chunk.split_to(at_most(self.next - offset, &chunk)));
            if self.at < self.next {
                return Ok(chunk);
            }
            if !overlap.matches() {
                let may_be_shifted = self.uses_ranges && self.reply.is_range;
                return Err(if may_be_shifted { BadReply::Unproven } else { BadReply::Changed });
            }
            self.overlap = None;
            self.learn_offsets();
        }
        if let Some(end) = self.end {
            chunk.truncate(at_most(end - self.next, &chunk));
        }
        if !chunk.is_empty() {
            self.next += chunk.len() as u64;
            self.delivered.add(&chunk);
            (self.has_new_bytes, self.may_be_whole) = (true, false);
        }
        Ok(chunk)
    }

    /// Believes the reply's offsets if the client cannot be decompressing it: it has kept its length,
    /// or it begins in the middle of the file.
    fn learn_offsets(&mut self) {
        let Extent { start, total, .. } = self.reply;
        if self.reply.has_length || start > 0 {
            (self.total, self.end) = (self.total.or(total), self.end.or(total));
            if matches!(self.delivered, Delivered::Tail(_)) {
                self.delivered = Delivered::Nothing;
            }
        }
    }

    /// Takes the end of a reply's body. If this leaves the download incomplete, another request is due.
    pub fn reply_ended(&mut self) -> Result<(), BadReply> {
        let Self { reply, at, has_new_bytes, .. } = *self;
        let Extent { claimed_size, marks_its_end, .. } = reply;
        if reply.end.is_some_and(|end| at < end) {
            return Err(BadReply::EndedEarly);
        }
        if reply.is_range {
            return if has_new_bytes { Ok(()) } else { Err(BadReply::WrongRange) };
        }
        if at < self.end.unwrap_or(self.next) {
            return Err(if marks_its_end { BadReply::Changed } else { BadReply::EndedEarly });
        }
        // With no size to go by, a reply that brought nothing new confirms where the last one ended.
        let needs_confirming = has_new_bytes && self.version.strong_validator().is_some();
        if marks_its_end || claimed_size.map_or(!needs_confirming, |size| size == at) {
            self.end = Some(self.next);
        } else if has_new_bytes {
            self.may_be_whole = true;
        } else {
            return Err(BadReply::EndedEarly);
        }
        Ok(())
    }

    /// Whether the reply may be a range of a compressed file, which the client cannot decode.
    pub fn may_be_undecodable(&self) -> bool {
        self.reply.is_range && !self.reply.has_length && self.overlap.is_some()
    }

    /// Takes such a reply's error. A decoder knows its own end, so a body that it ended was whole.
    pub fn accept_undecodable(&mut self) -> Result<(), BadReply> {
        if !self.may_be_whole {
            return Err(BadReply::Unproven);
        }
        self.end = Some(self.next);
        Ok(())
    }

    /// Goes on without ranges, since a reply to one was of no use. False if it was without them already.
    pub fn give_up_ranges(&mut self) -> bool {
        std::mem::replace(&mut self.uses_ranges, false)
    }
}
