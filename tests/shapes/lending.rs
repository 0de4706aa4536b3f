//! A generic argument that is not `Clone` is lent, where a reference meets its bounds, or converted.

use std::cell::Cell;
use std::fmt::Display;

use async_trait::async_trait;

use super::{Flaky, Unique, in_both_forms, io, retry, run, send};

trait Encode<Into> {
    fn encode(&self) -> Into;
}

impl Encode<u32> for Unique {
    fn encode(&self) -> u32 {
        self.0
    }
}

impl Encode<u32> for Cell<u32> {
    fn encode(&self) -> u32 {
        self.get()
    }
}

impl<T: Encode<Into>, Into> Encode<Into> for &T {
    fn encode(&self) -> Into {
        (**self).encode()
    }
}

impl<T: Encode<Into>, Into> Encode<Into> for &mut T {
    fn encode(&self) -> Into {
        (**self).encode()
    }
}

fn encoded<Into>(value: impl Encode<Into>) -> Into {
    value.encode()
}

/// `Clone` only through its supertrait, and not implemented for references.
trait Key: Clone {
    fn into_number(self) -> u32;
}

impl Key for u32 {
    fn into_number(self) -> u32 {
        self
    }
}

fn call(mut work: impl FnMut() -> io::Result<u32>) -> io::Result<u32> {
    work()
}

in_both_forms! {
    #[test]
    fn a_trait_of_the_users_own() {
        maybe_async! {
            #[retry]
            fn put<T>(flaky: &Flaky, opaque: impl Encode<u32>, named: T) -> io::Result<u32> where T: Encode<u32> {
                Ok(encoded(opaque) + encoded(named) + flaky.call()?)
            }
        }
        assert_eq!(finish!(put(&Flaky::failing(2), Unique(100), Unique(20))).unwrap(), 123);
    }

    struct Codec<U>(U);

    impl<U: Display> Codec<U> {
        maybe_async! {
            #[retry]
            fn show<'a, V: Display, P>(&self, flaky: &Flaky, outer: impl Encode<U>, own: impl Encode<V>, parts: P) -> io::Result<String>
            where
                P: AsRef<[&'a str]>,
            {
                let (outer, own, parts) = (encoded(outer), encoded(own), Some(parts));
                Ok(format!("{} {outer} {own} {} {}", self.0, parts.map_or(0, |it| it.as_ref().len()), flaky.call()?))
            }
        }
    }

    #[test]
    fn bounds_that_name_other_generics() {
        assert_eq!(finish!(Codec(0).show(&Flaky::failing(2), Unique(1), Unique(2), ["a"])).unwrap(), "0 1 2 1 3");
    }

    #[test]
    fn a_closure_over_the_generics_of_the_impl() {
        struct Cache<Value>(Value);
        impl<Value> Cache<Value> {
            fn apply(&self, read: impl Fn(&Self, &Value) -> u32) -> u32 { read(self, &self.0) }
            maybe_async! {
                #[retry]
                fn read(&self, flaky: &Flaky, read: impl Fn(&Self, &Value) -> u32) -> io::Result<u32> { Ok(self.apply(read) + flaky.call()?) }
            }
        }
        let extra = Unique(100);
        assert_eq!(finish!(Cache(20).read(&Flaky::failing(2), move |_, value| { let extra = &extra; extra.0 + value })).unwrap(), 123);
    }

    #[test]
    fn one_that_only_converts_is_converted_once() {
        struct Topic<'a>(&'a Cell<u32>);
        impl From<Topic<'_>> for String {
            fn from(topic: Topic<'_>) -> Self { topic.0.set(topic.0.get() + 1); "news".into() }
        }
        fn length(payload: impl Into<Vec<u8>>) -> usize { payload.into().len() }
        maybe_async! {
            #[retry(fallback = |_| Ok(topic.into().to_uppercase()))]
            fn publish<P>(flaky: &Flaky, topic: impl Into<String>, payload: P) -> io::Result<String> where P: Into<Vec<u8>> + Send + 'static {
                let length = std::thread::spawn(move || length(payload)).join().unwrap();
                Ok(format!("{} {length} {}", topic.into(), flaky.call()?))
            }
        }
        let conversions = Cell::new(0);
        assert_eq!(finish!(publish(&Flaky::failing(2), Topic(&conversions), "ab")).unwrap(), "news 2 3");
        assert_eq!(conversions.get(), 1);
        assert_eq!(finish!(publish(&Flaky::down(), "sport", "")).unwrap(), "SPORT");
    }

    #[test]
    fn one_that_is_clone_keeps_its_type() {
        maybe_async! {
            #[retry]
            fn find<K: Key, T: Display + Clone>(flaky: &Flaky, key: K, label: T) -> io::Result<(u32, T)> {
                Ok((key.into_number() + flaky.call()?, label))
            }
        }
        assert_eq!(finish!(find(&Flaky::failing(2), 10, 'a')).unwrap(), (13, 'a'));
    }

    #[test]
    fn a_callback_keeps_its_state() {
        type Callback<'a> = Box<dyn FnMut() -> io::Result<u32> + 'a>;
        maybe_async! { #[retry] fn called(mut work: impl FnMut() -> io::Result<u32>) -> io::Result<u32> { work() } }
        maybe_async! { #[retry] fn passed<F: FnMut() -> io::Result<u32>>(work: F) -> io::Result<u32> { call(work) } }
        maybe_async! { #[retry] fn boxed(mut work: Callback<'_>) -> io::Result<u32> { work() } }
        let third_time = || {
            let mut runs = Unique(0);
            move || { let runs = &mut runs; runs.0 += 1; if runs.0 == 3 { Ok(3) } else { Err(io::Error::other("not yet")) } }
        };
        assert_eq!(finish!(called(third_time())).unwrap(), 3);
        assert_eq!(finish!(passed(third_time())).unwrap(), 3);
        assert_eq!(finish!(boxed(Box::new(third_time()))).unwrap(), 3);
    }

    #[test]
    fn a_callback_that_is_declared_clone_starts_afresh() {
        maybe_async! {
            #[retry]
            fn count(flaky: &Flaky, mut next: impl FnMut() -> u32 + Clone) -> io::Result<(u32, u32)> { Ok((next(), flaky.call()?)) }
        }
        let mut runs = 0;
        assert_eq!(finish!(count(&Flaky::failing(2), move || { runs += 1; runs })).unwrap(), (1, 3));
    }

    #[test]
    fn a_hook_is_lent_one_too() {
        maybe_async! {
            #[retry(on_retry = |_, _| seen.set(seen.get() + encoded(step)))]
            fn watched(flaky: &Flaky, seen: &Cell<u32>, step: impl Encode<u32>) -> io::Result<u32> { flaky.call() }
        }
        let seen = Cell::new(0);
        assert_eq!((finish!(watched(&Flaky::failing(2), &seen, Unique(5))).unwrap(), seen.get()), (3, 10));
    }
}

#[test]
fn a_loan_of_what_is_send_but_not_sync_is_send() {
    #[async_trait]
    trait Store {
        #[retry]
        async fn put<T: Encode<u32> + Send>(
            &self,
            flaky: &Flaky,
            value: T,
            extra: impl Into<u32> + Send,
        ) -> io::Result<u32> {
            tokio::task::yield_now().await;
            Ok(encoded(value) + extra.into() + flaky.call()?)
        }
    }
    impl Store for () {}
    assert_eq!(run(send(().put(&Flaky::failing(2), Cell::new(10), 100_u8))).unwrap(), 113);
}
