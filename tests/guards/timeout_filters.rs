//! An attempt timeout is an error like any other, whatever type holds it.

use std::future::pending;
use std::io::{self, ErrorKind};

use retry_runtime::{Classify, NotApplied, RetryError, TransientError, Verdict, retry};

#[derive(Classify, Debug, thiserror::Error)]
enum Transparent {
    #[error(transparent)]
    Retry(#[from] RetryError),
    #[error("busy")]
    #[classify(transient)]
    #[expect(dead_code, reason = "only filters name it")]
    Busy,
}

/// Keeps nothing of the `RetryError`.
#[derive(Debug)]
enum Lossy {
    Slow,
    #[expect(dead_code, reason = "only filters name it")]
    Busy,
}

impl From<RetryError> for Lossy {
    fn from(_: RetryError) -> Self {
        Self::Slow
    }
}

/// Asserts how many attempts a function that hangs makes under each filter.
macro_rules! assert_attempts {
    ($output:ty: $([$($filter:tt)*] => $attempts:literal,)+) => {$({
        #[retry(attempt_timeout = "1s", $($filter)*)]
        async fn hangs(sent: &mut u32) -> $output {
            *sent += 1;
            pending().await
        }
        let mut sent = 0;
        assert_eq!(hangs(&mut sent).await.into_iter().count(), 0);
        assert_eq!(sent, $attempts, stringify!($($filter)*));
    })+};
}

#[tokio::test(start_paused = true)]
async fn in_an_io_error() {
    assert_attempts! { io::Result<()>:
        [] => 3,
        [on = _] => 3,
        [on = TransientError] => 3,
        [on = ErrorKind::TimedOut] => 3,
        [on = NotApplied] => 1,
        [on = NotApplied | RetryError::TimedOut] => 3,
        [on = ErrorKind::ConnectionRefused] => 1,
        [except = ErrorKind::TimedOut] => 1,
        [except = RetryError::TimedOut] => 1,
        [except = ErrorKind::NotFound] => 3,
        [when = |error| error.kind() == ErrorKind::TimedOut] => 3,
        [on = TransientError, when = |error| Verdict::of(error).is_not_applied()] => 1,
    }
}

#[tokio::test(start_paused = true)]
async fn in_anyhow() {
    assert_attempts! { anyhow::Result<()>:
        [] => 3,
        [on = TransientError] => 3,
        [on = NotApplied] => 1,
        [on = io::Error] => 1,
        [on = io::Error | RetryError::TimedOut] => 3,
        [on = TransientError, except = RetryError::TimedOut] => 1,
        [when = |error| error.is::<RetryError>()] => 3,
        [when = |error| error.is::<io::Error>()] => 1,
    }
}

#[tokio::test(start_paused = true)]
async fn in_a_string() {
    assert_attempts! { Result<(), String>:
        [] => 3,
        [on = _] => 3,
        [on = RetryError::TimedOut] => 3,
        [on = RetryError::BulkheadFull] => 1,
        [except = RetryError::TimedOut] => 1,
        [when = |error| error.contains("timed out")] => 3,
        [when = |error| error.contains("busy")] => 1,
    }
}

#[tokio::test(start_paused = true)]
async fn in_a_transparent_variant() {
    assert_attempts! { Result<(), Transparent>:
        [] => 3,
        [on = TransientError] => 3,
        [on = NotApplied] => 1,
        [on = Transparent::Busy] => 1,
        [on = Transparent::Busy | RetryError::TimedOut] => 3,
        [on = Transparent::Retry(_)] => 3,
        [except = RetryError::TimedOut] => 1,
        [when = |error| matches!(error, Transparent::Busy)] => 1,
    }
}

#[tokio::test(start_paused = true)]
async fn in_a_type_that_forgets_it() {
    assert_attempts! { Result<(), Lossy>:
        [] => 3,
        [on = Lossy::Busy] => 1,
        [on = Lossy::Slow] => 3,
        [on = Lossy::Busy | RetryError::TimedOut] => 3,
        [except = RetryError::TimedOut] => 1,
        [when = |error| matches!(error, Lossy::Busy)] => 1,
    }
}

#[tokio::test(start_paused = true)]
async fn in_an_option() {
    assert_attempts! { Option<()>:
        [] => 3,
        [on = RetryError::TimedOut] => 3,
        [except = RetryError::TimedOut] => 1,
        [when = |_| false] => 1,
    }
}
