//! A reqwest error that is not known by its type, since `#[error(transparent)]` hides it or its
//! feature is off. Its causes still show a refusal, which may have come after a redirect.

use std::string::ToString;

use super::{Chain, Link, Verdict};

/// Takes the proof from a connection's "not applied", if reqwest's message is above it in `chain`.
pub(super) fn doubt(verdict: Verdict, link: Option<Link<'_>>, chain: Chain<'_>) -> Verdict {
    if !verdict.is_not_applied() || !link.is_some_and(is_from_a_connection) {
        return verdict;
    }
    let is_beneath_reqwest = chain
        .links_to_filter()
        .take_while(|outer| !is_from_a_connection(*outer))
        .any(|outer| outer.to_string().starts_with("error sending request"));
    if is_beneath_reqwest { verdict.unproven() } else { verdict }
}

fn is_from_a_connection(link: Link<'_>) -> bool {
    #[cfg(all(feature = "hyper", not(target_family = "wasm")))]
    if link.is::<hyper_util::client::legacy::Error>() {
        return true;
    }
    #[cfg(any(feature = "hyper", feature = "tonic", feature = "tower"))]
    if link.is::<hyper::Error>() {
        return true;
    }
    link.is::<std::io::Error>()
}
