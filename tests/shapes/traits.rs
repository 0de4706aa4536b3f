use std::cell::Cell;

use async_trait::async_trait;
use retry_runtime::Budget;

use super::{Flaky, Unique, in_both_forms, io, retry, run, send};

in_both_forms! {
    trait Source {
        type Error;

        fn once(&self) -> Result<u32, Self::Error>;

        maybe_async! { #[retry] fn by_default(&self) -> Result<u32, Self::Error> { self.once() } }
    }

    impl Source for Flaky {
        type Error = io::Error;

        fn once(&self) -> io::Result<u32> {
            self.call()
        }
    }

    #[test]
    fn a_trait_default() {
        assert_eq!(finish!(Flaky::failing(2).by_default()).unwrap(), 3);
    }
}

#[async_trait]
trait Store {
    async fn put(
        &mut self,
        key: &str,
        value: Vec<u8>,
        pair: (String, u32),
        tag: Unique,
    ) -> io::Result<String>;

    async fn close(self) -> io::Result<u32>;

    #[retry]
    async fn ping(&self, flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
}

struct Disk {
    flaky: Flaky,
    attempts: u32,
    /// Makes the type `Send` but not `Sync`.
    retries_seen: Cell<u32>,
    budget: Budget,
}

#[async_trait]
impl Store for Disk {
    #[retry(max_attempts = self.attempts, budget = self.budget, on_retry = |_, _| *self.retries_seen.get_mut() += 1)]
    async fn put(
        &mut self,
        key: &str,
        mut value: Vec<u8>,
        (mut label, _): (String, u32),
        tag: Unique,
    ) -> io::Result<String> {
        value.push(b'!');
        label.push('l');
        tokio::task::yield_now().await;
        let call = self.flaky.call()?;
        Ok(format!("{key} {} {} {} {call}", String::from_utf8_lossy(&value), label + "?", tag.0))
    }

    #[retry]
    async fn close(self) -> io::Result<u32> {
        tokio::task::yield_now().await;
        self.flaky.call()
    }
}

fn disk(failures: u32) -> Disk {
    Disk {
        flaky: Flaky::failing(failures),
        attempts: 5,
        retries_seen: Cell::new(0),
        budget: Budget::new(9, 0.1),
    }
}

#[test]
fn an_async_trait_method() {
    let mut disk = disk(4);
    let stored = run(send(disk.put("k", b"v".to_vec(), ("l".into(), 0), Unique(8))));
    assert_eq!((stored.unwrap().as_str(), disk.retries_seen.get()), ("k v! ll? 8 5", 4));
}

#[test]
fn an_async_trait_method_that_takes_self() {
    assert_eq!(run(disk(2).close()).unwrap(), 3);
}

#[test]
fn an_async_trait_default() {
    struct Nowhere;

    #[async_trait]
    impl Store for Nowhere {
        async fn put(
            &mut self,
            _: &str,
            _: Vec<u8>,
            _: (String, u32),
            _: Unique,
        ) -> io::Result<String> {
            Err(io::ErrorKind::Unsupported.into())
        }

        async fn close(self) -> io::Result<u32> {
            Ok(0)
        }
    }
    assert_eq!(run(Nowhere.ping(&Flaky::failing(2))).unwrap(), 3);
}
