use std::pin::{Pin, pin};
use std::sync::Arc;

use super::{Flaky, in_both_forms, io, retry};

#[derive(Debug)]
struct Client {
    flaky: Flaky,
    sent: u32,
}

fn client() -> Client {
    Client { flaky: Flaky::failing(2), sent: 0 }
}

#[derive(Clone, Debug)]
struct Request {
    flaky: Arc<Flaky>,
    headers: Vec<u32>,
}

fn request() -> Request {
    Request { flaky: Arc::new(Flaky::failing(2)), headers: vec![] }
}

impl Request {
    fn into_sent(self) -> io::Result<(u32, Vec<u32>)> {
        Ok((self.flaky.call()?, self.headers))
    }
}

in_both_forms! {
    trait Receivers: Sized {
        maybe_async! { fn shared(&self) -> io::Result<u32>; }
        maybe_async! { fn unique(&mut self) -> io::Result<u32>; }
        maybe_async! { fn owned(self) -> io::Result<u32>; }
        maybe_async! { fn boxed(self: Box<Self>) -> io::Result<u32>; }
        maybe_async! { fn counted(self: Arc<Self>) -> io::Result<u32>; }
        maybe_async! { fn pinned(self: Pin<&mut Self>) -> io::Result<u32>; }
        maybe_async! { fn pinned_mut(self: Pin<&mut Self>) -> io::Result<u32>; }
    }

    impl Receivers for Client {
        maybe_async! { #[retry] fn shared(&self) -> io::Result<u32> { self.flaky.call() } }
        maybe_async! { #[retry] fn unique(&mut self) -> io::Result<u32> { self.sent += 1; self.flaky.call() } }
        maybe_async! { #[retry] fn owned(self) -> io::Result<u32> { self.flaky.call() } }
        maybe_async! { #[retry] fn boxed(self: Box<Self>) -> io::Result<u32> { self.flaky.call() } }
        maybe_async! {
            #[retry]
            fn counted(self: Arc<Self>) -> io::Result<u32> { std::thread::spawn(move || self.flaky.call()).join().unwrap() }
        }
        maybe_async! {
            #[retry]
            fn pinned(self: Pin<&mut Self>) -> io::Result<u32> {
                let this = self.get_mut();
                this.sent += 1;
                this.flaky.call()
            }
        }
        maybe_async! {
            #[retry]
            fn pinned_mut(mut self: Pin<&mut Self>) -> io::Result<u32> { self.sent += 1; self.flaky.call() }
        }
    }

    #[test]
    fn every_receiver_is_retried() {
        assert_eq!(finish!(client().shared()).unwrap(), 3);
        assert_eq!(finish!(client().owned()).unwrap(), 3);
        assert_eq!(finish!(Box::new(client()).boxed()).unwrap(), 3);
        assert_eq!(finish!(Arc::new(client()).counted()).unwrap(), 3);
    }

    #[test]
    fn changes_through_a_unique_receiver_stay() {
        let mut unique = client();
        assert_eq!((finish!(unique.unique()).unwrap(), unique.sent), (3, 3));
        let mut pinned = pin!(client());
        assert_eq!((finish!(pinned.as_mut().pinned()).unwrap(), pinned.sent), (3, 3));
        let mut pinned = pin!(client());
        assert_eq!((finish!(pinned.as_mut().pinned_mut()).unwrap(), pinned.sent), (3, 3));
    }

    trait Consuming {
        maybe_async! { fn send(self) -> io::Result<(u32, Vec<u32>)>; }
        maybe_async! { fn describe(self) -> io::Result<String>; }
    }

    impl Consuming for Request {
        maybe_async! {
            #[retry]
            fn send(mut self) -> io::Result<(u32, Vec<u32>)> {
                self.headers.push(7);
                self.into_sent()
            }
        }
        maybe_async! {
            #[retry]
            fn describe(mut self) -> io::Result<String> {
                use std::fmt::{self};
                struct Nested(u32);
                impl fmt::Display for Nested {
                    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result { self.0.fmt(formatter) }
                }
                self.headers.push(9);
                Ok(format!("{} {{self}} {self:?}", Nested(self.flaky.call()?)))
            }
        }
    }

    #[test]
    fn a_consumed_receiver_is_fresh_for_each_attempt() {
        assert_eq!(finish!(request().send()).unwrap(), (3, vec![7]));
    }

    #[test]
    fn a_receiver_may_be_consumed_by_a_method_of_any_name() {
        #[derive(Clone)]
        struct Builder(Arc<Flaky>);
        struct Connection(Flaky);
        impl Builder {
            fn finish(self) -> io::Result<u32> { self.0.call() }
            maybe_async! { #[retry] fn send(self) -> io::Result<u32> { self.finish() } }
        }
        impl Connection {
            fn flush(&self) -> io::Result<u32> { self.0.call() }
            maybe_async! { #[retry] fn close(self) -> io::Result<u32> { self.flush() } }
        }
        assert_eq!(finish!(Builder(Arc::new(Flaky::failing(2))).send()).unwrap(), 3);
        assert_eq!(finish!(Connection(Flaky::failing(2)).close()).unwrap(), 3);
    }

    #[test]
    fn a_receiver_by_value_may_be_a_unique_reference() {
        struct Counter(u32);
        impl Counter {
            fn third(&mut self) -> Option<u32> { self.0 += 1; (self.0 == 3).then_some(self.0) }
        }
        trait Poll { maybe_async! { fn poll(self) -> Option<u32>; } }
        impl Poll for &mut Counter {
            maybe_async! { #[retry] fn poll(self) -> Option<u32> { self.third() } }
        }
        assert_eq!(finish!(Counter(0).poll()), Some(3));
    }

    #[test]
    fn a_format_string_sees_the_attempts_own_receiver() {
        let text = finish!(request().describe()).unwrap();
        assert!(text.starts_with("3 {self} Request") && text.ends_with("headers: [9] }"), "{text}");
    }
}
