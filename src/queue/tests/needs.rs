//! What queues need of an offer, and which children a parent passes it to.

use slotmap::SlotMap;

use super::*;
use crate::queue::need::Need;
use crate::queue::parent::FSParentQueue;
use crate::queue::{ChildWalk, Kind};

fn root(tree: &QueueTree) -> &FSParentQueue {
    let Kind::Parent(root) = &tree[tree.root()].kind else { panic!("the root is a parent") };
    root
}

fn need(tree: &QueueTree) -> Need {
    tree[tree.root()].need()
}

/// The children that the offer reaches. The parent gets no queues to read, so a sort would panic.
fn reached_by_index(tree: &QueueTree, offer: &Offer<'_>) -> Vec<String> {
    let mut names = Vec::new();
    root(tree).find(&SlotMap::with_key(), &mut ChildWalk::default(), offer, |child| {
        names.push(tree[child].name.clone());
        None::<()>
    });
    names
}

#[test]
fn a_queue_at_its_maximum_needs_nothing() {
    let capped = QueueConfig::default().max_resources(LARGE.clone().into());
    for queues in [vec![("p.a", capped.clone())], vec![("p", capped), ("p.a", QueueConfig::default())]] {
        let mut tree = tree_of(&config(Settings::default(), PolicyName::Fair, &queues));
        let seat = run(&mut tree, "p.a", asking(&[&SMALL]));
        assert_eq!(need(&tree), Need { size: Pair::of(&SMALL), available: Pair::ANY, may_reserve: false });
        for usage in [Resources::new(3_073, 1), Resources::new(1_024, 4)] {
            tree.change(seat, |app| app.usage = usage);
            assert!(need(&tree).is_empty() && root(&tree).filed_children(tree.queues()).is_empty());
        }
    }
}

#[test]
fn masters_over_their_share_need_nothing() {
    let mut tree = one_leaf(QueueConfig::default().max_am_share(0.5));
    assert!(!tree[id(&tree, "a")].awaits_masters());
    let seat = run(&mut tree, "a", awaiting_master(&SMALL));
    tree.add_master_usage(seat.queue, &Resources::new(7_168, 0));
    assert_eq!(need(&tree).size, Pair::of(&SMALL));
    tree.add_master_usage(seat.queue, &Resources::new(1, 0));
    assert!(need(&tree).is_empty());

    let mut tree = one_leaf(QueueConfig::default().weight(0.0).max_am_share(0.5).max_resources(LARGE.clone().into()));
    run(&mut tree, "a", awaiting_master(&LARGE));
    assert!(need(&tree).is_empty(), "however much the cluster has free");
}

#[test]
fn without_a_share_a_master_needs_just_enough_of_the_cluster_free() {
    for (part, least) in [(1.0, Pair(4_096, 4)), (0.5, Pair(8_191, 7)), (0.3, Pair(13_650, 10))] {
        let mut tree = one_leaf(QueueConfig::default().weight(0.0).max_am_share(part));
        run(&mut tree, "a", awaiting_master(&LARGE));
        assert_eq!(need(&tree).available, least);
        let reached = [least, Pair(least.0 - 1, least.1), Pair(least.0, least.1 - 1)]
            .map(|available| reached_by_index(&tree, &Offer { available, ..offer(&LARGE) }).len());
        assert_eq!(reached, [1, 0, 0]);
    }
}

#[test]
fn a_queue_may_reserve_for_two_reasons_at_once() {
    let mut tree = one_leaf(QueueConfig::default());
    let [_, starved] = [(); 2].map(|()| run(&mut tree, "a", asking(&[&LARGE])));
    tree.change(starved, |app| app.set_min_share_starvation(SMALL.clone()));
    assert!(need(&tree).may_reserve);
}

#[test]
fn a_parent_passes_over_children_that_cannot_use_the_offer() {
    let queues = ["a", "b", "c"].map(|name| (name, QueueConfig::default()));
    let mut tree = tree_of(&config(Settings::default(), PolicyName::Fair, &queues));
    run(&mut tree, "a", asking(&[&SMALL]));
    run(&mut tree, "c", asking(&[&LARGE]));
    assert_eq!(reached_by_index(&tree, &offer(&LARGE)), ["root.a", "root.c"]);
    assert_eq!(reached_by_index(&tree, &offer(&NOTHING)), ["root.c"]);
    assert_eq!(reached_by_index(&tree, &Offer { ceiling: &SMALL, ..offer(&LARGE) }), ["root.a"]);
}

#[test]
fn a_parent_sorts_only_while_it_has_a_child_that_no_key_can_place() {
    let plain = QueueConfig::default;
    let needy = plain().min_resources(LARGE.clone());
    let queues = [("a", plain()), ("b", plain().weight(0.0)), ("c", plain()), ("d", needy)];
    let mut tree = tree_of(&config(Settings::default(), PolicyName::Drf, &queues));
    let [_, weightless, ..] = ["a", "b", "c", "d"].map(|leaf| run(&mut tree, leaf, asking(&[&SMALL])));
    let filed: Vec<QueueId> = root(&tree).filed_children(tree.queues()).iter().map(|&(child, _)| child).collect();
    assert_eq!(filed, ["d", "a", "b", "c"].map(|name| id(&tree, name)));
    tree.change(weightless, |app| app.usage = SMALL.clone());
    assert_eq!(reached_by_index(&tree, &offer(&SMALL)), ["root.d", "root.a", "root.c", "root.b"]);
}

#[test]
fn an_only_child_is_filed_again_only_when_its_need_changes() {
    let mut tree = one_leaf(QueueConfig::default());
    run(&mut tree, "a", asking(&[&SMALL]));
    let needs = [need(&tree), Need { may_reserve: true, ..need(&tree) }];
    assert_eq!(needs.map(|need| root(&tree).must_refile(need)), [false, true]);
}
