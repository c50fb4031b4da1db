//! Queues that come and go, in the corners that random cases seldom reach.

use super::*;
use crate::config::Limit;

fn declaring(policy: PolicyName, names: &[&str]) -> Config {
    let queues: Vec<_> = names.iter().map(|&name| (name, QueueConfig::default())).collect();
    config(Settings::default(), policy, &queues)
}

/// `root.p` is fair, so it cannot have its drf child `root.p.a`.
fn drf_under_fair() -> Config {
    let queues = [("p", QueueConfig::default().policy(PolicyName::Fair)), ("p.a", QueueConfig::default())];
    config(Settings::default(), PolicyName::Drf, &queues)
}

#[test]
fn a_leaf_can_be_created_only_under_a_parent_that_allows_its_policy() {
    let (tree, config) = (tree_of(&declaring(PolicyName::Drf, &["leaf"])), drf_under_fair());
    let names = ["root.q.a", "root.leaf.a", "root.p.a"];
    assert_eq!(names.map(|name| tree.can_create_leaf(name, config.allocations())), [true, false, false]);
}

#[test]
fn a_parent_left_by_a_failed_creation_moves_no_steady_share() {
    let mut tree = tree_of(&declaring(PolicyName::Drf, &["leaf"]));
    let before = tree.clone().steady_share(id(&tree, "leaf")).clone();
    assert_eq!(tree.create_leaf("root.p.a", &drf_under_fair(), 0), None);
    assert_eq!(["leaf", "p"].map(|name| tree.steady_share(id(&tree, name))), [&before, &NOTHING]);
}

#[test]
fn a_reload_keeps_a_policy_whose_change_a_child_forbids() {
    let old = declaring(PolicyName::Drf, &["p.a"]);
    let mut tree = tree_of(&old);
    tree.reload(old.allocations(), &drf_under_fair(), 0);
    assert_eq!(tree[id(&tree, "p")].order().policy, PolicyName::Drf);
}

#[test]
fn the_default_leaf_does_not_make_way_for_a_child() {
    let [old, new] = [["default"], ["default.a"]].map(|names| declaring(PolicyName::Fair, &names));
    let mut tree = tree_of(&old);
    tree.reload(old.allocations(), &new, 0);
    assert_eq!(tree.find("root.default.a"), None, "leaves are created before `root.default` becomes a parent");
    tree.reload(new.allocations(), &new, 0);
    assert!(tree.find("root.default.a").is_some());
}

#[test]
fn a_maximum_that_a_reload_makes_relative_follows_the_cluster() {
    let mut tree = one_leaf(QueueConfig::default());
    let half = [("a", QueueConfig::default().max_resources(Limit::percent(50.0)))];
    tree.reload(&Allocations::default(), &config(Settings::default(), PolicyName::Fair, &half), 0);
    tree.resize(LARGE.clone());
    assert_eq!(tree[id(&tree, "a")].maximum, Resources::new(2_048, 2));
}

#[test]
fn a_swept_queue_takes_its_demand_with_it() {
    let config = declaring(PolicyName::Fair, &["a"]);
    let mut tree = tree_of(&config);
    let leaf = tree.create_leaf("root.new", &config, 0).unwrap();
    let location = run(&mut tree, "new", asking(&[&SMALL]));
    assert!(!tree.needs_sweep(leaf) && !tree.needs_sweep(id(&tree, "a")));
    tree.remove_app(location);
    assert!(tree.needs_sweep(leaf));
    tree.sweep(&config, 0);
    tick(&mut tree);
    assert_eq!((tree.find("root.new"), &tree[tree.root()].demand), (None, &NOTHING));
}

#[test]
fn a_declared_queue_takes_its_place_once_the_leaf_in_its_way_is_empty() {
    let [old, new] = [["p"], ["p.a"]].map(|names| declaring(PolicyName::Fair, &names));
    let mut tree = tree_of(&old);
    let location = run(&mut tree, "p", asking(&[]));
    tree.reload(old.allocations(), &new, 0);
    assert!(!tree.sweep(&new, 0));
    tree.remove_app(location);
    assert!(tree.needs_sweep(location.queue));
    assert_eq!([(); 2].map(|()| tree.sweep(&new, 0)), [true, false]);
    assert!(tree[id(&tree, "p.a")].is_declared);
}

#[test]
fn a_reload_computes_steady_shares_before_max_child_resources_binds() {
    let small = || Limit::from(SMALL.clone());
    let (parent, own) =
        (QueueConfig::default().max_child_resources(small()), QueueConfig::default().max_resources(small()));
    let config = config(Settings::default(), PolicyName::Fair, &[("p", parent), ("p.declared", own)]);
    let mut tree = tree_of(&config);
    let leaf = tree.create_leaf("root.p.new", &config, 0).unwrap();
    assert_eq!(tree.steady_share(leaf).memory(), 1_024);
    tree.reload(config.allocations(), &config, 0);
    let shares = [id(&tree, "p.declared"), leaf].map(|queue| tree.steady_share(queue).memory());
    assert_eq!((shares, &tree[leaf].maximum), ([1_024, tree.steady_share(id(&tree, "p")).memory() - 1_024], &SMALL));
}
