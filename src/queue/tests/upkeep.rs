//! What a tick visits, and what a leaf keeps between ticks.

use std::sync::{Arc, Mutex};

use super::*;
use crate::config::LocalityDelay;
use crate::model::{Error, MAX_TIME};
use crate::policy::{Contender, Policy, Rank};
use crate::queue::{FSLeafQueue, Terms};

#[test]
fn a_tick_visits_only_the_leaves_that_changed_or_whose_share_moved() {
    let queues = ["a", "b", "idle", "p.idle"].map(|name| (name, QueueConfig::default()));
    let mut tree = tree_of(&config(Settings::default(), PolicyName::Fair, &queues));
    let seat = run(&mut tree, "a", asking(&[&SMALL]));
    assert!(!tree.has_changed() && tick(&mut tree).is_empty());
    tree.insert_app(id(&tree, "b"), asking(&[&SMALL]), Standing::Runnable);
    assert_eq!(tick(&mut tree), ["root.a", "root.b"]);
    tree.change(seat, |app| app.usage += &SMALL);
    assert_eq!(tick(&mut tree), ["root.a"]);
}

#[test]
fn a_newcomer_whose_weight_changes_takes_nobody_else_out_of_the_division() {
    let settings = Settings { size_based_weight: true, ..Settings::default() };
    let mut tree = tree_of(&config(settings, PolicyName::Fair, &[("a", QueueConfig::default())]));
    let [resident, leaver] = [(); 2].map(|()| run(&mut tree, "a", asking(&[&SMALL])));
    let mut app = tree.remove_app(leaver);
    app.requests = asking(&[&LARGE]).requests;
    let seats = [resident, run(&mut tree, "a", app)];
    let shares = seats.map(|seat| tree.leaf(seat.queue).share_of(seat.slot).memory());
    assert_eq!(shares[0] + shares[1], CLUSTER.memory());
}

#[test]
fn a_resize_leaves_the_rebuild_for_later() {
    let mut tree = one_leaf(QueueConfig::default());
    tree.resize(LARGE.clone());
    assert!(!tree.is_settled());
    tree.settle();
    assert!(tree.is_settled());
}

#[cfg(feature = "cli")]
#[test]
fn unowned_usage_counts_for_the_root_alone() {
    let mut tree = one_leaf(QueueConfig::default());
    tree.add_unowned_usage(&SMALL);
    assert_eq!([&tree[tree.root()].usage, &tree[id(&tree, "a")].usage], [&SMALL, &NOTHING]);
}

#[test]
fn turns_follow_admission_and_the_line_follows_arrival() {
    let mut tree = one_leaf(QueueConfig::default());
    let leaf = id(&tree, "a");
    let seats = [(); 4].map(|()| tree.insert_app(leaf, asking(&[]), Standing::Waiting));
    tree.admit(seats[2]);
    tree.admit(seats[0]);
    assert!(tree.app(seats[2]).turn() < tree.app(seats[0]).turn());
    let line = [0, 2, 4].map(|turn| tree.leaf(leaf).waiting_after(turn).map(|(turn, _)| turn));
    assert_eq!((line, tree.leaf(leaf).waiting_count()), ([Some(2), Some(4), None], 2));
}

#[test]
fn an_offer_counted_for_a_class_counts_for_its_live_request_alone() {
    let mut tree = one_leaf(QueueConfig::default());
    let seat = run(&mut tree, "a", asking(&[&SMALL]));
    let class = tree.app(seat).filing.unwrap().class;
    tree.count_for_class(seat.queue, class, Terms { delay: LocalityDelay::new(1.0, 1.0), nodes: 9 });
    assert_eq!([0, 1].map(|priority| tree.patience(seat, key(priority)).map(|state| state.offers)), [Some(1), None]);
}

/// Usage, demand, minimum and cluster in memory; weight; start time.
type Seen = ([i64; 4], f32, u64);

/// Keeps the last application and the last queue that it ranked.
#[derive(Debug, Default)]
struct Spy(Mutex<[Seen; 2]>);

impl Policy for Spy {
    fn rank(&self, member: &Contender<'_>) -> Rank {
        let amounts = [member.usage(), member.demand(), member.min_share(), member.cluster()].map(Resources::memory);
        self.0.lock().unwrap()[usize::from(member.is_queue())] = (amounts, member.weight(), member.start_time());
        Rank::new()
    }
}

#[test]
fn a_custom_policy_sees_the_state_of_applications_and_queues() {
    let queues =
        [("a", QueueConfig::default().weight(2.5).min_resources(LARGE.clone())), ("b", QueueConfig::default())];
    let (mut tree, spy) = (tree_of(&config(Settings::default(), PolicyName::Fair, &queues)), Arc::new(Spy::default()));
    tree.set_custom_policy(tree.root(), Arc::new(spy.clone()));
    let mut app = FSAppAttempt::new(AppId::default(), 1, 70, Master::Unmanaged);
    (app.usage, app.requests) = (SMALL.clone(), asking(&[&SMALL]).requests);
    run(&mut tree, "a", app);
    let expected = [([1_024, 103_424, 0, 16_384], 1.0, 70), ([1_024, 103_424, 4_096, 16_384], 2.5, 0)];
    assert_eq!(*spy.0.lock().unwrap(), expected);
}

#[test]
fn a_leaf_on_its_own_takes_start_times_up_to_the_last() {
    let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
    let id = leaf.add_app(1, MAX_TIME).unwrap();
    assert_eq!(leaf.attempt(id).unwrap().start_time(), MAX_TIME);
    for time in [MAX_TIME + 1, u64::MAX] {
        assert!(matches!(leaf.add_app(2, time), Err(Error::InvalidTime { .. })));
    }
}
