//! Every call that is measured, what it is compared with, and the limits that CI holds it to.

use std::hint::black_box;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use crate::subjects::{awaiting, blocking, guarded, one_retry, suspending};

pub struct Case {
    pub name: &'static str,
    /// The case whose cost is subtracted.
    pub over: Option<&'static str>,
    pub repeat: Box<dyn Fn(u64)>,
    pub future_size: Option<usize>,
    pub limits: Vec<Limit>,
}

/// The most that a case may add to the one that is named.
pub enum Limit {
    Instructions(&'static str, f64),
    FutureBytes(&'static str, usize),
}

pub fn sync<T: 'static, E: 'static>(
    name: &'static str,
    over: Option<&'static str>,
    call: fn(u64) -> Result<T, E>,
) -> Case {
    let repeat = move |count| {
        (0..count).for_each(|input| assert!(black_box(call(black_box(input))).is_ok()));
    };
    Case { name, over, repeat: Box::new(repeat), future_size: None, limits: Vec::new() }
}

/// The future is pinned and passed through `black_box`, so that its state is really built.
pub fn future<T, E, F: Future<Output = Result<T, E>>>(
    name: &'static str,
    over: Option<&'static str>,
    call: impl Fn(u64) -> F + 'static,
) -> Case {
    let repeat = move |count| {
        let mut context = Context::from_waker(Waker::noop());
        for input in 0..count {
            let mut future = pin!(call(black_box(input)));
            let outcome = loop {
                if let Poll::Ready(outcome) = black_box(future.as_mut()).poll(&mut context) {
                    break outcome;
                }
            };
            assert!(black_box(outcome).is_ok());
        }
    };
    let future_size = Some(size_of::<F>());
    Case { name, over, repeat: Box::new(repeat), future_size, limits: Vec::new() }
}

/// Keeps the future's `poll` from being inlined, as a task or a `dyn Future` does.
fn opaque<F: Future + 'static>(call: impl Fn(u64) -> F + 'static) -> impl Fn(u64) -> OutOfLine<F> {
    move |input| OutOfLine { future: call(input) }
}

pin_project_lite::pin_project! {
    struct OutOfLine<F> {
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for OutOfLine<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        black_box(self.project().future as Pin<&mut dyn Future<Output = F::Output>>).poll(context)
    }
}

impl Case {
    pub fn instructions_over(mut self, other: &'static str, most: f64) -> Self {
        self.limits.push(Limit::Instructions(other, most));
        self
    }

    fn bytes_over(mut self, other: &'static str, most: usize) -> Self {
        self.limits.push(Limit::FutureBytes(other, most));
        self
    }

    /// Runs it under a subscriber that formats every event.
    fn logged(self) -> Self {
        let dispatch = std::cell::LazyCell::new(|| {
            tracing::Dispatch::new(tracing_subscriber::fmt().with_writer(std::io::sink).finish())
        });
        let repeat =
            move |count| tracing::dispatcher::with_default(&dispatch, || (self.repeat)(count));
        Self { repeat: Box::new(repeat), ..self }
    }
}

pub fn all() -> Vec<Case> {
    guarded::give_guards_their_state();
    suspending::give_guards_their_state();
    #[cfg(feature = "middleware")]
    let ready = || ready().into_iter().chain(crate::middleware::cases()).collect();
    // The subscriber comes last, since tracing never forgets that there has been one.
    [ready(), suspended(), guards(), retries(), logged()].into_iter().flatten().collect()
}

const BARE: &str = "sync: bare";
const RETRIED: &str = "sync: #[retry]";
const TWICE: &str = "one retry: bare, twice";

fn ready() -> Vec<Case> {
    const READY: &str = "async, ready: bare";
    const DYN: &str = "ready, as `dyn`: bare";
    let (bare, ready) = (Some(BARE), Some(READY));
    vec![
        sync(BARE, None, blocking::bare),
        sync("sync: hand-written loop", bare, blocking::hand_written),
        sync(RETRIED, bare, blocking::ours).instructions_over(BARE, 60.0),
        sync("sync: #[retry], `on`", bare, blocking::filtered).instructions_over(BARE, 60.0),
        sync("sync: retrying!", bare, blocking::expression).instructions_over(BARE, 60.0),
        sync("sync: #[retry], `on_retry`", bare, blocking::hooked),
        sync("sync: retry", bare, blocking::retry_crate),
        sync("sync: backon", bare, blocking::backon),
        sync("sync: backon-macros", bare, blocking::backon_macros),
        future(READY, None, awaiting::bare),
        future("async, ready: hand-written loop", ready, awaiting::hand_written),
        future("async, ready: #[retry]", ready, awaiting::ours)
            .instructions_over(READY, 100.0)
            .bytes_over(READY, 80),
        future("async, ready: tokio-retry", ready, awaiting::tokio_retry),
        future("async, ready: backon", ready, awaiting::backon),
        future("async, ready: backon-macros", ready, awaiting::backon_macros),
        future(DYN, None, opaque(awaiting::bare)),
        future("ready, as `dyn`: #[retry]", Some(DYN), opaque(awaiting::ours))
            .instructions_over(DYN, 100.0),
        future("ready, as `dyn`: backon", Some(DYN), opaque(awaiting::backon)),
    ]
}

fn suspended() -> Vec<Case> {
    const PLAIN: &str = "suspends: bare";
    const TIMEOUT: &str = "suspends: `tokio::time::timeout`";
    macro_rules! case {
        ($name:literal, $subject:ident) => {
            future(concat!("suspends: ", $name), Some(PLAIN), |_| {
                suspending::$subject(black_box("url"))
            })
        };
    }
    vec![
        Case { over: None, ..case!("bare", bare) },
        case!("hand-written loop", hand_written),
        case!("backon", backon),
        case!("#[retry]", ours).instructions_over(PLAIN, 100.0).bytes_over(PLAIN, 80),
        case!("#[retry], a derived error", derived).instructions_over(PLAIN, 100.0),
        case!("retrying!", expression).instructions_over(PLAIN, 100.0).bytes_over(PLAIN, 80),
        case!("#[retry], a run-time `policy`", policy),
        case!("#[retry], a list of waits", own_waits),
        case!("#[retry], `except` and `when`", filters).bytes_over(PLAIN, 80),
        case!("#[retry], `until`", until),
        case!("#[retry], `on_retry` and `fallback`", hooks),
        case!("#[retry], `max_elapsed`", max_elapsed),
        case!("#[retry], `reset_after`", reset_after),
        case!("#[retry], `call_id()`", call_id),
        case!("#[retry], breaker and budget", breaker_and_budget)
            .instructions_over(PLAIN, 200.0)
            .bytes_over(PLAIN, 80),
        case!("#[retry], a breaker by key", per_key),
        case!("#[retry], `with` a breaker and a budget", with),
        case!("#[retry], bulkhead", bulkhead),
        case!("#[retry], pacer, not throttled", pacer).instructions_over(PLAIN, 458.0),
        case!("#[retry], `hedge`", hedge),
        case!("`tokio::time::timeout`", tokio_timeout),
        case!("#[retry], `attempt_timeout`", attempt_timeout)
            .instructions_over(TIMEOUT, 450.0)
            .bytes_over(PLAIN, 240),
        case!("#[retry], three guards, both timeouts", everything)
            .instructions_over(TIMEOUT, 600.0)
            .bytes_over(PLAIN, 240),
    ]
}

fn guards() -> Vec<Case> {
    let (bare, retried) = (Some(BARE), Some(RETRIED));
    vec![
        sync("consecutive breaker: #[retry]", retried, guarded::consecutive),
        sync("consecutive breaker: failsafe", bare, guarded::failsafe),
        sync("rate breaker: #[retry], clean window", retried, guarded::rate),
        sync("rate breaker: #[retry], counting", retried, guarded::counting_rate),
        sync("rate breaker: recloser", bare, guarded::recloser),
        sync("budget: #[retry]", retried, guarded::budget),
        sync("budget: tower", bare, guarded::tower_budget),
    ]
}

fn retries() -> Vec<Case> {
    const ANYHOW: &str = "one retry, `anyhow`: bare, twice";
    const ASYNC: &str = "one retry, async: bare, twice";
    vec![
        sync(TWICE, None, one_retry::bare),
        sync("one retry: #[retry]", Some(TWICE), one_retry::ours),
        sync("one retry: retrying!, `on`", Some(TWICE), one_retry::derived),
        sync("one retry: backon", Some(TWICE), one_retry::backon),
        sync(ANYHOW, None, one_retry::bare_anyhow),
        sync("one retry, `anyhow`: retrying!, `on`", Some(ANYHOW), one_retry::ours_anyhow),
        sync("one retry, `anyhow`: backon, one downcast", Some(ANYHOW), one_retry::backon_anyhow),
        future(ASYNC, None, one_retry::awaiting::bare),
        future("one retry, async: retrying!", Some(ASYNC), one_retry::awaiting::ours),
        future("one retry, async: backon", Some(ASYNC), one_retry::awaiting::backon),
    ]
}

fn logged() -> Vec<Case> {
    vec![
        sync("with a subscriber: #[retry], success", Some(BARE), blocking::ours).logged(),
        sync("with a subscriber: #[retry], one retry", Some(TWICE), one_retry::ours).logged(),
    ]
}
