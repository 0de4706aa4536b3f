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
        "22 runs. The most attempts when a function always fails:
     8  faults::report::load_user
     2  faults::report::render_page
    24  faults::report::request"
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
