//! Zero waits do not move a test's clock, and a time limit must come all the same.

use super::{Flaky, in_both_forms, io, retry};

in_both_forms! {
    #[test]
    fn each_counts_as_a_millisecond() {
        maybe_async! { #[retry(backoff = "none", max_elapsed = "50ms")] fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        let flaky = Flaky::failing(1000);
        assert_eq!((finish!(call(&flaky)).is_err(), flaky.calls()), (true, 51));
    }
}

#[test]
fn under_total_timeout_too() {
    #[retry(backoff = "none", max_attempts = "unlimited", total_timeout = "50ms")]
    async fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let flaky = Flaky::failing(1000);
    let result = futures::executor::block_on(super::VirtualTime::new().run_async(call(&flaky)));
    assert_eq!((result.is_err(), flaky.calls()), (true, 51));
}
