//! The policies as comparisons of two members.

use std::cmp::Ordering::{self, Equal};

use crate::config::PolicyName;
use crate::policy::Contender;
use crate::policy::order::Order;

/// Sorts members, each of which has a state and a name.
pub(super) fn sort<T>(members: &mut Vec<(Contender<'_>, String, T)>, order: &Order) {
    let by_name = |one: &str, other: &str| one.encode_utf16().cmp(other.encode_utf16());
    members.sort_by(|(one, one_name, _), (other, other_name, _)| {
        compare(one, other, order)
            .then(one.start_time.cmp(&other.start_time))
            .then_with(|| by_name(one_name, other_name))
    });
    if order.policy != PolicyName::Drf || order.custom.is_some() {
        return;
    }
    // Every ratio of an idle queue of weight zero is 0/0, so only its name can place it.
    let is_needy = |member: &Contender<'_>| drf_ratios(member, order).0;
    let is_adrift =
        |member: &Contender<'_>| member.is_queue && member.weight == 0.0 && member.usage.is_zero() && !is_needy(member);
    let adrift: Vec<_> = members.extract_if(.., |(member, ..)| is_adrift(member)).collect();
    for queue in adrift {
        let follows =
            |(member, name, _): &(Contender<'_>, String, T)| !is_needy(member) && by_name(name, &queue.1).is_gt();
        members.insert(members.iter().position(follows).unwrap_or(members.len()), queue);
    }
}

fn compare(one: &Contender<'_>, other: &Contender<'_>, order: &Order) -> Ordering {
    match (&order.custom, order.policy) {
        (Some(policy), _) => policy.rank(one).cmp(&policy.rank(other)),
        (None, PolicyName::Fifo) => Equal,
        (None, PolicyName::Fair) => compare_fairly(one, other),
        (None, PolicyName::Drf) => {
            let ((is_one_needy, ones), (is_other_needy, others)) = (drf_ratios(one, order), drf_ratios(other, order));
            is_other_needy.cmp(&is_one_needy).then(ones.partial_cmp(&others).unwrap_or(Equal))
        }
    }
}

fn compare_fairly(one: &Contender<'_>, other: &Contender<'_>) -> Ordering {
    let by = |measure: &dyn Fn(&Contender<'_>) -> f64| measure(one).partial_cmp(&measure(other)).unwrap_or(Equal);
    let usage = |member: &Contender<'_>| member.usage.memory() as f64;
    let minimum = |member: &Contender<'_>| member.min_share.memory().min(member.demand.memory()) as f64;
    let by_need = match (usage(one) < minimum(one), usage(other) < minimum(other)) {
        (true, true) => by(&|member| usage(member) / minimum(member)),
        (is_one_needy, is_other_needy) => is_other_needy.cmp(&is_one_needy),
    };
    let by_weight = if one.weight > 0.0 && other.weight > 0.0 {
        by(&|member| usage(member) / f64::from(member.weight))
    } else {
        by(&|member| -f64::from(member.weight)).then(by(&usage))
    };
    (one.demand.memory() == 0).cmp(&(other.demand.memory() == 0)).then(by_need).then(by_weight)
}

/// Whether a member is needy, and its ratios from its dominant resource down.
fn drf_ratios(member: &Contender<'_>, order: &Order) -> (bool, Vec<f64>) {
    let divide = |dividend: f64, divisor: f64| match order.resource_count {
        _ if dividend == 0.0 => 0.0,
        2 => dividend / divisor,
        _ => f64::from(dividend as f32 / divisor as f32),
    };
    let over = |index: usize, divisor: i64| divide(member.usage.get(index) as f64, divisor as f64);
    let share = |index: usize| over(index, member.cluster.get(index));
    let mut resources: Vec<usize> = (0..order.resource_count).collect();
    // Hadoop's 0/0 for a resource that the cluster lacks: last of many, but memory stays first of two.
    if order.resource_count > 2 {
        resources.sort_by_key(|&index| member.cluster.get(index) == 0);
    }
    if order.resource_count > 2 || member.cluster.memory() != 0 || member.usage.memory() != 0 {
        resources.sort_by(|&one, &other| share(other).total_cmp(&share(one)));
    }
    let is_needy = member.usage.get(resources[0]) < member.min_share.get(resources[0]);
    let ratio = |index: usize| match is_needy {
        true => over(index, member.min_share.get(index)),
        false if member.weight == 0.0 => f64::INFINITY,
        false => divide(share(index), f64::from(member.weight)),
    };
    (is_needy, resources.into_iter().map(ratio).collect())
}
