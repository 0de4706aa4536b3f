//! What a server says of one of its rate limits. The classifier and the pacer both go by it.

use core::time::Duration;

#[derive(Clone, Copy, Default)]
pub(crate) struct Announcement<'a> {
    /// Tells it from the server's other quotas.
    pub name: &'a str,
    pub remaining: u64,
    pub limit: Option<u64>,
    pub reset: Option<Duration>,
    /// Whether it comes back bit by bit, so that `reset` is the time until it is full again.
    pub refills: bool,
    /// Whether an attempt takes its `cost` from it, and not 1.
    pub counts_cost: bool,
}
