//! In either order, one span covers the whole call, and no argument needs `Clone` for it.

use async_trait::async_trait;
use futures::future::BoxFuture;
use retry_tests::logs::Logs;
use tracing::instrument;

use super::{Flaky, Unique, in_both_forms, io, retry, run};

#[track_caller]
fn assert_one_span_around_two_retries(call: impl FnOnce(&Flaky) -> io::Result<u32>) {
    let (result, logs) = Logs::capture(|| call(&Flaky::failing(2)));
    assert_eq!(result.unwrap(), 13);
    assert_eq!(logs.matching("new").len(), 1, "{logs:?}");
    let retries = logs.matching("retrying");
    assert!(retries.len() == 2 && retries.iter().all(|line| line.contains("fetch: ")), "{logs:?}");
}

in_both_forms! {
    #[test]
    fn above() {
        maybe_async! {
            #[instrument(skip_all)]
            #[retry]
            fn fetch(flaky: &Flaky, tag: Unique, mut text: String) -> io::Result<u32> {
                text.push('x');
                assert_eq!(text, "x");
                Ok(tag.0 + flaky.call()?)
            }
        }
        assert_one_span_around_two_retries(|flaky| finish!(fetch(flaky, Unique(10), String::new())));
    }

    #[test]
    fn above_with_err_and_ret() {
        maybe_async! {
            #[instrument(skip_all, err, ret)]
            #[retry]
            fn fetch(flaky: &Flaky, tag: Unique) -> io::Result<u32> { Ok(tag.0 + flaky.call()?) }
        }
        assert_one_span_around_two_retries(|flaky| finish!(fetch(flaky, Unique(10))));
    }

    #[test]
    fn below() {
        maybe_async! {
            #[retry]
            #[instrument(skip_all, err)]
            fn fetch(flaky: &Flaky, tag: Unique) -> io::Result<u32> { Ok(tag.0 + flaky.call()?) }
        }
        assert_one_span_around_two_retries(|flaky| finish!(fetch(flaky, Unique(10))));
    }
}

macro_rules! with_async_trait {
    ($test:ident: $(#[$attribute:meta])*) => {
        #[test]
        fn $test() {
            #[async_trait]
            trait Fetch {
                async fn fetch(&self, tag: Unique) -> io::Result<u32>;
            }

            #[async_trait]
            impl Fetch for Flaky {
                $(#[$attribute])*
                async fn fetch(&self, tag: Unique) -> io::Result<u32> {
                    Ok(tag.0 + self.call()?)
                }
            }
            assert_one_span_around_two_retries(|flaky| run(flaky.fetch(Unique(10))));
        }
    };
}

with_async_trait!(above_in_async_trait: #[instrument(skip_all, err)] #[retry]);
with_async_trait!(below_in_async_trait: #[retry] #[instrument(skip_all)]);

macro_rules! with_returned_block {
    ($test:ident: $(#[$attribute:meta])*) => {
        #[test]
        fn $test() {
            $(#[$attribute])*
            fn fetch(flaky: &Flaky, tag: Unique) -> BoxFuture<'_, io::Result<u32>> {
                Box::pin(async move { Ok(tag.0 + flaky.call()?) })
            }
            assert_one_span_around_two_retries(|flaky| run(fetch(flaky, Unique(10))));
        }
    };
}

with_returned_block!(above_a_returned_block: #[instrument(skip_all)] #[retry]);
with_returned_block!(above_a_returned_block_with_err: #[instrument(skip_all, err)] #[retry]);
with_returned_block!(above_a_returned_block_with_ret: #[instrument(skip_all, ret)] #[retry]);
with_returned_block!(below_a_returned_block: #[retry] #[instrument(skip_all)]);
