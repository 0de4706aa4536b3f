//! What nesting takes from the heap.

use allocation_counter::measure;
use futures::FutureExt;

use super::*;

#[retry(attempt = attempt)]
fn write() -> io::Result<()> {
    attempt.applied();
    Ok(())
}

#[test]
fn a_nested_success_allocates_nothing_even_if_it_calls_applied() {
    let healthy = Flaky::failing(0);
    let calls = || {
        retrying!(retrying!(write().and(read(&healthy)))).unwrap();
        let inner = async || retrying!(write().and(fetch(&healthy).await));
        async { retrying!(inner().await) }.now_or_never().unwrap().unwrap();
    };
    if cfg!(feature = "metrics") {
        // Each function's first call makes its key.
        calls();
    }
    assert_eq!(measure(calls).count_total, 0);
}

#[test]
fn a_success_beside_a_function_that_is_held_back_allocates_nothing() {
    let outcome = retrying!(backoff = "none", {
        let allocations = measure(|| {
            write().unwrap();
            fetch(&Flaky::failing(0)).now_or_never().unwrap().unwrap();
        });
        assert_eq!(allocations.count_total, 0);
        read(&Flaky::down())
    });
    outcome.unwrap_err();
}

#[test]
fn the_outermost_call_leaves_no_heap_behind() {
    let service = Flaky::down();
    // The executor and the logs keep something for each thread or function.
    let (sync, awaited) = (|| read(&service), async || fetch(&service).await);
    let call = |is_nested: bool| {
        let _ = retrying!(backoff = "none", if is_nested { sync() } else { refused() });
        block_on(async {
            let _ =
                retrying!(backoff = "none", if is_nested { awaited().await } else { refused() });
        });
    };
    call(false);
    drop((sync(), block_on(awaited())));
    let memory = measure(|| call(true));
    assert!(memory.count_total > 0 && memory.bytes_current == 0, "{memory:?}");
}
