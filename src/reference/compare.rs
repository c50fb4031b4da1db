//! The policies as comparisons of two members.

use std::cmp::Ordering::{self, Equal};

use crate::config::PolicyName;
use crate::policy::Contender;
use crate::policy::order::Order;

/// Sorts members. Ties go by start time, then by name.
pub(crate) fn sort<T, N: AsRef<str>>(members: &mut Vec<(Contender<'_>, T)>, order: &Order, name: impl Fn(&T) -> N) {
    if let Some(policy) = &order.custom {
        // Each is ranked once: a sort may panic if an impure policy changes its answer halfway.
        return members.sort_by_cached_key(|(member, id)| {
            (policy.rank(member), member.start_time, name(id).as_ref().encode_utf16().collect::<Vec<u16>>())
        });
    }
    let by_name = |one: &T, other: &T| name(one).as_ref().encode_utf16().cmp(name(other).as_ref().encode_utf16());
    members.sort_by(|(one, one_id), (other, other_id)| {
        compare(one, other, order).then(one.start_time.cmp(&other.start_time)).then_with(|| by_name(one_id, other_id))
    });
    if order.policy != PolicyName::Drf {
        return;
    }
    // Every ratio of an idle queue of weight zero is 0/0, so only its name can place it.
    let is_needy = |member: &Contender<'_>| drf_ratios(member, order).0;
    let is_adrift = |member: &Contender<'_>| {
        member.is_queue() && member.weight == 0.0 && member.usage.is_zero() && !is_needy(member)
    };
    let adrift: Vec<_> = members.extract_if(.., |(member, ..)| is_adrift(member)).collect();
    for queue in adrift {
        let follows = |(member, id): &(Contender<'_>, T)| !is_needy(member) && by_name(id, &queue.1).is_gt();
        members.insert(members.iter().position(follows).unwrap_or(members.len()), queue);
    }
}

fn compare(one: &Contender<'_>, other: &Contender<'_>, order: &Order) -> Ordering {
    match order.policy {
        PolicyName::Fifo => Equal,
        PolicyName::Fair => compare_fairly(one, other),
        PolicyName::Drf => {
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

/// Whether a member is needy, and its ratios in the order in which drf reads them.
fn drf_ratios(member: &Contender<'_>, order: &Order) -> (bool, Vec<f64>) {
    let divide = |dividend: f64, divisor: f64| match order.resource_count {
        2 => dividend / divisor,
        _ => f64::from(dividend as f32 / divisor as f32),
    };
    let over = |index: usize, divisor: i64| divide(member.usage.get(index) as f64, divisor as f64);
    // A resource that the cluster lacks and the member does not use has the share NaN.
    let share = |index: usize| over(index, member.cluster.get(index));
    let exceeds = |one: usize, other: usize| share(one) > share(other);
    let resources = 0..order.resource_count;
    let is_largest = |&index: &usize| !share(index).is_nan() && !resources.clone().any(|other| exceeds(other, index));
    let dominant = if share(0).is_nan() { 0 } else { resources.clone().find(is_largest).unwrap_or(0) };
    let is_needy = member.usage.get(dominant) < member.min_share.get(dominant);
    let ratio = |index: usize| match is_needy {
        false if member.weight == 0.0 => f64::INFINITY,
        _ if member.usage.get(index) == 0 => 0.0,
        true => over(index, member.min_share.get(index)),
        false => divide(share(index), f64::from(member.weight)),
    };
    (is_needy, sort_as_java(order.resource_count, &exceeds).into_iter().map(ratio).collect())
}

/// Sorts `0..count` as Java sorts a short array, which matters where `precedes` is no order.
fn sort_as_java(count: usize, precedes: &dyn Fn(usize, usize) -> bool) -> Vec<usize> {
    let out_of_place = (1..count).filter(|&item| precedes(item, item - 1)).count();
    if out_of_place == 0 {
        return (0..count).collect();
    }
    if out_of_place == count - 1 {
        return (0..count).rev().collect();
    }
    insert(count - 1, &sort_as_java(count - 1, precedes), precedes)
}

/// Puts an item into the first half of a list if it precedes the middle one, and else into the second.
fn insert(item: usize, list: &[usize], precedes: &dyn Fn(usize, usize) -> bool) -> Vec<usize> {
    match list.split_at(list.len() / 2) {
        (_, []) => vec![item],
        (first, rest @ [middle, ..]) if precedes(item, *middle) => [&insert(item, first, precedes), rest].concat(),
        (first, [middle, second @ ..]) => [first, &[*middle], &insert(item, second, precedes)].concat(),
    }
}
