//! How many attempts each filter makes at an operation that keeps failing.

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, TransientError, retry};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    NotApplied,
    Transient,
    Unknown,
    Permanent,
}

impl Class {
    /// How many times [`class_of`] runs an operation of this class.
    pub fn runs(self) -> usize {
        match self {
            Self::NotApplied => 6,
            Self::Transient => 5,
            Self::Unknown => 4,
            Self::Permanent => 3,
        }
    }
}

/// Gives `operation` two attempts under each of the three filters, and tells its class from which
/// of them retried.
pub async fn class_of<T>(operation: impl AsyncFn() -> anyhow::Result<T>) -> Class {
    macro_rules! retried {
        ($($filter:tt)*) => {{
            #[retry(max_attempts = 2, $($filter)*)]
            async fn call<T>(operation: &impl AsyncFn() -> anyhow::Result<T>) -> anyhow::Result<T> {
                operation().await
            }
            let time = VirtualTime::new();
            assert!(time.run_async(call(&operation)).await.is_err(), "the operation succeeded");
            !time.waits().is_empty()
        }};
    }
    match [retried!(), retried!(on = TransientError), retried!(on = NotApplied)] {
        [true, true, true] => Class::NotApplied,
        [true, true, false] => Class::Transient,
        [true, false, false] => Class::Unknown,
        [false, false, false] => Class::Permanent,
        retried => panic!("the filters disagree: {retried:?}"),
    }
}
