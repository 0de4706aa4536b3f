//! A program that uses `log` sees the events. This test is alone in its process, since any
//! `tracing` subscriber would turn that off.

use std::sync::Mutex;

use retry_runtime::retry;
use retry_tests::time::run;

struct Logger(Mutex<Vec<String>>);

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(format!(
            "{} {}: {}",
            record.level(),
            record.target(),
            record.args()
        ));
    }

    fn flush(&self) {}
}

#[retry(max_attempts = 2, backoff = "fixed")]
fn lookup() -> Option<()> {
    None
}

#[test]
fn events_reach_a_log_logger() {
    static LOGGER: Logger = Logger(Mutex::new(Vec::new()));
    log::set_logger(&LOGGER).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    run(lookup);
    let expected = [
        r#"WARN retry: retrying name="log_users::lookup" attempt=1 wait=100ms reason="error""#,
        r#"ERROR retry: giving up name="log_users::lookup" attempt=2 reason="attempts exhausted" cause="error""#,
    ];
    assert_eq!(*LOGGER.0.lock().unwrap(), expected);
}
