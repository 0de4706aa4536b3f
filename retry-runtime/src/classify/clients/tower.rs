//! The errors of tower's own layers, known by their text, since tower is no dependency.

use std::format;

use super::transport::TIMED_OUT;
use crate::classify::{Chain, Link, Verdict};

/// The verdict on what a tower service gave.
pub(crate) fn of_service(error: Link<'_>) -> Verdict {
    let verdict = Verdict::of(error);
    if !verdict.is_unknown() {
        return verdict;
    }
    let mut links = Chain::starting_at(Some(error)).links_to_filter();
    let of_layer = links.find_map(|link| match format!("{link:?}: {link}").as_str() {
        "Elapsed(()): request timed out" => Some(TIMED_OUT),
        "Overloaded: service overloaded" => {
            Some(Verdict::not_applied().refused().because("load shed"))
        }
        _ => None,
    });
    of_layer.map_or(verdict, |found| verdict.or(found))
}
