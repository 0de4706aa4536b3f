//! A test's fault as a client's error.

use super::request::{Failure, Request};
use super::transport::Transport;
use crate::classify::Verdict;
use crate::engine::Call;

/// Gives an attempt that a fault has ended its failure, which the user's filter judges as any other.
pub(super) fn or_fault<T: Transport>(
    tried: Option<Result<T::Response, Failure<T>>>,
    call: &Call<'_>,
    request: &Request<T>,
) -> Option<Result<T::Response, Failure<T>>> {
    tried.or_else(|| {
        let (fault, _) = call.injected()?;
        let error = T::own_error(fault.io_error());
        let verdict = request.ask_filter(Err(&error)).or(Verdict::of(T::as_link(&error)));
        Some(Err(Failure { outcome: Err(error), verdict }))
    })
}
