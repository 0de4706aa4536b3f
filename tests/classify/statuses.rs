//! The table of HTTP statuses, which needs no HTTP feature.

use retry_tests::script::secs;

use super::Verdict;

fn those(test: fn(&Verdict) -> bool) -> Vec<u16> {
    (0..=u16::MAX).filter(|status| test(&Verdict::of_status(*status, None))).collect()
}

#[test]
fn every_status() {
    assert_eq!(those(Verdict::is_not_applied), [421, 425, 429]);
    let transient = [408, 421, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529];
    assert_eq!(those(Verdict::is_transient), transient);
    let permanent = (400..500).chain([501, 505]).filter(|status| !transient.contains(status));
    assert_eq!(those(Verdict::is_permanent), permanent.collect::<Vec<_>>());
}

#[test]
fn a_wait_makes_an_error_transient_unless_the_thing_is_absent() {
    for status in 100..=700_u16 {
        let hinted = Verdict::of_status(status, Some(secs(2)));
        let is_absent = [404, 410].contains(&status);
        assert_eq!(hinted.is_transient(), (400..600).contains(&status) && !is_absent, "{status}");
        assert_eq!(hinted.is_permanent(), is_absent, "{status}");
        assert_eq!(hinted.is_not_applied(), Verdict::of_status(status, None).is_not_applied());
        assert_eq!(hinted.retry_after(), Some(secs(2)));
    }
}
