//! The check that users run on a policy of their own.

use std::sync::atomic::{AtomicI64, Ordering};

use yarn_fair::policy::{AppPolicy, Contender, Policy, Rank};
use yarn_fair::verify::check_policy;

#[derive(Debug)]
struct FewestVcoresFirst;

impl Policy for FewestVcoresFirst {
    fn rank(&self, contender: &Contender<'_>) -> Rank {
        Rank::new().then_ratio(contender.usage().vcores() as f64 / f64::from(contender.weight()))
    }
}

/// Its ranks change with no change to the contender, which no index can follow.
#[derive(Debug, Default)]
struct Fickle(AtomicI64);

impl Policy for Fickle {
    fn rank(&self, _: &Contender<'_>) -> Rank {
        Rank::new().then_amount(self.0.fetch_add(1, Ordering::Relaxed))
    }
}

#[test]
fn a_sound_policy_passes() {
    // Its seed is fixed, and the first eight cases have grants.
    let cases = crate::property::config(8).cases.max(8);
    assert!(check_policy(FewestVcoresFirst, cases).unwrap().count("grants") > 0);
}

#[test]
fn the_policies_that_read_attributes_pass() {
    for policy in [AppPolicy::Srpt, AppPolicy::Las, AppPolicy::Edf] {
        let coverage = check_policy(policy, crate::property::config(8).cases.max(8)).unwrap();
        assert!(coverage.count("grants") > 0 && coverage.count("attributes") > 0);
    }
}

#[test]
fn a_fickle_policy_fails_with_a_short_case() {
    let failure = check_policy(Fickle::default(), 8).unwrap_err().to_string();
    assert!(failure.contains("Submit(") && failure.lines().count() < 20, "{failure}");
}
