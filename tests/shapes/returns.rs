use std::error::Error;
use std::fmt::{self, Display};
use std::rc::Rc;

use super::{Flaky, in_both_forms, io, retry};

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;
type Lookup = Option<u32>;

/// Not `Send`, `Debug` or an `Error`.
struct Local(Rc<u32>);

#[derive(Debug, PartialEq)]
struct Unexpected<'a>(&'a str);

impl Display for Unexpected<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

impl Error for Unexpected<'_> {}

type Parsed<'a> = Result<u32, Unexpected<'a>>;

in_both_forms! {
    #[test]
    fn aliases_and_options() {
        maybe_async! { #[retry] fn aliased(flaky: &Flaky) -> Fallible<u32> { Ok(flaky.call()?) } }
        maybe_async! { #[retry] fn optional(flaky: &Flaky) -> Option<u32> { Some(flaky.call().ok()? + 10) } }
        maybe_async! { #[retry] fn aliased_option(flaky: &Flaky) -> Lookup { flaky.call().ok() } }
        assert_eq!(finish!(aliased(&Flaky::failing(2))).unwrap(), 3);
        assert_eq!(finish!(optional(&Flaky::failing(2))), Some(13));
        let down = Flaky::down();
        assert_eq!((finish!(aliased_option(&down)), down.calls()), (None, 3));
    }

    #[test]
    fn impl_trait_in_either_position() {
        maybe_async! {
            #[retry]
            fn value(flaky: &Flaky) -> io::Result<impl Iterator<Item = impl Display>> { Ok(0..flaky.call()?) }
        }
        maybe_async! { #[retry] fn error(flaky: &Flaky) -> Result<u32, impl Error> { flaky.call() } }
        let flaky = [Flaky::failing(2), Flaky::failing(2)];
        assert_eq!(finish!(value(&flaky[0])).unwrap().count(), 3);
        assert_eq!(finish!(error(&flaky[1])).unwrap(), 3);
    }

    #[test]
    fn a_borrow_of_an_argument() {
        maybe_async! {
            #[retry]
            fn tail<'a>(flaky: &Flaky, text: &'a str) -> io::Result<&'a str> { Ok(&text[flaky.call()? as usize..]) }
        }
        maybe_async! {
            #[retry]
            fn elided(pair: &(Flaky, String)) -> io::Result<&str> { pair.0.call()?; Ok(&pair.1) }
        }
        let flaky = Flaky::failing(2);
        assert_eq!(finish!(tail(&flaky, "abcde")).unwrap(), "de");
        let pair = (Flaky::failing(2), "x".to_owned());
        assert_eq!((finish!(elided(&pair)).unwrap(), pair.0.calls()), ("x", 3));
    }

    #[test]
    fn a_shared_borrow_of_one_field_while_another_changes() {
        struct Cache { flaky: Flaky, lookups: u32, names: Vec<String> }
        impl Cache {
            maybe_async! {
                #[retry]
                fn first(&mut self) -> Option<&String> { self.lookups += 1; self.flaky.call().ok()?; self.names.first() }
            }
        }
        let mut cache = Cache { flaky: Flaky::failing(2), lookups: 0, names: vec!["a".into()] };
        assert_eq!(finish!(cache.first()).unwrap(), "a");
        assert_eq!(cache.lookups, 3);
    }

    #[test]
    fn a_value_that_coerces() {
        maybe_async! {
            #[retry]
            fn shown(flaky: &Flaky) -> io::Result<Box<dyn Display>> {
                if flaky.call()? == 0 {
                    return Ok(Box::new("never"));
                }
                Ok(Box::new(flaky.calls()))
            }
        }
        assert_eq!(finish!(shown(&Flaky::failing(2))).unwrap().to_string(), "3");
    }

    #[test]
    fn an_error_with_no_traits() {
        maybe_async! { #[retry] fn local(flaky: &Flaky) -> Result<u32, Local> { flaky.call_or(|| Local(Rc::new(7))) } }
        let down = Flaky::down();
        assert_eq!((finish!(local(&down)).map_err(|error| *error.0), down.calls()), (Err(7), 3));
    }

    #[test]
    fn an_error_that_borrows() {
        maybe_async! {
            #[retry]
            fn named<'a>(flaky: &Flaky, text: &'a str) -> Result<u32, Unexpected<'a>> { flaky.call_or(|| Unexpected(text)) }
        }
        maybe_async! {
            #[retry(on = Unexpected)]
            fn aliased<'a>(flaky: &Flaky, text: &'a str) -> Parsed<'a> { flaky.call_or(|| Unexpected(text)) }
        }
        maybe_async! {
            #[retry]
            fn boxed<'a>(flaky: &Flaky, text: &'a str) -> Result<u32, Box<dyn Error + 'a>> { Ok(flaky.call_or(|| Unexpected(text))?) }
        }
        let text = String::from("?");
        assert_eq!(finish!(named(&Flaky::failing(2), &text)), Ok(3));
        assert_eq!(finish!(aliased(&Flaky::failing(2), &text)), Ok(3));
        assert_eq!(finish!(boxed(&Flaky::failing(2), &text)).unwrap(), 3);
    }

    #[test]
    fn a_generic_error() {
        maybe_async! { #[retry] fn unbounded<E>(flaky: &Flaky, make: impl Fn() -> E) -> Result<u32, E> { flaky.call_or(&make) } }
        maybe_async! { #[retry] fn bounded<E: Error>(flaky: &Flaky, make: impl Fn() -> E) -> Result<u32, E> { flaky.call_or(&make) } }
        let text = String::from("?");
        assert_eq!(finish!(unbounded(&Flaky::failing(2), || ())), Ok(3));
        assert_eq!(finish!(bounded(&Flaky::failing(2), || Unexpected(&text))), Ok(3));
    }
}
