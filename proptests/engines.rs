//! The indexed engine against the naive one, over the scheduler's whole interface.

use yarn_fair::verify;

use crate::property::Property;

/// What the cases must reach, at least ten times each, for the property to mean anything.
const SITUATIONS: &str = "ties zero_weights negative_weights stale_demand needy_queues blocked_queues crowds \
    grants drf_grants fifo_grants master_grants local_grants extra_resource_grants reservations ended_reservations \
    fair_share_starvation min_share_starvation marks earmarks preemptions lost_containers admissions \
    denials rejections refused_moves bad_calls moves attempts resizes reloads custom_policies forks \
    attributes served_reservations skipped_heartbeats early_advances";

#[test]
fn the_engines_agree_after_every_step() {
    Property::small(120).reaching(10, SITUATIONS).check(verify::cases(), |case, reached| {
        let coverage = case.check()?;
        SITUATIONS.split(' ').for_each(|situation| reached.add(situation, coverage.count(situation)));
        Ok(())
    });
}
