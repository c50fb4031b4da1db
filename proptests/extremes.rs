//! Amounts, weights and times at the ends of their ranges. A call may be refused, but both engines
//! must agree and neither may panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use yarn_fair::config::{Allocations, Assignment, Limit, LocalityDelay, PolicyName, Preemption, QueueConfig};
use yarn_fair::config::{ResourceType, Settings};
use yarn_fair::model::MAX_TIME;
use yarn_fair::reference::{self, Engine};
use yarn_fair::{AppSpec, Ask, Config, Error, FairScheduler, NodeId, NodeSpec, Resources};

use crate::agreement::assert_same_figures;
use crate::property::Property;

const MOST: i64 = Resources::MAX_AMOUNT;

fn amounts(largest: i64) -> impl Strategy<Value = Resources> {
    prop::collection::vec(select(vec![0, 1, 1 << 31, MOST - 1, MOST, MOST, largest]), 2..=2).prop_map(Resources::from)
}

fn queue() -> impl Strategy<Value = QueueConfig> {
    let weight = select(vec![1.0, 0.0, -0.0, 1e-45, f32::MIN_POSITIVE, f32::MAX, f32::MIN]);
    let part = select(vec![0.0, 1e-300, 1.0, f64::MAX]).prop_map(|part| Limit::Fractions(vec![part]));
    let maximum = prop_oneof![Just(Limit::default()), part, amounts(i64::MAX).prop_map(Limit::from)];
    let master_share = select(vec![-1.0, 1.0, 1e-45, 0.0, f32::MIN]);
    let timeout = select(vec![0, 0, u64::MAX]);
    (weight, amounts(i64::MAX), maximum, master_share, timeout, select(vec![1, u32::MAX])).prop_map(
        |(weight, minimum, maximum, master_share, timeout, apps)| {
            let queue = QueueConfig::default().weight(weight).min_resources(minimum).max_resources(maximum);
            let queue = queue.max_am_share(master_share).max_running_apps(apps);
            queue.min_share_preemption_timeout(timeout).fair_share_preemption_timeout(timeout)
        },
    )
}

fn config() -> impl Strategy<Value = Config> {
    let float = || select(vec![0.0, 1.0, f32::MAX]);
    let flags = any::<[bool; 4]>();
    ([queue(), queue(), queue()], flags, [float(), float(), float()], select(vec![1, MOST]), select(vec![0, MAX_TIME]))
        .prop_map(|([a, b, c], [is_drf, is_wide, is_sized, is_delayed], [delay, nodes, threshold], increment, wait)| {
            let (mut settings, mut preemption) = (Settings::default(), Preemption::default());
            settings.resource_types.extend(is_wide.then(|| ResourceType::new("gpu")));
            for kind in &mut settings.resource_types {
                (kind.minimum, kind.maximum, kind.increment) = (0, i64::MAX, increment);
            }
            (preemption.utilization_threshold, preemption.wait_before_kill) = (0.0, wait);
            (settings.preemption, settings.assignment) = (Some(preemption), Assignment::AtMost(3));
            (settings.reservable_nodes, settings.reservation_threshold) = (nodes, threshold);
            settings.size_based_weight = is_sized;
            settings.locality_delay = is_delayed.then(|| LocalityDelay::new(delay, delay));
            let mut allocations = Allocations::default().queue("a", a).queue("p.b", b).queue("p.c", c);
            allocations.default_policy = if is_drf { PolicyName::Drf } else { PolicyName::Fair };
            Config::new(settings, allocations).unwrap()
        })
}

/// As in Hadoop, `max.assign` does not bound the grants of preempted room. One victim of 2^31 MB rightly
/// becomes 2^31 containers of 1 MB, which no machine can store.
fn may_grant_too_many(yarn: &FairScheduler, node: NodeId) -> bool {
    const TOO_MANY: u32 = 1 << 16;
    let mut requests = yarn.apps().flat_map(|app| app.requests());
    yarn.node(node).is_ok_and(|node| {
        node.has_claims()
            && requests.any(|(_, size, count)| count >= TOO_MANY && size.times(TOO_MANY).fits_in(node.free()))
    })
}

/// The first number chooses the call, and the rest are its arguments.
type Call = (u8, Index, Resources, u32);

fn make(yarn: &mut FairScheduler, (kind, pick, size, count): Call) -> Result<(), Error> {
    let now = yarn.now();
    let app = yarn.apps().nth(pick.index(yarn.apps().count().max(1))).map(|app| app.id()).unwrap_or_default();
    let node = yarn.nodes().nth(pick.index(yarn.nodes().count().max(1))).map(|node| node.id()).unwrap_or_default();
    let queue = *pick.get(&["a", "p.b", "p.c"]);
    match kind {
        0..=1 => yarn.add_node(now, NodeSpec::new(format!("n{}", pick.index(5)), size)).map(drop),
        2 => yarn.submit(now, AppSpec::new("").queue(queue).master(size).number(count)).map(drop),
        3..=4 => yarn.submit(now, AppSpec::new("").queue(queue)).map(drop),
        5..=8 => yarn.ask(now, app, Ask::new(size).count(count).priority(*pick.get(&[i32::MIN, i32::MAX]))).map(drop),
        9..=13 if may_grant_too_many(yarn, node) => Ok(()),
        9..=13 => yarn.heartbeat(now, node),
        14..=16 => yarn.update(now).and(yarn.preempt(now)).and(yarn.kill_due(now)),
        17 => yarn.update(now + (MAX_TIME - now) / pick.get(&[1, 2, 1 << 30])),
        18 => yarn.resize_node(now, node, size),
        19 => yarn.move_app(now, app, queue),
        20 => yarn.new_attempt(now, app),
        _ => yarn.remove_node(now, node),
    }
}

#[test]
fn extreme_values_cause_no_panic_and_no_disagreement() {
    // 2^18 containers of the largest size make a demand that wraps to exactly zero.
    let call = (0..22_u8, any::<Index>(), amounts(MOST + 1), select(vec![1, 5, 1 << 18, u32::MAX]));
    // The calls come first, so that they are shrunk first.
    let case = (prop::collection::vec(call, 0..150), config());
    Property::small(128).reaching(10, "events overflows").check(case, |(calls, config), reached| {
        let [mut indexed, mut naive] = [Engine::Indexed, Engine::Naive].map(|engine| engine.scheduler(config.clone()));
        for call in calls {
            prop_assert_eq!(make(&mut indexed, call.clone()), make(&mut naive, call));
            let events: Vec<_> = indexed.drain_events().collect();
            prop_assert_eq!(&events, &naive.drain_events().collect::<Vec<_>>());
            assert_same_figures(&indexed, &naive);
            reference::check(&indexed)?;
            let _ = (indexed.appetite(), indexed.next_deadline(), indexed.queue("a")?.steady_fair_share());
            reached.add("events", events.len() as u64);
            reached.add("overflows", indexed.apps().any(|app| app.demand().memory() < 0).into());
        }
        Ok(())
    });
}
