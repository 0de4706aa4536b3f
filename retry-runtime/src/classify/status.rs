//! The verdict on an HTTP status, whichever client met it.

use core::time::Duration;

use super::Verdict;

impl Verdict {
    /// The verdict on an HTTP status, given as a `u16` or a `StatusCode`, with the wait that the
    /// server asked for, if any. A server that names a wait expects another try, so with one any
    /// error status but 404 and 410 is transient. A 429 is throttled, and so is a 403 or a 503 with a wait.
    ///
    /// ```
    /// use retry_runtime::Verdict;
    /// use std::time::Duration;
    ///
    /// assert!(Verdict::of_status(403_u16, None).is_permanent());
    /// assert!(Verdict::of_status(403_u16, Some(Duration::from_secs(2))).is_throttled());
    /// ```
    pub fn of_status(status: impl Into<u16>, wait: Option<Duration>) -> Self {
        let status = status.into();
        // "Not there" is an answer, even from a server that sends its limits with every response.
        let is_retry_invited = wait.is_some() && !matches!(status, 404 | 410);
        let verdict = verdict_on(status, is_retry_invited).after(wait);
        if matches!(status, 403 | 503) && wait.is_some() {
            verdict.and_throttled()
        } else {
            verdict
        }
    }
}

pub(super) fn verdict_on(status: u16, is_retry_invited: bool) -> Verdict {
    let verdict = match status {
        421 | 425 => Verdict::not_applied(),
        429 => Verdict::not_applied().and_throttled(),
        // A timeout layer answers 408 while the handler behind it may already have acted.
        408 | 500 | 502..=504 | 520..=524 | 529 => Verdict::transient(),
        400..=599 if is_retry_invited => Verdict::transient(),
        400..=499 | 501 | 505 => Verdict::permanent(),
        _ => Verdict::unknown(),
    };
    verdict.because(label(status))
}

/// Rare statuses share a label, so that a server cannot multiply a metric's series.
fn label(status: u16) -> &'static str {
    macro_rules! labels {
        ($($code:literal)*) => {
            match status {
                $($code => concat!("http ", $code),)*
                _ if status / 100 == 4 => "http 4xx",
                _ if status / 100 == 5 => "http 5xx",
                _ => "http status",
            }
        };
    }
    labels!(400 401 403 404 408 409 421 422 425 429 500 501 502 503 504 529)
}
