//! The retry loop of a download. An attempt lasts from a request until something goes wrong.

use std::pin::pin;
use std::sync::Arc;

use super::error::{DownloadError, Failure};
use super::handover::Outlet;
use super::transfer::{Piece, Transfer};
use crate::engine::{Call, Ending, Judgement, Match, Plan, Settings, Steps};
use crate::name::Name;
use crate::shared_settings::Snapshot;

pub(super) async fn run(
    mut transfer: Transfer,
    retry: Arc<Snapshot>,
    outlet: Outlet,
) -> Result<(), DownloadError> {
    let policy = retry.policy();
    let settings =
        Settings::new(Name::Given("download")).with(&retry).max_elapsed_of(policy).hints_of(policy);
    let filter = if transfer.is_safe_to_repeat() { Match::TRANSIENT } else { Match::NOT_APPLIED };

    let mut call = Call::new(&settings);
    loop {
        let before = transfer.received().unwrap_or(0);
        let Err(failure) = attempt(&mut call, &mut transfer, &outlet).await else {
            call.succeed();
            return Ok(());
        };
        if transfer.received() > Some(before) {
            call.failed_attempt().progressed();
        }
        let verdict = failure.verdict();
        let error = DownloadError::new(failure, transfer.received());
        call.set_target(|| transfer.target());
        call.keep_text(Some(&error));
        if call.decide(Plan::new(&policy), Judgement::on(verdict, &[filter])) {
            if let Some(reason) = transfer.reason_to_stop() {
                call.stop(reason);
            }
        }
        if call.stops() {
            return Err(error);
        }
    }
}

async fn attempt(
    call: &mut Call<'_>,
    transfer: &mut Transfer,
    outlet: &Outlet,
) -> Result<(), Failure> {
    let mut steps = pin!(Steps::NEW);
    let failure = loop {
        let arrival = call.step(steps.as_mut(), transfer.wait()).await;
        #[cfg(feature = "test-util")]
        let arrival =
            arrival.or_else(|| Some(Err(Failure::Error(call.injected()?.0.io_error().into()))));
        let piece = match arrival.map(|arrival| transfer.take(arrival?)) {
            Some(Ok(piece)) => piece,
            Some(Err(failure)) => {
                call.fail(Ending::Error);
                break failure;
            }
            None => break Failure::Own(call.own_error().expect("it was refused or timed out")),
        };
        if let Some(Piece::Head(_)) = piece {
            call.answered();
        }
        let has_piece = piece.map(|piece| outlet.put(piece)).is_some();
        if transfer.is_complete() {
            return Ok(());
        }
        if has_piece {
            let mut reader_has_left = SucceedOnDrop(Some(call));
            outlet.wanted().await;
            reader_has_left.0 = None;
        }
    };
    transfer.disconnect();
    Err(failure)
}

/// A reader that drops the response has had all that it wants, and the guards should hear so.
struct SucceedOnDrop<'call, 'a>(Option<&'call mut Call<'a>>);

impl Drop for SucceedOnDrop<'_, '_> {
    fn drop(&mut self) {
        if let Some(call) = &mut self.0 {
            call.succeed();
        }
    }
}
