//! The redirects that one client has met. Its redirect policy is told only their URLs, so a request
//! is known to have met none if its own URL was not among them while it ran.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::http::{Url, lock};

/// A request during which more URLs than this were noted has no proof.
const REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct Redirects {
    /// It changes only under the lock, and every request reads it without that.
    count: AtomicUsize,
    /// The hashes of the URLs last noted, newest first.
    recent: Mutex<VecDeque<u64>>,
}

impl Redirects {
    /// Takes the URL that a redirected request began with, or one that it was sent on to.
    pub(super) fn note(&self, url: &Url) {
        let mut recent = lock(&self.recent);
        self.count.fetch_add(1, SeqCst);
        recent.truncate(REMEMBERED - 1);
        recent.push_front(hash(url));
    }

    /// How many URLs have been noted, which is to be read before a request is sent.
    pub(crate) fn count(&self) -> usize {
        self.count.load(SeqCst)
    }

    /// Whether a request for `asked`, sent at the count `before`, met no redirect.
    ///
    /// `reported` is the URL of its response or error. If that is another, a middleware may have
    /// changed the request's URL, and so any redirect may have been this request's.
    pub(crate) fn is_direct(&self, before: usize, asked: &Url, reported: Option<&Url>) -> bool {
        if self.count() == before {
            return true;
        }
        let recent = lock(&self.recent);
        let (since, own) = (self.count().wrapping_sub(before), hash(asked));
        let is_absent = || since <= recent.len() && recent.range(..since).all(|it| *it != own);
        reported.map(hash) == Some(own) && is_absent()
    }
}

/// Leaves out the credentials and the fragment, which reqwest drops along the way.
fn hash(url: &Url) -> u64 {
    let mut hasher = DefaultHasher::new();
    (url.host_str(), url.port(), url.path(), url.query().unwrap_or_default()).hash(&mut hasher);
    hasher.finish()
}
