//! The retry loop of a download. An attempt lasts from a request until something goes wrong.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, mpsc::Sender};
use std::task::Poll;

use super::error::{DownloadError, Failure};
use super::transfer::{Output, Request, Transfer};
use crate::engine::{Call, Ending, Plan, Settings, Steps};
use crate::http::safety::Safety;
use crate::name::Name;
use crate::shared_settings::Snapshot;

pub(super) async fn run(
    request: Request,
    retry: Arc<Snapshot>,
    reader: Sender<Output>,
) -> Result<(), DownloadError> {
    let policy = retry.policy();
    let settings = Settings::new(Name::Given("download")).with(&retry).limits_of(policy);
    let safety = Safety::of(&request.method, &request.headers, false);

    let mut call = Call::new(&settings);
    #[cfg(feature = "test-util")]
    if let Some(injector) = crate::test_util::Injector::active() {
        injector.name_request(&call, &request.method, request.url.path());
    }
    let mut transfer = Transfer::new(request, retry.settings.pacer.clone());
    loop {
        let before = transfer.received.unwrap_or(0);
        let Err(failure) = attempt(&mut call, &mut transfer, &reader).await else {
            call.succeed();
            return Ok(());
        };
        if transfer.received > Some(before) {
            call.failed_attempt().progressed();
        }
        let verdict = failure.verdict();
        let error = DownloadError::new(failure, transfer.received);
        call.set_target(|| transfer.target());
        call.keep_text(Some(&error));
        if call.decide(Plan::new(&policy), safety.judge(verdict)) {
            if let Some(reason) = transfer.reason_to_stop {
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
    reader: &Sender<Output>,
) -> Result<(), Failure> {
    let mut steps = pin!(Steps::NEW);
    let failure = loop {
        let input = call.step(steps.as_mut(), transfer.wait()).await;
        #[cfg(feature = "test-util")]
        let input =
            input.or_else(|| Some(Err(Failure::Error(call.injected()?.0.io_error().into()))));
        let output = match input.map(|input| transfer.take(input?)) {
            Some(Ok(output)) => output,
            Some(Err(failure)) => {
                call.fail(Ending::Error);
                break failure;
            }
            None => break Failure::Own(call.own_error().expect("it was refused or timed out")),
        };
        if let Some(Output::Head(_)) = output {
            call.answered();
        }
        let has_output = output.is_some_and(|output| reader.send(output).is_ok());
        if transfer.is_complete() {
            return Ok(());
        }
        if has_output {
            let mut reader_has_left = SucceedOnDrop(Some(call));
            // The reader polls again when it wants more, so this needs no waker.
            let mut polls = [Poll::Pending].into_iter();
            poll_fn(|_| polls.next().unwrap_or(Poll::Ready(()))).await;
            reader_has_left.0 = None;
        }
    };
    transfer.body = None;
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
