use anyhow::{bail, ensure};

use super::{Flaky, in_both_forms, io, retry};

in_both_forms! {
    #[test]
    fn every_early_exit_ends_only_the_attempt() {
        maybe_async! {
            #[retry(max_attempts = 9)]
            fn exits(flaky: &Flaky) -> anyhow::Result<u32> {
                let call = flaky.call()?;
                if call == 2 {
                    return Err(anyhow::anyhow!("returned"));
                }
                if call == 3 {
                    bail!("bailed");
                }
                ensure!(call > 4);
                Ok(call)
            }
        }
        assert_eq!(finish!(exits(&Flaky::failing(1))).unwrap(), 5);
    }

    #[test]
    fn labels_closures_and_items_keep_their_meaning() {
        maybe_async! {
            #[retry]
            fn nested(flaky: &Flaky) -> io::Result<u32> {
                fn halve(number: u32) -> Option<u32> {
                    number.checked_sub(1)?;
                    Some(number / 2)
                }
                let parse = |text: &str| -> Option<u32> { halve(text.parse().ok()?) };
                let mut found = 0;
                '__call: for text in ["x", "40", "60"] {
                    for _ in 0..2 {
                        let Some(half) = parse(text) else { continue '__call };
                        found += half;
                        if found > 20 { break '__call; }
                    }
                }
                Ok(found + flaky.call()?)
            }
        }
        assert_eq!(finish!(nested(&Flaky::failing(2))).unwrap(), 43);
    }

    #[test]
    #[expect(unsafe_code)]
    fn an_unsafe_function() {
        maybe_async! {
            #[retry]
            unsafe fn read(flaky: &Flaky, pointer: *const u32) -> io::Result<u32> {
                // SAFETY: the caller's promise.
                Ok(unsafe { *pointer } + flaky.call()?)
            }
        }
        let (flaky, number) = (Flaky::failing(2), 10);
        // SAFETY: `number` outlives the call.
        assert_eq!(finish!(unsafe { read(&flaky, &raw const number) }).unwrap(), 13);
    }

    #[test]
    fn inner_attributes_stay_on_the_function() {
        maybe_async! {
            #[retry]
            fn quiet(flaky: &Flaky, unused: u32) -> io::Result<u32> {
                #![expect(unused_variables)]
                //! Inner documentation.
                flaky.call()
            }
        }
        assert_eq!(finish!(quiet(&Flaky::failing(2), 0)).unwrap(), 3);
    }

    #[test]
    fn a_panic_is_not_retried() {
        maybe_async! { #[retry] fn panics(flaky: &Flaky) -> io::Result<u32> { Ok(flaky.call().expect("a bug")) } }
        let flaky = Flaky::failing(1);
        assert!(std::panic::catch_unwind(|| finish!(panics(&flaky))).is_err());
        assert_eq!(flaky.calls(), 1);
    }

    #[test]
    fn two_attributes_nest() {
        maybe_async! {
            #[retry(max_attempts = 2)]
            #[retry(max_attempts = 4)]
            fn twice(flaky: &Flaky, label: String) -> io::Result<u32> { std::hint::black_box(label); flaky.call() }
        }
        let down = Flaky::down();
        assert!(finish!(twice(&down, String::new())).is_err());
        assert_eq!(down.calls(), 8);
    }
}

#[tokio::test(start_paused = true)]
async fn an_argument_consumed_inside_select_is_cloned() {
    async fn upload(flaky: &Flaky, body: String) -> io::Result<String> {
        tokio::task::yield_now().await;
        flaky.call().map(|_| body)
    }

    #[retry]
    async fn race(flaky: &Flaky, body: String) -> io::Result<String> {
        tokio::select! {
            sent = upload(flaky, body) => sent,
            () = std::future::pending() => unreachable!(),
        }
    }
    let flaky = Flaky::failing(2);
    assert_eq!((race(&flaky, "x".into()).await.unwrap(), flaky.calls()), ("x".into(), 3));
}
