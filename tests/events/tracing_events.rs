use std::task::{Context, Waker};

use anyhow::Context as _;
use retry_runtime::{PermanentError, TransientError};
use retry_tests::logs::Logs;

use super::{Budget, CircuitBreaker, Flaky, SECRET, VirtualTime, define_login, io, retry, secs};

define_login!();

fn lines<R>(code: impl FnOnce() -> R) -> Vec<String> {
    Logs::capture(|| VirtualTime::new().run(code)).1.0
}

#[test]
fn an_outage_from_start_to_end_without_its_secret() {
    let lines =
        lines(|| ride_out_an_outage(&CircuitBreaker::consecutive(1, secs(30)).named("auth")));
    let expected = [
        r#"WARN retry: retrying name="login" attempt=1 wait=2s reason="timed out""#,
        r#"WARN retry: retrying name="login" attempt=2 wait=2s reason="timed out""#,
        r#"ERROR retry: giving up name="login" attempt=3 reason="attempts exhausted" cause="timed out""#,
        r#"WARN retry: circuit breaker changed name="auth" state=open"#,
        r#"DEBUG retry: giving up name="login" attempt=0 reason="circuit open" cause="circuit open""#,
        r#"INFO retry: circuit breaker changed name="auth" state=half-open"#,
        r#"INFO retry: circuit breaker changed name="auth" state=closed"#,
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_first_try_success_is_silent() {
    assert_eq!(
        lines(|| login(&CircuitBreaker::consecutive(1, secs(30)), &Flaky::failing(0), SECRET)),
        [""; 0]
    );
}

#[test]
fn log_error_adds_the_text_and_its_causes() {
    #[retry(log_error, max_attempts = 2)]
    fn always(flaky: &Flaky) -> anyhow::Result<u32> {
        flaky.call().context("saving")
    }
    #[retry(log_error = verbose)]
    fn on_request(flaky: &Flaky, verbose: bool) -> io::Result<u32> {
        flaky.call()
    }
    let with_text =
        |lines: Vec<String>| lines.iter().filter(|line| line.contains(" error=")).count();
    let logged = lines(|| always(&Flaky::down()));
    assert!(
        logged.len() == 2
            && logged.iter().all(|line| line.contains("error=saving: connection reset")),
        "{logged:?}"
    );
    assert_eq!(
        [true, false].map(|verbose| with_text(lines(|| on_request(&Flaky::down(), verbose)))),
        [3, 0]
    );
}

struct Client<T>(T);

impl<T> Client<T> {
    #[retry]
    async fn fetch<U>(&self, _: U) -> Option<()> {
        None
    }
}

#[test]
fn the_name_is_the_functions_path_inside_the_callers_span() {
    let lines = lines(|| {
        tracing::info_span!("request")
            .in_scope(|| futures::executor::block_on(Client(1).fetch("x")))
    });
    assert!(lines[1].starts_with(r#"WARN request: retry: retrying name="events::tracing_events::Client<_>::fetch" attempt=1"#), "{lines:?}");
}

#[derive(Debug)]
enum ApiError {
    Timeout,
    Invalid,
}

#[test]
fn reasons() {
    macro_rules! last_line {
        ($($options:ident = $value:expr),*; $ty:ty: $result:expr) => {{
            #[retry(name = "f", $($options = $value),*)]
            fn call() -> Result<(), $ty> {
                $result
            }
            lines(call).pop().unwrap().replace(r#" retry: giving up name="f""#, "")
        }};
    }
    static EMPTY: Budget = Budget::new(0, 0.0);

    #[retry(name = "f", on = ApiError::Timeout, keep = errors)]
    fn by_pattern(mut errors: Vec<ApiError>) -> Result<(), ApiError> {
        Err(errors.remove(0))
    }
    let logged = lines(|| by_pattern(vec![ApiError::Timeout, ApiError::Invalid]));
    assert!(logged[0].ends_with(r#"reason="ApiError::Timeout""#), "{logged:?}");
    assert!(
        logged[1].starts_with("ERROR") && logged[1].contains(r#"reason="no filter matched""#),
        "{logged:?}"
    );

    assert_eq!(
        last_line!(; PermanentError: Err(PermanentError::new("x"))),
        r#"DEBUG attempt=1 reason="permanent error" cause="marked permanent""#
    );
    assert_eq!(
        last_line!(budget = EMPTY; (): Err(())),
        r#"ERROR attempt=1 reason="budget empty" cause="error""#
    );
    assert_eq!(
        last_line!(backoff = [secs(1)]; (): Err(())),
        r#"ERROR attempt=2 reason="schedule ended" cause="error""#
    );
    assert_eq!(
        last_line!(max_attempts = 9, max_elapsed = "1ms", backoff = "fixed"; (): Err(())),
        r#"ERROR attempt=1 reason="time limit" cause="error""#
    );
    assert_eq!(
        last_line!(; TransientError: Err(TransientError::new("x").after(secs(99)))),
        r#"ERROR attempt=1 reason="hint too long" cause="marked transient""#
    );
}

#[test]
fn polling_is_quiet_until_it_runs_out() {
    #[retry(until = |()| false)]
    fn poll() -> Option<()> {
        Some(())
    }
    let levels: Vec<_> = lines(poll).iter().map(|line| line[..5].to_owned()).collect();
    assert_eq!(levels, ["DEBUG", "DEBUG", "ERROR"]);
}

#[test]
fn a_cancellation_or_a_panic_is_reported_only_after_a_failure() {
    #[retry(name = "f")]
    async fn hangs(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()?;
        std::future::pending().await
    }
    #[retry(name = "f")]
    fn panics(flaky: &Flaky) -> io::Result<u32> {
        Ok(flaky.call()?.checked_sub(99).expect("a bug"))
    }
    let cancelled = |failures| {
        lines(|| {
            Box::pin(hangs(&Flaky::failing(failures)))
                .as_mut()
                .poll(&mut Context::from_waker(Waker::noop()))
        })
    };
    assert_eq!(cancelled(0), [""; 0]);
    assert_eq!(
        cancelled(1)[1],
        r#"WARN retry: abandoned after a failure name="f" attempt=1 reason="cancelled""#
    );
    let panicked = lines(|| std::panic::catch_unwind(|| panics(&Flaky::failing(2))));
    assert_eq!(
        panicked[2],
        r#"WARN retry: abandoned after a failure name="f" attempt=2 reason="panicked""#
    );
}

#[cfg(feature = "http")]
#[tokio::test(flavor = "multi_thread")]
async fn a_url_with_a_token_stays_out_of_the_log() {
    use retry_tests::http_server::{Reply, Server};

    #[retry(max_attempts = 2)]
    fn fetch(url: &str) -> reqwest::Result<reqwest::blocking::Response> {
        reqwest::blocking::Client::builder().no_proxy().build()?.get(url).send()?.error_for_status()
    }
    let server = Server::replying([Reply::status(503, &[])]).await.unwrap();
    let url = format!("{}/?token={SECRET}", server.url);
    let logged = tokio::task::spawn_blocking(move || {
        lines(|| assert!(fetch(&url).unwrap_err().to_string().contains(SECRET)))
    });
    let ours: Vec<_> =
        logged.await.unwrap().into_iter().filter(|line| line.contains(" retry: ")).collect();
    assert!(
        ours.len() == 2
            && ours.iter().all(|line| line.ends_with(r#"="http 503""#) && !line.contains(SECRET)),
        "{ours:?}"
    );
}
