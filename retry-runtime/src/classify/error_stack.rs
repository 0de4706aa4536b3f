//! error-stack's report, which is not an `Error`, and keeps its errors as frames.

use error_stack::{Frame, FrameKind, Report};

use super::{Chain, Classify, Link, PermanentError, Registered, TransientError, Verdict};

impl<Context: ?Sized> Registered for Report<Context> {}

/// The verdict on every context, newest first, and on any marker that is attached.
impl<Context: ?Sized> Classify for Report<Context> {
    fn classify(&self) -> Verdict {
        Chain::headed_by(&self, None).verdict()
    }

    fn own_verdict(&self) -> Verdict {
        Verdict::unknown()
    }

    fn contents<'a>(&'a self, visit: &mut dyn FnMut(Chain<'a>)) {
        self.frames().for_each(|frame| visit(Chain::starting_at(error_in(frame))));
    }
}

fn error_in(frame: &Frame) -> Option<Link<'_>> {
    match frame.kind() {
        FrameKind::Context(error) => Some(error),
        FrameKind::Attachment(_) => match frame.downcast_ref::<PermanentError>() {
            Some(marker) => Some(marker),
            None => Some(frame.downcast_ref::<TransientError>()?),
        },
    }
}
