//! The indexed engine against the naive one, over the scheduler's whole interface.

use std::cell::RefCell;

use proptest::test_runner::TestRunner;
use yarn_fair::verify::{self, Coverage};

const CASES: u32 = 120;

/// What the cases must reach, at least ten times each, for the property to mean anything.
const SITUATIONS: &str = "ties zero_weights negative_weights stale_demand needy_queues blocked_queues crowds \
    grants drf_grants fifo_grants master_grants local_grants extra_resource_grants reservations ended_reservations \
    fair_share_starvation min_share_starvation marks earmarks preemptions lost_containers admissions \
    denials rejections refused_moves bad_calls moves attempts resizes reloads custom_policies forks \
    skipped_heartbeats early_advances";

#[test]
fn the_engines_agree_after_every_step() {
    let (config, total) = (crate::config(CASES), RefCell::new(Coverage::default()));
    let result = TestRunner::new(config.clone()).run(&verify::cases(), |case| {
        *total.borrow_mut() += &case.check()?;
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    let total = total.take();
    println!("{total}");
    for situation in SITUATIONS.split(' ').filter(|_| config.cases >= CASES) {
        assert!(total.count(situation) >= 10, "the cases hardly reach {situation}");
    }
}
