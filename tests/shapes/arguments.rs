use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::{Flaky, Unique, in_both_forms, io, retry};

struct Point {
    x: u32,
    label: String,
}

struct Noisy<'a>(&'static str, &'a RefCell<Vec<&'static str>>);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

/// Panics if cloned.
struct Costly(u32);

impl Clone for Costly {
    fn clone(&self) -> Self {
        panic!("a borrowed argument was cloned")
    }
}

fn consume<T>(value: T) -> T {
    value
}

fn write_dot(mut sink: impl Write) -> io::Result<()> {
    sink.write_all(b".")
}

type Sink<'a> = &'a mut Vec<u8>;

in_both_forms! {
    #[test]
    fn an_argument_that_is_only_borrowed_is_not_cloned() {
        maybe_async! {
            #[retry]
            fn read(flaky: &Flaky, unique: Unique, costly: Costly, text: Option<Unique>) -> io::Result<String> {
                let peek = |value: &Unique| value.0;
                assert!(matches!(text, Some(Unique(3))) && text.is_some());
                let Some(ref inner) = text else { unreachable!() };
                Ok(format!("{} {} {} {}", peek(&unique), costly.0, inner.0, flaky.call()?))
            }
        }
        assert_eq!(finish!(read(&Flaky::failing(2), Unique(1), Costly(2), Some(Unique(3)))).unwrap(), "1 2 3 3");
    }

    #[test]
    fn a_consumed_argument_is_cloned() {
        maybe_async! {
            #[retry]
            fn join(flaky: &Flaky, passed: String, moved: String, converted: String, looped: Vec<String>, listed: String) -> io::Result<String> {
                let later = move || moved;
                let mut all = consume(passed) + &later();
                all.extend(converted.into_bytes().into_iter().map(char::from));
                for part in looped { all += &part; }
                let list = vec![listed; 1];
                Ok(format!("{all}{}{}", list.concat(), flaky.call()?))
            }
        }
        assert_eq!(finish!(join(&Flaky::failing(2), "a".into(), "b".into(), "c".into(), vec!["d".into()], "e".into())).unwrap(), "abcde3");
    }

    #[test]
    fn patterns_and_option_methods_consume() {
        maybe_async! {
            #[retry]
            fn pick(flaky: &Flaky, matched: Option<String>, unwrapped: Option<String>, point: (String, String)) -> io::Result<String> {
                let first = if let Some(text) = matched { text } else { "none".into() };
                let (x, y) = point;
                Ok(format!("{first}{}{x}{y}{}", unwrapped.unwrap_or_default(), flaky.call()?))
            }
        }
        assert_eq!(finish!(pick(&Flaky::failing(2), Some("a".into()), Some("b".into()), ("c".into(), "d".into()))).unwrap(), "abcd3");
    }

    #[test]
    fn a_shadowing_variable_is_not_the_argument() {
        maybe_async! {
            #[retry]
            fn shadow(flaky: &Flaky, value: Unique, other: Unique) -> io::Result<u32> {
                let doubled = [other.0].map(|other| consume(other) * 2)[0];
                let value = value.0.to_string();
                Ok(consume(value).parse::<u32>().unwrap() + doubled + flaky.call()?)
            }
        }
        assert_eq!(finish!(shadow(&Flaky::failing(2), Unique(100), Unique(10))).unwrap(), 123);
    }

    #[test]
    fn a_mut_argument_starts_each_attempt_as_passed() {
        maybe_async! {
            #[retry]
            fn grow(flaky: &Flaky, mut list: Vec<u32>, mut count: u32, mut text: &str) -> io::Result<(Vec<u32>, u32, usize)> {
                (count, text) = (count + 1, &text[1..]);
                list.push(0);
                list.push(flaky.call()?);
                Ok((list, count, text.len()))
            }
        }
        assert_eq!(finish!(grow(&Flaky::failing(2), vec![9], 0, "abcd")).unwrap(), (vec![9, 0, 3], 1, 3));
    }

    #[test]
    fn keep_carries_changes_forward() {
        maybe_async! {
            #[retry(keep = (offset, next))]
            fn resume(flaky: &Flaky, mut offset: u32, mut next: impl FnMut() -> u32, mut fresh: u32) -> io::Result<(u32, u32)> {
                offset += next();
                fresh += 1;
                flaky.call()?;
                Ok((offset, fresh))
            }
        }
        let mut step = Unique(0);
        let next = || { step.0 += 1; step.0 };
        assert_eq!(finish!(resume(&Flaky::failing(2), 100, next, 0)).unwrap(), (106, 1));
    }

    #[test]
    fn changes_through_a_unique_reference_stay() {
        maybe_async! {
            #[retry(keep = (direct, aliased, optional))]
            fn log(flaky: &Flaky, direct: &mut Vec<u8>, aliased: Sink<'_>, optional: Option<&mut Vec<u8>>) -> io::Result<u32> {
                write_dot(direct)?;
                write_dot(aliased)?;
                optional.map(write_dot).transpose()?;
                flaky.call()
            }
        }
        let [mut direct, mut aliased, mut optional] = [vec![], vec![], vec![]];
        assert_eq!(finish!(log(&Flaky::failing(2), &mut direct, &mut aliased, Some(&mut optional))).unwrap(), 3);
        assert_eq!([direct, aliased, optional], [b"..."; 3]);
    }

    #[test]
    fn destructured_and_ignored_arguments() {
        maybe_async! {
            #[retry]
            fn spread(flaky: &Flaky, Point { x, label }: Point, (mut low, _): (u32, Unique), _: Unique, (a, b): &(String, u32), &c: &u32) -> io::Result<String> {
                low += 1;
                Ok(format!("{} {x} {low} {} {b} {c} {}", consume(label), consume(a), flaky.call()?))
            }
        }
        let point = Point { x: 1, label: "p".into() };
        assert_eq!(finish!(spread(&Flaky::failing(2), point, (1, Unique(0)), Unique(0), &("a".into(), 4), &5)).unwrap(), "p 1 2 a 4 5 3");
    }

    #[test]
    fn generics_where_clauses_and_impl_trait() {
        maybe_async! {
            #[retry]
            fn show<T, const N: usize, F>(flaky: &Flaky, items: [T; N], name: impl Into<String> + Clone, path: impl AsRef<str>, once: F) -> io::Result<String>
            where
                T: Display,
                F: FnOnce() -> u32 + Clone,
            {
                Ok(format!("{}{}{}{}{}", items[N - 1], name.into(), path.as_ref(), once(), flaky.call()?))
            }
        }
        assert_eq!(finish!(show(&Flaky::failing(2), ['a'], "b", "c", || 0)).unwrap(), "abc03");
    }

    #[test]
    fn a_generic_argument_that_works_by_reference_need_not_be_clone() {
        maybe_async! {
            #[retry]
            fn describe<T: Display>(flaky: &Flaky, path: impl AsRef<str>, label: T) -> io::Result<String> {
                Ok(format!("{}{}{}", consume(path).as_ref(), consume(label), flaky.call()?))
            }
        }
        assert_eq!(finish!(describe(&Flaky::failing(2), "a", 'b')).unwrap(), "ab3");
    }

    #[test]
    fn moving_out_of_a_box_consumes_it() {
        maybe_async! {
            #[retry]
            fn unbox(flaky: &Flaky, pair: Box<(String, u8)>) -> io::Result<(String, u32)> {
                let (text, _) = *pair;
                Ok((text, flaky.call()?))
            }
        }
        assert_eq!(finish!(unbox(&Flaky::failing(2), Box::new(("a".into(), 0)))).unwrap(), ("a".into(), 3));
    }

    #[test]
    fn an_iterator_restarts_for_each_attempt() {
        maybe_async! {
            #[retry]
            fn total(flaky: &Flaky, numbers: impl Iterator<Item = u32> + Clone) -> io::Result<u32> {
                Ok(numbers.sum::<u32>() + flaky.call()?)
            }
        }
        assert_eq!(finish!(total(&Flaky::failing(2), 10..12)).unwrap(), 24);
    }

    #[test]
    fn an_argument_may_be_configured_out() {
        maybe_async! {
            #[retry]
            fn either(flaky: &Flaky, #[cfg(any(unix, not(unix)))] mut count: u32, #[cfg(all(unix, not(unix)))] mut absent: u32) -> io::Result<u32> {
                count += 1;
                Ok(count + flaky.call()?)
            }
        }
        assert_eq!(finish!(either(&Flaky::failing(2), 0)).unwrap(), 4);
    }

    #[test]
    fn what_is_not_held_for_another_attempt_can_be_given_up() {
        maybe_async! {
            #[retry(fallback = |_| { drop(sender); Ok(Rc::into_inner(last).unwrap() + receiver.iter().sum::<u32>()) })]
            fn total(flaky: &Flaky, sender: Sender<u32>, receiver: Receiver<u32>, last: Rc<u32>) -> io::Result<u32> {
                let sender = sender.clone();
                sender.send(1).unwrap();
                drop(sender);
                flaky.call()
            }
        }
        let (sender, receiver) = channel();
        assert_eq!(finish!(total(&Flaky::down(), sender, receiver, Rc::new(100))).unwrap(), 103);
    }

    #[test]
    fn a_request_builder_is_cloned_or_else_only_borrowed() {
        #[derive(Clone)]
        struct PutFluentBuilder(String);
        impl PutFluentBuilder { fn send(self) -> String { self.0 } }
        struct RequestBuilder(String);
        impl RequestBuilder { fn try_clone(&self) -> Self { Self(self.0.clone()) } }
        maybe_async! {
            #[retry]
            fn both(flaky: &Flaky, put: PutFluentBuilder, get: RequestBuilder) -> io::Result<String> {
                Ok(format!("{}{}{}", put.send(), get.try_clone().0, flaky.call()?))
            }
        }
        assert_eq!(finish!(both(&Flaky::failing(2), PutFluentBuilder("a".into()), RequestBuilder("b".into()))).unwrap(), "ab3");
    }

    #[test]
    fn a_kept_arc_is_not_shared() {
        maybe_async! {
            #[retry(keep = count)]
            fn bump(flaky: &Flaky, mut count: Arc<u32>) -> io::Result<u32> {
                *Arc::get_mut(&mut count).unwrap() += 1;
                flaky.call().map(|_| *count)
            }
        }
        assert_eq!(finish!(bump(&Flaky::failing(2), Arc::new(10))).unwrap(), 13);
    }

    #[test]
    fn arguments_drop_in_their_usual_order() {
        maybe_async! {
            #[retry]
            fn hold(flaky: &Flaky, first: Noisy<'_>, _: Noisy<'_>, last: Noisy<'_>) -> io::Result<u32> {
                let _local = Noisy("local", first.1);
                assert_eq!(last.0, "last");
                flaky.call()
            }
        }
        let log = RefCell::new(vec![]);
        finish!(hold(&Flaky::failing(1), Noisy("first", &log), Noisy("ignored", &log), Noisy("last", &log))).unwrap();
        assert_eq!(*log.borrow(), ["local", "local", "last", "ignored", "first"]);
    }
}
