//! What queues need of an offer, and which children a parent passes it to.

use super::*;
use crate::demand::Summary;
use crate::queue::parent::FSParentQueue;
use crate::queue::summary::{RequestSummary, SubtreeSummary};
use crate::queue::{ChildWalk, Kind};

fn root(tree: &QueueTree) -> &FSParentQueue {
    let Kind::Parent(root) = &tree[tree.root()].kind else { panic!("the root is a parent") };
    root
}

fn summary(tree: &QueueTree) -> SubtreeSummary {
    tree[tree.root()].summary()
}

/// The children that the offer reaches. A sort would panic.
fn reached_by_index(tree: &QueueTree, offer: &Offer<'_>) -> Vec<String> {
    let mut names = Vec::new();
    root(tree).find(
        &mut ChildWalk::default(),
        offer,
        |_| panic!("the children were sorted"),
        |child| {
            names.push(tree[child].name.clone());
            None::<()>
        },
    );
    names
}

#[test]
fn a_queue_at_its_maximum_needs_nothing() {
    let capped = QueueConfig::default().max_resources(LARGE.clone().into());
    for queues in [vec![("p.a", capped.clone())], vec![("p", capped), ("p.a", QueueConfig::default())]] {
        let mut tree = tree_of(&config(Settings::default(), PolicyName::Fair, &queues));
        let location = run(&mut tree, "p.a", asking(&[&SMALL]));
        assert_eq!(summary(&tree), SubtreeSummary { tasks: RequestSummary::of(&SMALL), ..SubtreeSummary::EMPTY });
        for usage in [Resources::new(3_073, 1), Resources::new(1_024, 4)] {
            tree.change_app(location, |app| app.usage = usage);
            assert!(summary(&tree).is_empty() && orders(&tree).indexed_children(root(&tree)).is_empty());
        }
    }
}

#[test]
fn masters_over_their_share_need_nothing() {
    let mut tree = one_leaf(QueueConfig::default().max_am_share(0.5));
    assert!(!orders(&tree).has_awaited_masters(tree.leaf(id(&tree, "a"))));
    let location = run(&mut tree, "a", awaiting_master(&SMALL));
    tree.add_master_usage(location.queue, &Resources::new(7_168, 0));
    assert_eq!(summary(&tree).masters.smallest, MemoryVcores::of(&SMALL));
    tree.add_master_usage(location.queue, &Resources::new(1, 0));
    assert!(summary(&tree).is_empty());

    let mut tree = one_leaf(QueueConfig::default().weight(0.0).max_am_share(0.5).max_resources(LARGE.clone().into()));
    run(&mut tree, "a", awaiting_master(&LARGE));
    assert!(summary(&tree).is_empty(), "however much the cluster has free");
}

#[test]
fn without_a_share_a_master_needs_just_enough_of_the_cluster_free() {
    for (part, least) in
        [(1.0, MemoryVcores::new(4_096, 4)), (0.5, MemoryVcores::new(8_191, 7)), (0.3, MemoryVcores::new(13_650, 10))]
    {
        let mut tree = one_leaf(QueueConfig::default().weight(0.0).max_am_share(part));
        run(&mut tree, "a", awaiting_master(&LARGE));
        assert_eq!(summary(&tree).least_available, least);
        let reached = [
            least,
            MemoryVcores::new(least.memory - 1, least.vcores),
            MemoryVcores::new(least.memory, least.vcores - 1),
        ]
        .map(|available| reached_by_index(&tree, &Offer { available, ..offer(&LARGE) }).len());
        assert_eq!(reached, [1, 0, 0]);
    }
}

#[test]
fn a_master_that_is_held_back_or_a_small_request_does_not_make_others_seem_starved() {
    let mut tree = one_leaf(QueueConfig::default().max_am_share(0.5));
    let [.., large] =
        [awaiting_master(&LARGE), asking(&[&SMALL]), asking(&[&LARGE])].map(|app| run(&mut tree, "a", app));
    let may_reserve = |tree: &QueueTree, available| summary(tree).unblocked(MemoryVcores::of(available)).may_reserve;
    assert!(may_reserve(&tree, &NOTHING));
    tree.change_app(large, |app| app.usage = LARGE.times(2));
    assert_eq!([&NOTHING, &CLUSTER].map(|available| may_reserve(&tree, available)), [false, true]);
}

#[test]
fn a_parent_passes_over_children_that_cannot_use_the_offer() {
    let queues = ["a", "b", "c"].map(|name| (name, QueueConfig::default()));
    let mut tree = tree_of(&config(Settings::default(), PolicyName::Fair, &queues));
    run(&mut tree, "a", asking(&[&SMALL]));
    run(&mut tree, "c", asking(&[&LARGE]));
    assert_eq!(reached_by_index(&tree, &offer(&LARGE)), ["root.a", "root.c"]);
    assert_eq!(reached_by_index(&tree, &offer(&NOTHING)), ["root.c"]);
    assert_eq!(reached_by_index(&tree, &Offer { largest: &SMALL, ..offer(&LARGE) }), ["root.a"]);
}

#[test]
fn a_parent_sorts_only_while_it_has_a_child_that_no_key_can_order() {
    let plain = QueueConfig::default;
    let needy = plain().min_resources(LARGE.clone());
    let queues = [("a", plain()), ("b", plain().weight(0.0)), ("c", plain()), ("d", needy)];
    let mut tree = tree_of(&config(Settings::default(), PolicyName::Drf, &queues));
    let [_, weightless, ..] = ["a", "b", "c", "d"].map(|leaf| run(&mut tree, leaf, asking(&[&SMALL])));
    let indexed: Vec<QueueId> = orders(&tree).indexed_children(root(&tree)).iter().map(|&(child, _)| child).collect();
    assert_eq!(indexed, ["d", "a", "b", "c"].map(|name| id(&tree, name)));
    tree.change_app(weightless, |app| app.usage = SMALL.clone());
    assert_eq!(reached_by_index(&tree, &offer(&SMALL)), ["root.d", "root.a", "root.c", "root.b"]);
}

#[test]
fn an_only_child_is_indexed_again_only_when_its_summary_changes() {
    let mut tree = one_leaf(QueueConfig::default());
    run(&mut tree, "a", asking(&[&SMALL]));
    let summaries = [summary(&tree), SubtreeSummary { tasks: RequestSummary::of(&LARGE), ..summary(&tree) }];
    assert_eq!(summaries.map(|summary| root(&tree).must_reindex(summary)), [false, true]);
}
