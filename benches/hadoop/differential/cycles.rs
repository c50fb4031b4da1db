//! Whether Hadoop's drf comparisons of sibling queues form an order. A ratio of 0/0 ties with every
//! other, so they may go round in a circle, and Hadoop's answer then hangs on the shape of a tree.

use std::cmp::Ordering;

use yarn_fair::config::PolicyName;
use yarn_fair::scheduler::QueueView;
use yarn_fair::{Event, FairScheduler, NodeId, Resources};

/// Whether a circle stands before the heartbeat, or after any of its grants.
pub fn arises_in_heartbeat(yarn: &FairScheduler, node: NodeId) -> bool {
    let may_give_nan = |queue: QueueView<'_>| queue.weight() == 0.0 || !queue.min_resources().is_zero();
    let at_risk = |queue: &QueueView<'_>| {
        queue.policy() == PolicyName::Drf && queue.children().count() > 2 && queue.children().any(may_give_nan)
    };
    let parents: Vec<QueueView<'_>> = yarn.queues().filter(at_risk).collect();
    if parents.is_empty() {
        return false;
    }
    let mut fork = yarn.clone();
    let _ = fork.heartbeat(yarn.now(), node);
    let grant = |event: Event| match event {
        Event::Allocated(granted) => Some((yarn.app(granted.app).ok()?.queue(), granted.size)),
        _ => None,
    };
    let grants: Vec<(QueueView<'_>, Resources)> = fork.drain_events().filter_map(grant).collect();
    (0..=grants.len()).any(|made| parents.iter().any(|parent| has_circle(yarn, parent, &grants[..made])))
}

fn has_circle(yarn: &FairScheduler, parent: &QueueView<'_>, grants: &[(QueueView<'_>, Resources)]) -> bool {
    let ratios = |child: QueueView<'_>| {
        let is_beneath = |leaf| std::iter::successors(Some(leaf), QueueView::parent).any(|up| up.id() == child.id());
        let gained: Resources = grants.iter().filter(|(leaf, _)| is_beneath(*leaf)).map(|(_, size)| size).sum();
        ratios(yarn, &child, &(child.usage() + &gained))
    };
    // Children come by name, so their places break ties.
    let children: Vec<Vec<f64>> = parent.children().map(ratios).collect();
    let precedes = |one: usize, other: usize| {
        let mut steps = children[one].iter().zip(&children[other]).filter_map(|(one, other)| one.partial_cmp(other));
        steps.find(|step| step.is_ne()).unwrap_or(one.cmp(&other)) == Ordering::Less
    };
    // In an order, and only there, no two precede equally many.
    let places = 0..children.len();
    let mut wins: Vec<usize> =
        places.clone().map(|one| places.clone().filter(|&other| precedes(one, other)).count()).collect();
    wins.sort_unstable();
    !wins.into_iter().eq(places)
}

/// 0 if the queue is needy and else 1, then its ratios from the dominant resource down.
fn ratios(yarn: &FairScheduler, queue: &QueueView<'_>, usage: &Resources) -> Vec<f64> {
    let count = yarn.config().settings().resource_count();
    let divide = |one: f64, other: f64| if count == 2 { one / other } else { f64::from(one as f32 / other as f32) };
    let over = |index: usize, divisor: &Resources| divide(usage.get(index) as f64, divisor.get(index) as f64);
    let mut resources: Vec<usize> = (0..count).collect();
    let share = |index: usize| over(index, yarn.capacity());
    resources.sort_by(|&one, &other| share(other).max(0.0).total_cmp(&share(one).max(0.0)));
    let is_needy = usage.get(resources[0]) < queue.min_resources().get(resources[0]);
    let ratio = |index: usize| match is_needy {
        true => over(index, queue.min_resources()),
        false => divide(share(index), f64::from(queue.weight())),
    };
    [f64::from(!is_needy)].into_iter().chain(resources.into_iter().map(ratio)).collect()
}
