mod aws;
mod databases;
mod pools;

use std::error::Error;

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, retry};

/// Whether `on = NotApplied` retries the operation's error from inside `anyhow`.
fn is_repeated<T, E: Error + Send + Sync + 'static>(
    operation: impl FnMut() -> Result<T, E>,
) -> bool {
    #[retry(max_attempts = 2, on = NotApplied)]
    fn call<T, E: Error + Send + Sync + 'static>(
        mut operation: impl FnMut() -> Result<T, E>,
    ) -> anyhow::Result<T> {
        Ok(operation()?)
    }
    let time = VirtualTime::new();
    assert!(time.run(|| call(operation)).is_err());
    !time.waits().is_empty()
}

#[test]
fn the_guide_shows_exactly_these_recipes() {
    let page = include_str!("../../../../../docs/guide/other-clients.md");
    let shown =
        page.split("```rust,ignore\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let tested = [
        include_str!("../rusqlite.rs"),
        include_str!("../pools.rs"),
        include_str!("../aws.rs"),
        include_str!("../diesel.rs"),
    ];
    assert_eq!(shown.collect::<Vec<_>>(), tested);
}
