//! The most attempts that each function gets.

use retry_runtime::test_util::sweep;

use super::*;

#[retry]
fn request() -> io::Result<()> {
    Ok(())
}

#[retry(max_attempts = 4)]
fn load_user() -> io::Result<()> {
    request()
}

#[retry(max_attempts = 2)]
fn render_page() -> io::Result<()> {
    load_user()
}

#[test]
fn nested_layers_show_their_product_and_separate_calls_do_not_add_up() {
    let report = sweep(|time| time.run(|| drop((render_page(), render_page(), request()))));
    assert_eq!(
        report.to_string(),
        "22 runs
most attempts  a lost reply is  call
            8  retried          faults::report::load_user
            2  retried          faults::report::render_page
           24  retried          faults::report::request"
    );
    assert_eq!(report.most_attempts("request"), 24);
    assert_panics(&["no call matched `reqest`"], || report.most_attempts("reqest"));
}

#[test]
fn a_call_with_no_limit_does_not_hang_the_sweep() {
    #[retry(max_attempts = "unlimited")]
    fn persist() -> Option<()> {
        Some(())
    }
    let report = sweep(|time| time.run(persist).unwrap());
    assert!(report.most_attempts("persist") > 1000 && report.to_string().contains("1000+"));
}

#[test]
fn nor_does_a_scenario_that_loops_until_it_succeeds() {
    let report = sweep(|time| while time.run(request).is_err() {});
    assert_eq!(report.most_attempts("request"), 3);
}

#[test]
fn a_function_fails_in_the_way_that_its_filter_retries() {
    #[retry(on = io::ErrorKind::ConnectionReset, max_attempts = 7)]
    fn picky() -> io::Result<()> {
        Ok(())
    }
    assert_eq!(sweep(|time| drop(time.run(picky))).most_attempts("picky"), 7);
}

#[test]
fn the_report_shows_a_supplied_error_that_left_a_lost_reply_unretried() {
    #[retry(on = io::ErrorKind::TimedOut | io::ErrorKind::ConnectionRefused)]
    fn charge() -> io::Result<()> {
        Ok(())
    }
    for (kind, is_retried) in [(io::ErrorKind::TimedOut, true), (io::ErrorKind::Other, false)] {
        let report = sweep(|time| {
            time.supply_errors(move |fault| match fault {
                Fault::Refused => io::Error::from(io::ErrorKind::ConnectionRefused),
                _ => kind.into(),
            });
            drop(time.run(charge));
        });
        assert_eq!(report.retries_lost_reply("charge"), is_retried);
        assert_eq!(report.to_string().contains("not retried"), !is_retried);
    }
}
