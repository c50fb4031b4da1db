//! The operations whose answer hangs on drf's comparator being intransitive.
//!
//! Hadoop lets the ratio 0/0 tie with every number. This works out its comparisons from usages and
//! limits, and never asks for our order, so that a fault in that order cannot hide itself.

use yarn_fair::config::{Assignment, PolicyName};
use yarn_fair::scheduler::{AppView, NodeView, QueueView};
use yarn_fair::{AppId, Event, FairScheduler, Resources};

pub const CIRCLE: &str = "drf's comparisons form a circle through 0/0";
pub const TIE: &str = "drf ties 0/0 with a number that would decide";

/// Why a heartbeat is left out: for the order at its start, or after any of its grants.
pub fn in_heartbeat(yarn: &FairScheduler, node: NodeView<'_>) -> Option<&'static str> {
    let queues: Vec<QueueView<'_>> = yarn.queues().filter(|queue| may_meet_nan(yarn, queue)).collect();
    if queues.is_empty() {
        return None;
    }
    let sorts_once = yarn.config().settings().assignment == Assignment::Single && !node.has_claims();
    let grants = if sorts_once { Vec::new() } else { grants_of_heartbeat(yarn, node) };
    (0..=grants.len()).find_map(|made| {
        let usages = Usages { yarn, grants: &grants[..made] };
        queues.iter().find_map(|queue| match queue.is_leaf() {
            true => reason(&usages.apps(queue, asks)),
            false => reason(&usages.children(queue)),
        })
    })
}

/// Why a tick is left out. Its starvation check goes through each leaf's applications in order.
pub fn in_update(yarn: &FairScheduler) -> Option<&'static str> {
    let leaves = yarn.queues().filter(|queue| queue.is_leaf() && may_meet_nan(yarn, queue));
    let leaves: Vec<QueueView<'_>> = leaves.collect();
    if leaves.is_empty() || yarn.config().settings().preemption.is_none() {
        return None;
    }
    // The check reads the demands that the same tick has refreshed.
    let mut refreshed = yarn.clone();
    refreshed.update(yarn.now()).ok()?;
    let usages = Usages { yarn: &refreshed, grants: &[] };
    leaves.iter().find_map(|leaf| reason(&usages.apps(leaf, |_| true)))
}

fn may_meet_nan(yarn: &FairScheduler, queue: &QueueView<'_>) -> bool {
    let mut resources = 0..yarn.config().settings().resource_count();
    queue.policy() == PolicyName::Drf
        && (resources.any(|index| yarn.capacity().get(index) == 0)
            || queue.children().any(|child| child.weight() == 0.0 || !child.min_resources().is_zero()))
}

fn grants_of_heartbeat(yarn: &FairScheduler, node: NodeView<'_>) -> Vec<(AppId, Resources)> {
    let grant = |event: Event| match event {
        Event::Allocated(granted) => Some((granted.app, granted.size)),
        _ => None,
    };
    crate::fork::events_of_heartbeat(yarn, node).into_iter().filter_map(grant).collect()
}

fn asks(app: &AppView<'_>) -> bool {
    app.is_runnable() && app.requests().next().is_some()
}

/// A queue among its siblings, or an application in its leaf. Members are listed in the order that breaks ties.
struct Member {
    /// 0 if it is needy and else 1, then Hadoop's ratios.
    ratios: Vec<f64>,
    /// The same with the numbers that we define for 0/0. An idle queue of weight 0 has none: we too go by its name.
    defined_ratios: Option<Vec<f64>>,
    /// Whether its place can matter. One that asks for nothing is passed over wherever it stands.
    contends: bool,
}

fn reason(members: &[Member]) -> Option<&'static str> {
    if members.iter().filter(|member| member.contends).count() < 2 {
        None
    } else if has_circle(members) {
        Some(CIRCLE)
    } else {
        has_tie(members).then_some(TIE)
    }
}

/// Whether two contenders each precede the other, by way of other members.
fn has_circle(members: &[Member]) -> bool {
    let places = || 0..members.len();
    let is_before = |one: usize, other: usize| precedes(one, &members[one].ratios, other, &members[other].ratios);
    // Sorted by how many precede them, the members of a circle are neighbours. It ends where all
    // members so far precede all the rest.
    let mut sorted: Vec<usize> = places().collect();
    sorted.sort_by_cached_key(|&one| places().filter(|&other| is_before(other, one)).count());
    let mut contenders = 0;
    for (rank, &place) in sorted.iter().enumerate() {
        contenders += usize::from(members[place].contends);
        if contenders > 1 {
            return true;
        }
        let (so_far, rest) = sorted.split_at(rank + 1);
        if so_far.iter().all(|&one| rest.iter().all(|&other| is_before(one, other))) {
            contenders = 0;
        }
    }
    false
}

/// Whether a contender and another member change places when 0/0 counts as a number.
fn has_tie(members: &[Member]) -> bool {
    let changes_places = |one: usize, other: usize| {
        let (Some(ones), Some(others)) = (&members[one].defined_ratios, &members[other].defined_ratios) else {
            return false;
        };
        precedes(one, ones, other, others) != precedes(one, &members[one].ratios, other, &members[other].ratios)
    };
    let places = || 0..members.len();
    places().filter(|&one| members[one].contends).any(|one| places().any(|other| changes_places(one, other)))
}

/// As Hadoop's `compareRatios`: the first two numbers that differ decide, and else the places in the list.
fn precedes(place: usize, ratios: &[f64], other_place: usize, other_ratios: &[f64]) -> bool {
    let mut steps = ratios.iter().zip(other_ratios).filter_map(|(one, other)| one.partial_cmp(other));
    steps.find(|step| step.is_ne()).unwrap_or(place.cmp(&other_place)).is_lt()
}

/// The usages partway through a heartbeat: the scheduler before it, and the grants so far.
struct Usages<'a> {
    yarn: &'a FairScheduler,
    grants: &'a [(AppId, Resources)],
}

impl Usages<'_> {
    fn children(&self, parent: &QueueView<'_>) -> Vec<Member> {
        let member = |child: QueueView<'_>| {
            let is_beneath = |app: &AppView<'_>| {
                std::iter::successors(Some(app.queue()), QueueView::parent).any(|up| up.id() == child.id())
            };
            let apps: Vec<AppView<'_>> = self.yarn.apps().filter(is_beneath).collect();
            let usage = apps.iter().fold(child.usage().clone(), |usage, app| &usage + &self.gain(app));
            let mut member = self.member(&usage, child.min_resources(), child.weight(), apps.iter().any(asks));
            if member.ratios[1..].iter().all(|ratio| ratio.is_nan()) {
                member.defined_ratios = None;
            }
            member
        };
        parent.children().map(member).collect()
    }

    fn apps(&self, leaf: &QueueView<'_>, contends: fn(&AppView<'_>) -> bool) -> Vec<Member> {
        let usage = |app: &AppView<'_>| app.usage() + &self.gain(app);
        let has_demand = |app: &AppView<'_>| app.is_runnable() && *app.demand() != usage(app);
        let mut apps: Vec<AppView<'_>> =
            self.yarn.apps().filter(|app| app.queue().id() == leaf.id() && has_demand(app)).collect();
        apps.sort_by_cached_key(|app| (app.start_time(), format!("{:04}", app.number())));
        let weight = |app: &AppView<'_>| match self.yarn.config().settings().size_based_weight {
            true => ((app.demand().memory() as f64).ln_1p() / std::f64::consts::LN_2) as f32,
            false => 1.0,
        };
        apps.iter().map(|app| self.member(&usage(app), &Resources::ZERO, weight(app), contends(app))).collect()
    }

    fn gain(&self, app: &AppView<'_>) -> Resources {
        self.grants.iter().filter(|(grantee, _)| *grantee == app.id()).map(|(_, size)| size).sum()
    }

    fn member(&self, usage: &Resources, minimum: &Resources, weight: f32, contends: bool) -> Member {
        let count = self.yarn.config().settings().resource_count();
        let divide = |one: f64, other: f64| if count == 2 { one / other } else { f64::from(one as f32 / other as f32) };
        let over = |index: usize, divisor: &Resources| divide(usage.get(index) as f64, divisor.get(index) as f64);
        let shares: Vec<f64> = (0..count).map(|index| over(index, self.yarn.capacity())).collect();
        let dominant = (1..count).fold(0, |best, index| if shares[index] > shares[best] { index } else { best });
        let is_needy = usage.get(dominant) < minimum.get(dominant);
        let ratio = |index: usize| match is_needy {
            true => over(index, minimum),
            false => divide(shares[index], f64::from(weight)),
        };
        let ratios: Vec<f64> =
            [f64::from(!is_needy)].into_iter().chain(sorted_as_java(&shares).into_iter().map(ratio)).collect();
        let for_nan = if !is_needy && weight == 0.0 { f64::INFINITY } else { 0.0 };
        let defined = ratios.iter().map(|&ratio| if ratio.is_nan() { for_nan } else { ratio }).collect();
        Member { ratios, defined_ratios: Some(defined), contends }
    }
}

/// The resources by falling share, as far as Java's sort gets with NaN among them. It keeps or
/// reverses the longest start that never or always rises, and inserts the rest by bisection.
fn sorted_as_java(shares: &[f64]) -> Vec<usize> {
    let rises: Vec<bool> = shares.windows(2).map(|pair| pair[1] > pair[0]).collect();
    let mut sorted: Vec<usize> = (0..=rises.iter().take_while(|&&step| step == rises[0]).count()).collect();
    if rises[0] {
        sorted.reverse();
    }
    for next in sorted.len()..shares.len() {
        let (mut from, mut to) = (0, next);
        while from < to {
            let middle = from.midpoint(to);
            (from, to) = if shares[next] > shares[sorted[middle]] { (from, middle) } else { (middle + 1, to) };
        }
        sorted.insert(from, next);
    }
    sorted
}
