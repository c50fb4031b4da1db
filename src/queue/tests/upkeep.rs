//! What a tick visits, and what a leaf keeps between ticks.

use std::sync::{Arc, Mutex};

use super::*;
use crate::config::LocalityDelay;
use crate::model::{Error, MAX_TIME};
use crate::policy::{Contender, Policy, Rank};
use crate::queue::{DelayRule, FSLeafQueue, Kind};

#[test]
fn a_tick_visits_only_the_leaves_that_changed_or_whose_share_moved() {
    let queues = ["a", "b", "idle", "p.idle"].map(|name| (name, QueueConfig::default()));
    let mut tree = tree_of(&config(Settings::default(), PolicyName::Fair, &queues));
    let location = run(&mut tree, "a", asking(&[&SMALL]));
    assert!(!tree.has_changed() && tick(&mut tree).is_empty());
    tree.insert_app(id(&tree, "b"), asking(&[&SMALL]), Runnability::Runnable);
    assert_eq!(tick(&mut tree), ["root.a", "root.b"]);
    tree.change_app(location, |app| app.usage += &SMALL);
    assert_eq!(tick(&mut tree), ["root.a"]);
}

#[test]
fn a_newcomer_whose_weight_changes_takes_nobody_else_out_of_the_division() {
    let settings = Settings { size_based_weight: true, ..Settings::default() };
    let mut tree = tree_of(&config(settings, PolicyName::Fair, &[("a", QueueConfig::default())]));
    let [resident, leaver] = [(); 2].map(|()| run(&mut tree, "a", asking(&[&SMALL])));
    let mut app = tree.remove_app(leaver);
    app.requests = asking(&[&LARGE]).requests;
    let locations = [resident, run(&mut tree, "a", app)];
    let shares = locations.map(|location| tree.leaf(location.queue).share_of(location.slot).memory());
    assert_eq!(shares[0] + shares[1], CLUSTER.memory());
}

#[test]
fn a_resize_leaves_the_rebuild_for_later() {
    let mut tree = one_leaf(QueueConfig::default());
    tree.resize(LARGE.clone());
    assert!(Orders::unless_stale(&tree).is_none());
    Orders::refreshed(&mut tree);
    assert!(Orders::unless_stale(&tree).is_some());
}

#[cfg(feature = "cli")]
#[test]
fn unowned_usage_counts_for_the_root_alone() {
    let mut tree = one_leaf(QueueConfig::default());
    tree.add_unowned_usage(&SMALL);
    assert_eq!([&tree[tree.root()].usage, &tree[id(&tree, "a")].usage], [&SMALL, &NOTHING]);
}

#[test]
fn runnable_apps_follow_admission_and_the_others_follow_arrival() {
    let mut tree = one_leaf(QueueConfig::default());
    let leaf = id(&tree, "a");
    let locations = [(); 4].map(|()| tree.insert_app(leaf, asking(&[]), Runnability::NonRunnable));
    tree.make_runnable(locations[2]);
    tree.make_runnable(locations[0]);
    assert!(tree.app(locations[2]).sequence() < tree.app(locations[0]).sequence());
    let next = [0, 2, 4].map(|after| tree.leaf(leaf).non_runnable_after(after).map(FSAppAttempt::sequence));
    assert_eq!((next, tree.leaf(leaf).non_runnable_count()), ([Some(2), Some(4), None], 2));
}

#[test]
fn an_offer_counted_for_a_class_counts_for_its_live_request_alone() {
    let mut tree = one_leaf(QueueConfig::default());
    let location = run(&mut tree, "a", asking(&[&SMALL]));
    let class = tree.app(location).position.unwrap().class;
    tree.batch_opportunity(location.queue, class, DelayRule { thresholds: LocalityDelay::new(1.0, 1.0), nodes: 9 });
    assert_eq!(
        [0, 1].map(|priority| tree.delay_state(location, key(priority)).map(|state| state.opportunities)),
        [Some(1), None]
    );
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

#[test]
fn a_queue_that_comes_or_goes_leaves_the_others_alone() {
    let config = config(Settings::default(), PolicyName::Fair, &[("a", QueueConfig::default())]);
    let mut tree = tree_of(&config);
    tree.create_leaf("root.new", &config, 0);
    assert!(Orders::unless_stale(&tree).is_some());
    assert_eq!(tick(&mut tree), ["root.new"]);
    tree.sweep(&config, 0);
    assert!(tree.find("root.new").is_none() && Orders::unless_stale(&tree).is_some() && tick(&mut tree).is_empty());
}

#[test]
fn ties_go_by_name_however_many_queues_are_made_in_one_gap() {
    let config = config(Settings::default(), PolicyName::Fair, &[]);
    let mut tree = tree_of(&config);
    // Each name falls between the last two.
    for number in (0..50).flat_map(|step| [100 + step, 999 - step]) {
        tree.create_leaf(&format!("root.{number}"), &config, 0);
        run(&mut tree, &number.to_string(), asking(&[&SMALL]));
        let Kind::Parent(root) = &tree[tree.root()].kind else { panic!("the root is a parent") };
        assert!(orders(&tree).indexed_children(root).iter().map(|&(child, _)| &tree[child].name).is_sorted());
    }
}

#[test]
fn an_only_child_gets_its_true_key_when_a_sibling_comes() {
    let config = config(Settings::default(), PolicyName::Drf, &[("a", QueueConfig::default())]);
    let mut tree = tree_of(&config);
    let mut app = asking(&[&SMALL]);
    app.usage = SMALL.clone();
    let moving = run(&mut tree, "a", app);
    let staying = run(&mut tree, "a", asking(&[&SMALL]));
    let app = tree.remove_app(moving);
    tree.change_app(staying, |app| app.usage = LARGE.clone());
    let new = tree.create_leaf("root.new", &config, 0).unwrap();
    tree.insert_app(new, app, Runnability::Runnable);
    let Kind::Parent(root) = &tree[tree.root()].kind else { panic!("the root is a parent") };
    assert!(orders(&tree).indexed_children(root).iter().map(|&(child, _)| child).eq([new, staying.queue]));
}
