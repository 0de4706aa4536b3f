//! A function that has run out of attempts gets one in the enclosing call's later attempts.

use retry_tests::logs::Logs;

use super::*;

in_each_loop! {
    retried! { #[retry(max_attempts = attempts, independent = independent)]
    fn one(service: &Flaky, attempts: u32, independent: bool) -> io::Result<u32> {
        service.call()
    }}
    retried! { #[retry(max_attempts = attempts, independent = independent)]
    fn two(service: &Flaky, attempts: u32, independent: bool) -> io::Result<u32> {
        ended!(one(service, attempts, independent))
    }}
    retried! { #[retry(max_attempts = attempts)]
    fn three(service: &Flaky, attempts: u32, independent: bool) -> io::Result<u32> {
        ended!(two(service, attempts, independent))
    }}

    case! { fn layers_add_their_retries() {
        for attempts in 1..=5 {
            let services = [Flaky::down(), Flaky::down(), Flaky::down()];
            ended!(one(&services[0], attempts, false)).unwrap_err();
            ended!(two(&services[1], attempts, false)).unwrap_err();
            ended!(three(&services[2], attempts, false)).unwrap_err();
            assert_eq!(services.map(|one| one.calls()), [1, 2, 3].map(|d| 1 + d * (attempts - 1)));
        }
    }}

    case! { fn independent_layers_multiply() {
        let service = Flaky::down();
        ended!(three(&service, 3, true)).unwrap_err();
        assert_eq!(service.calls(), 27);
    }}

    case! { fn independent_exempts_only_its_own_function() {
        retried! { #[retry(independent)] fn middle(service: &Flaky) -> io::Result<u32> {
            ended!(one(service, 3, false))
        }}
        retried! { #[retry()] fn outer(service: &Flaky) -> io::Result<u32> { ended!(middle(service)) }}
        let service = Flaky::down();
        ended!(outer(&service)).unwrap_err();
        assert_eq!(service.calls(), 5 + 3 + 3);
    }}

    case! { fn the_last_retry_of_the_outermost_layer_can_still_succeed() {
        assert_eq!(ended!(three(&Flaky::failing(6), 3, false)).unwrap(), 7);
    }}

    case! { fn a_later_call_starts_afresh() {
        ended!(three(&Flaky::down(), 3, false)).unwrap_err();
        assert_eq!(ended!(one(&Flaky::failing(2), 3, false)).unwrap(), 3);
        assert_eq!(ended!(three(&Flaky::failing(6), 3, false)).unwrap(), 7);
    }}

    case! { fn nothing_is_held_back_within_one_attempt() {
        retried! { #[retry()] fn batch(items: &[Flaky]) -> io::Result<u32> {
            let mut done = 0;
            for item in items {
                done += u32::from(ended!(one(item, 3, false)).is_ok());
            }
            Ok(done)
        }}
        assert_eq!(ended!(batch(&[Flaky::down(), Flaky::failing(2)])).unwrap(), 1);
    }}

    case! { fn a_call_knows_nothing_of_what_ran_out_in_the_one_before_it() {
        retried! { #[retry(max_attempts = 2, attempt = attempt)]
        fn late(service: &Flaky) -> io::Result<u32> {
            if attempt.number() == 1 { refused() } else { ended!(one(service, 3, false)) }
        }}
        retried! { #[retry(max_attempts = 1)] fn both() -> io::Result<u32> {
            ended!(two(&Flaky::down(), 3, false)).unwrap_err();
            ended!(late(&Flaky::failing(2)))
        }}
        assert_eq!(ended!(both()).unwrap(), 3);
    }}

    case! { fn a_batch_jobs_second_run_rides_out_a_blip() {
        retried! { #[retry(max_attempts = 2)] fn batch(items: &[Flaky]) -> io::Result<()> {
            for item in items {
                ended!(one(item, 3, false))?;
            }
            Ok(())
        }}
        ended!(batch(&[Flaky::failing(0), Flaky::failing(3), Flaky::failing(2)])).unwrap();
        ended!(batch(&[Flaky::failing(3), Flaky::failing(2)])).unwrap();
    }}

    case! { fn a_function_is_its_site_and_its_name() {
        retried! { #[retry(name = name)]
        fn named(name: &'static str, service: &Flaky) -> io::Result<u32> { service.call() }}
        retried! { #[retry(max_attempts = 2, attempt = attempt)]
        fn outer(services: &[Flaky; 3]) -> io::Result<u32> {
            if attempt.number() == 2 {
                ended!(named("backup", &services[1])).unwrap_err();
                ended!(one(&services[2], 3, false)).unwrap_err();
            }
            ended!(named("primary", &services[0]))
        }}
        let services = [Flaky::down(), Flaky::down(), Flaky::down()];
        ended!(outer(&services)).unwrap_err();
        assert_eq!(services.map(|service| service.calls()), [4, 3, 3]);
    }}

    case! { fn an_error_that_is_not_retried_holds_nothing_back() {
        retried! { #[retry(on = NotApplied)]
        fn write(service: &Flaky, kind: ErrorKind) -> io::Result<u32> { service.call_or(|| kind.into()) }}
        retried! { #[retry(max_attempts = 2, attempt = attempt)]
        fn outer(service: &Flaky) -> io::Result<u32> {
            let is_first = attempt.number() == 1;
            ended!(write(service, if is_first { ErrorKind::TimedOut } else { ErrorKind::ConnectionRefused }))
        }}
        assert_eq!(ended!(outer(&Flaky::failing(3))).unwrap(), 4);
    }}

    case! { fn polling_is_not_held_back() {
        retried! { #[retry()] fn find(queue: &Flaky) -> Option<u32> { queue.call().ok() }}
        retried! { #[retry(until = |is_ready| *is_ready)]
        fn wait(job: &Flaky) -> anyhow::Result<bool> { Ok(job.call().is_ok()) }}
        retried! { #[retry()] fn outer(queue: &Flaky, job: &Flaky) -> anyhow::Result<bool> {
            assert_eq!(ended!(find(queue)), None);
            ended!(wait(job))
        }}
        let (queue, job) = (Flaky::down(), Flaky::down());
        ended!(outer(&queue, &job)).unwrap_err();
        assert_eq!((queue.calls(), job.calls()), (9, 9));
    }}

    case! { fn a_call_that_polls_holds_back_what_fails_in_it() {
        retried! { #[retry(until = |is_up| *is_up)] fn wait(service: &Flaky) -> anyhow::Result<bool> {
            Ok(ended!(one(service, 3, false)).is_ok())
        }}
        let service = Flaky::down();
        ended!(wait(&service)).unwrap_err();
        assert_eq!(service.calls(), 5);
    }}

    case! { fn a_fallback_is_no_success_and_the_hook_is_told_why() {
        retried! {
            #[retry(fallback = |_| Ok(0), on_give_up = |_, at| reasons.extend(at.stop_reason()))]
            fn cached(service: &Flaky, reasons: &mut Vec<StopReason>) -> io::Result<u32> { service.call() }
        }
        retried! { #[retry(keep = reasons)] fn outer(service: &Flaky, reasons: &mut Vec<StopReason>) -> io::Result<()> {
            ended!(cached(service, reasons))?;
            refused()
        }}
        let (service, mut reasons) = (Flaky::down(), Vec::new());
        ended!(outer(&service, &mut reasons)).unwrap_err();
        assert_eq!(service.calls(), 5);
        assert_eq!(reasons, [StopReason::AttemptsExhausted, StopReason::HeldBack, StopReason::HeldBack]);
    }}

    case! { fn a_call_in_a_fallback_is_nested_in_the_enclosing_call() {
        retried! { #[retry(fallback = |_| read(backup))]
        fn either(primary: &Flaky, backup: &Flaky) -> io::Result<u32> { read(primary) }}
        retried! { #[retry()] fn outer(primary: &Flaky, backup: &Flaky) -> io::Result<u32> {
            ended!(either(primary, backup))
        }}
        assert_eq!(ended!(either(&Flaky::down(), &Flaky::failing(2))).unwrap(), 3);
        let backup = Flaky::down();
        ended!(outer(&Flaky::down(), &backup)).unwrap_err();
        assert_eq!(backup.calls(), 5);
    }}

    case! { fn progress_releases_what_the_call_held_back() {
        retried! { #[retry(max_attempts = 2, attempt = attempt)]
        fn follow(services: &[Flaky; 3]) -> io::Result<u32> {
            if attempt.number() == 2 {
                attempt.progressed();
            }
            ended!(one(&services[attempt.number() as usize - 1], 3, false))
        }}
        let services = [Flaky::down(), Flaky::down(), Flaky::down()];
        ended!(follow(&services)).unwrap_err();
        assert_eq!(services.map(|service| service.calls()), [3, 1, 3]);
    }}

    case! { fn progress_releases_a_function_that_was_held_back() {
        retried! { #[retry(attempt = attempt)] fn download(service: &Flaky) -> io::Result<u32> {
            if service.calls() == 3 {
                attempt.progressed();
            }
            service.call()
        }}
        retried! { #[retry(max_attempts = 2)] fn outer(service: &Flaky) -> io::Result<u32> {
            ended!(download(service))
        }}
        assert_eq!(ended!(outer(&Flaky::failing(5))).unwrap(), 6);
    }}
}

#[test]
fn sync_and_async_calls_nest_in_each_other() {
    #[retry(backoff = "none")]
    async fn middle(service: &Flaky) -> io::Result<u32> {
        read(service)
    }
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let services = [Flaky::down(), Flaky::down()];
    retrying!(backoff = "none", block_on(middle(&services[0]))).unwrap_err();
    retrying!(backoff = "none", runtime.block_on(middle(&services[1]))).unwrap_err();
    assert_eq!(services.map(|service| service.calls()), [7, 7]);
}

#[test]
fn each_retrying_is_a_layer() {
    let services = [Flaky::down(), Flaky::down()];
    retrying!(backoff = "none", retrying!(backoff = "none", read(&services[0]))).unwrap_err();
    block_on(async {
        let inner = async || retrying!(backoff = "none", fetch(&services[1]).await);
        retrying!(backoff = "none", inner().await).unwrap_err();
    });
    assert_eq!(services.map(|service| service.calls()), [7, 7]);
}

#[test]
fn each_level_of_a_recursion_is_a_layer() {
    #[retry(backoff = "none")]
    fn descend(levels: u32, service: &Flaky) -> io::Result<u32> {
        if levels == 1 { service.call() } else { descend(levels - 1, service) }
    }
    #[retry(backoff = "none")]
    async fn descend_async(levels: u32, service: &Flaky) -> io::Result<u32> {
        if levels == 1 {
            service.call()
        } else {
            Box::pin(descend_async(levels - 1, service)).await
        }
    }
    let recurse = || {
        let services = [Flaky::down(), Flaky::down()];
        descend(300, &services[0]).unwrap_err();
        block_on(descend_async(300, &services[1])).unwrap_err();
        services.map(|service| service.calls())
    };
    let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(recurse);
    assert_eq!(thread.unwrap().join().unwrap(), [601, 601]);
}

#[test]
fn a_call_that_was_held_back_says_so_at_debug() {
    let (_, logs) = Logs::capture(|| retrying!(backoff = "none", read(&Flaky::down())));
    let held_back = logs.matching("held back");
    assert_eq!(held_back.len(), 2, "{logs:?}");
    assert!(held_back.iter().all(|line| line.starts_with("DEBUG") && line.contains("::read")));
}
