//! Keys at the edges that random cases seldom reach.

use super::key::{Narrow, SortKey, TieBreak, Wide, is_needy_under_drf};
use super::order::Order;
use super::shares::{ShareSpec, share_per_unit_weight, share_per_weight};
use super::{Contender, Rank};
use crate::config::PolicyName;
use crate::model::Resources;

static NOTHING: Resources = Resources::ZERO;
static CLUSTER: Resources = Resources::new(102_400, 100);

fn order(policy: PolicyName, resource_count: usize) -> Order {
    Order { policy, custom: None, resource_count }
}

fn member(usage: &Resources, weight: f32) -> Contender<'_> {
    Contender {
        usage,
        demand: &CLUSTER,
        min_share: &NOTHING,
        cluster: &CLUSTER,
        weight,
        start_time: 0,
        identity: super::Identity::Queue { name: "q" },
    }
}

/// Each key precedes the later ones and an empty slot, but neither itself nor an earlier one.
#[track_caller]
fn assert_ascending<K: SortKey>(keys: impl IntoIterator<Item = K>) {
    let keys: Vec<K> = keys.into_iter().chain([K::ABSENT]).collect();
    for (index, key) in keys.iter().enumerate() {
        for (other_index, other) in keys.iter().enumerate() {
            assert_eq!(key.precedes(other), index < other_index, "keys {index} and {other_index}");
        }
    }
}

/// Named in reverse, so that a tie puts them in the wrong order.
fn queue_keys<K: SortKey>(order: &Order, queues: &[Contender<'_>]) -> Vec<K> {
    queues.iter().zip((0..9).rev()).map(|(queue, name)| K::of_queue(order, queue, name, 9 - name)).collect()
}

#[test]
fn ranks_sort_as_their_numbers_do() {
    let ratios = [f64::NEG_INFINITY, -2.0, -1.0 - f64::EPSILON, -1.0, 0.0, 1.0, 1.0 + f64::EPSILON, f64::INFINITY];
    let ranks = ratios.into_iter().chain([-f64::NAN]).map(|ratio| Rank::new().then_ratio(ratio));
    assert!(ranks.is_sorted_by(|one, other| one < other));
    assert_eq!(Rank::new().then_ratio(-0.0), Rank::new().then_ratio(0.0));
    let ranks = [i64::MIN, -1, 0, 1, i64::MAX].map(|amount| Rank::new().then_amount(amount));
    assert!(ranks.is_sorted_by(|one, other| one < other));
}

#[test]
fn ties_go_by_start_time_then_by_the_id_as_text_whoever_owns_the_key() {
    fn check<K: SortKey>(order: &Order) {
        let mut apps = [(0, 9), (0, 1_000), (0, 9_999), (0, 10_000), (0, 10_001), (0, u32::MAX), (1, 1), (1 << 40, 0)];
        apps.sort_by_key(|&(time, number)| (time, format!("{number:04}")));
        let keys = apps.map(|(time, number)| K::of_app(order, &member(&NOTHING, 1.0), TieBreak::new(time, number), 77));
        assert_ascending(keys.iter().zip((0..9).rev()).map(|(key, owner)| key.with_item(owner)));
        assert_ascending(keys);
    }
    check::<Narrow>(&order(PolicyName::Fair, 2));
    check::<Wide>(&order(PolicyName::Drf, 3));
}

#[test]
fn under_fair_members_without_weight_go_by_usage() {
    let (order, usages) = (order(PolicyName::Fair, 2), [0, 1_024, 2_048].map(|memory| Resources::new(memory, 1)));
    let [none, some, more] = usages.each_ref().map(|usage| member(usage, 0.0));
    let idle = Contender { demand: &NOTHING, ..member(&usages[0], 1.0) };
    let queues = [member(&usages[2], 0.001), none, some, more, member(&usages[0], -1.0), idle];
    assert_ascending(queue_keys::<Narrow>(&order, &queues));
    let apps = [none, some, more].map(|app| Contender { demand: &NOTHING, ..app });
    assert_ascending(
        apps.iter().zip([2, 1, 0]).map(|(app, slot)| Narrow::of_app(&order, app, TieBreak::default(), slot)),
    );
}

#[test]
fn under_drf_a_member_without_weight_goes_last_even_where_it_uses_nothing() {
    let (order, memory) = (order(PolicyName::Drf, 3), Resources::new(1_024, 0));
    let key = |usage, weight, name| Wide::of_queue(&order, &member(usage, weight), name, 9 - name);
    assert_ascending([key(&CLUSTER, 0.5, 9), key(&memory, 0.0, 1), key(&CLUSTER, 0.0, 2), key(&memory, 0.0, 3)]);
}

#[test]
fn a_resource_that_the_cluster_lacks_is_not_dominant_in_an_idle_queue() {
    let order = order(PolicyName::Drf, 3);
    let (memory, third) = (Resources::new(1_024, 0), Resources::ZERO.with(2, 1));
    let is_needy = |min_share| is_needy_under_drf(&order, &Contender { min_share, ..member(&NOTHING, 1.0) });
    assert_eq!([&memory, &third].map(is_needy), [true, false]);
}

#[test]
fn only_drf_has_keys_to_rebuild_after_a_resize() {
    let policies = [PolicyName::Fair, PolicyName::Fifo, PolicyName::Drf];
    assert_eq!(policies.map(|policy| order(policy, 2).follows_cluster()), [false, false, true]);
}

#[test]
fn a_member_without_weight_gets_its_minimum_unrounded() {
    let minimum = (1 << 53) + 1;
    assert_eq!(ShareSpec { weight: 0.0, minimum, maximum: i64::MAX }.share_at(1e30), minimum);
}

#[test]
fn the_short_cut_for_unit_weights_gives_the_shares_of_the_search() {
    let (unit, mut random) = (ShareSpec::unbounded(1.0), fastrand::Rng::with_seed(1));
    for _ in 0..20_000 {
        let (count, power) = (random.u32(..40).pow(random.u32(1..=3)), 1 << random.u32(..30));
        let share = if random.bool() { power } else { random.i64(..=power).rem_euclid(power) };
        let total = share * i64::from(count) + random.i64(-2..=2);
        let searched = share_per_weight([(unit, count)].into_iter(), total);
        assert_eq!(
            unit.share_at(share_per_unit_weight(count, total)),
            unit.share_at(searched),
            "{total} among {count}"
        );
    }
}
