//! A field that is moved out of an argument is cloned, and nothing else is.

use std::sync::Arc;

use super::{Flaky, Unique, in_both_forms, io, retry};

/// Not `Clone` itself.
struct Options {
    tags: Vec<String>,
    version: Option<String>,
    pair: (u32, (String, Unique)),
}

fn options() -> Options {
    Options {
        tags: vec!["a".into(), "b".into()],
        version: Some("v".into()),
        pair: (7, ("p".into(), Unique(1))),
    }
}

#[derive(Clone)]
enum Login {
    Anonymous,
    Named(String),
}

#[derive(Clone)]
struct Account {
    login: Login,
}

enum Stage {
    Sent(u32),
}

struct Context<'a> {
    log: &'a mut Vec<u32>,
    name: &'a String,
    stage: Stage,
}

struct Partial {
    first: u32,
    #[cfg(all(unix, not(unix)))]
    second: String,
}

fn joined(tags: Vec<String>) -> String {
    tags.into_iter().collect()
}

fn record(log: &mut Vec<u32>, name: &str) {
    log.push(name.len().try_into().unwrap());
}

in_both_forms! {
    #[test]
    fn passed_on_or_unwrapped() {
        maybe_async! {
            #[retry]
            fn put(flaky: &Flaky, options: Options) -> io::Result<String> {
                assert_eq!(options.tags.len(), 2);
                let nested = options.pair.1.0;
                let version = options.version.ok_or(io::ErrorKind::NotFound)?;
                Ok(format!("{}{version}{nested}{}{}", joined(options.tags), options.pair.0, flaky.call()?))
            }
        }
        assert_eq!(finish!(put(&Flaky::failing(2), options())).unwrap(), "abvp73");
    }

    #[test]
    fn in_several_branches() {
        maybe_async! {
            #[retry]
            fn put(flaky: &Flaky, options: Options) -> io::Result<String> {
                if flaky.calls() > 9 {
                    return Ok(joined(options.tags));
                }
                let text = if let Some(version) = options.version { version + &joined(options.tags) } else { joined(options.tags) };
                flaky.call().map(|_| text)
            }
        }
        assert_eq!(finish!(put(&Flaky::failing(2), options())).unwrap(), "vab");
    }

    #[test]
    fn by_a_pattern() {
        maybe_async! {
            #[retry]
            fn name(flaky: &Flaky, account: Account) -> io::Result<String> {
                let name = match account.login { Login::Named(name) => name, Login::Anonymous => "nobody".into() };
                flaky.call().map(|_| name)
            }
        }
        for (login, expected) in [(Login::Named("ada".into()), "ada"), (Login::Anonymous, "nobody")] {
            assert_eq!(finish!(name(&Flaky::failing(2), Account { login })).unwrap(), expected);
        }
    }

    #[test]
    fn references_and_copies_need_no_clone() {
        maybe_async! {
            #[retry(keep = context)]
            fn step(flaky: &Flaky, context: Context<'_>, shared: Arc<Unique>) -> io::Result<u32> {
                record(context.log, context.name);
                let Stage::Sent(count) = context.stage;
                Ok(count + shared.0 + flaky.call()?)
            }
        }
        let (mut log, name) = (vec![], "ab".to_owned());
        let context = Context { log: &mut log, name: &name, stage: Stage::Sent(100) };
        assert_eq!(finish!(step(&Flaky::failing(2), context, Arc::new(Unique(20)))).unwrap(), 123);
        assert_eq!(log, [2, 2, 2]);
    }

    #[test]
    fn a_variable_of_the_same_name_is_left_alone() {
        maybe_async! {
            #[retry]
            fn take(flaky: &Flaky, pair: (String, u32)) -> io::Result<(String, u32)> {
                let text = pair.0;
                let pair = (Unique(10),);
                let unique = pair.0;
                Ok((text, unique.0 + flaky.call()?))
            }
        }
        assert_eq!(finish!(take(&Flaky::failing(2), ("a".into(), 0))).unwrap(), ("a".into(), 13));
    }

    #[test]
    fn out_of_self() {
        struct Tagged { tags: Vec<String> }
        impl Tagged {
            maybe_async! {
                #[retry]
                fn into_text(self, flaky: &Flaky) -> io::Result<String> { Ok(joined(self.tags) + &flaky.call()?.to_string()) }
            }
        }
        assert_eq!(finish!(Tagged { tags: options().tags }.into_text(&Flaky::failing(2))).unwrap(), "ab3");
    }

    #[test]
    #[expect(unsafe_code)]
    fn a_buffer_that_is_configured_out_or_in_a_union_is_not_named_by_a_check() {
        union Either { count: std::num::Wrapping<u32> }
        trait Push { fn push(&mut self); }
        impl Push for std::num::Wrapping<u32> { fn push(&mut self) { *self += 1; } }
        maybe_async! {
            #[retry]
            fn check(flaky: &Flaky, partial: &mut Partial, either: &mut Either) -> io::Result<u32> {
                #[cfg(all(unix, not(unix)))]
                if partial.first > 0 { partial.second.push('a') } else { partial.second.push('b') }
                #[cfg(all(unix, not(unix)))]
                partial.second.push('c');
                // SAFETY: it has one field.
                unsafe { either.count.push() };
                Ok(partial.first + flaky.call()?)
            }
        }
        let mut either = Either { count: std::num::Wrapping(0) };
        assert_eq!(finish!(check(&Flaky::failing(2), &mut Partial { first: 10 }, &mut either)).unwrap(), 13);
    }

    #[test]
    fn a_destructured_field_may_be_configured_out() {
        maybe_async! {
            #[retry]
            fn check(flaky: &Flaky, Partial { first, #[cfg(all(unix, not(unix)))] second }: Partial) -> io::Result<u32> {
                #[cfg(all(unix, not(unix)))]
                joined(vec![second]);
                Ok(first + flaky.call()?)
            }
        }
        assert_eq!(finish!(check(&Flaky::failing(2), Partial { first: 10 })).unwrap(), 13);
    }
}
