//! Which members of a leaf an offer reaches.

use std::cell::RefCell;

use super::*;
use crate::config::ResourceType;
use crate::demand::Summary;
use crate::queue::summary::{LeafSummary, RequestSummary};
use crate::queue::{BatchingOffer, DueForStarvationCheck};

#[test]
fn an_offer_reaches_no_member_of_a_blocked_class() {
    let mut tree = one_leaf(QueueConfig::default());
    for app in [awaiting_master(&SMALL), asking(&[&SMALL]), asking(&[&LARGE])] {
        run(&mut tree, "a", app);
    }
    assert_eq!(selected(&tree, &offer(&CLUSTER)), [0, 1, 2]);
    assert_eq!(selected(&tree, &Offer { master_headroom: Some(&NOTHING), ..offer(&CLUSTER) }), [1, 2]);
    assert_eq!(selected(&tree, &Offer { largest: &SMALL, ..offer(&CLUSTER) }), [0, 1]);
    assert_eq!(selected(&tree, &offer(&NOTHING)), [2], "only a large request may reserve");
}

#[test]
fn a_summary_rules_out_classes_that_cannot_use_the_offer() {
    let task = LeafSummary { tasks: RequestSummary::of(&LARGE), ..LeafSummary::EMPTY };
    let master = LeafSummary { masters: RequestSummary::of(&LARGE), ..LeafSummary::EMPTY };
    let mut reserving = task;
    reserving.tasks.may_reserve = true;
    let (little_memory, few_vcores) = (Resources::new(4_095, 4), Resources::new(4_096, 3));
    for (offer, expected) in [
        (offer(&LARGE), [true, true, true]),
        (offer(&little_memory), [false, false, true]),
        (offer(&few_vcores), [false, false, true]),
        (Offer { master_headroom: Some(&SMALL), ..offer(&LARGE) }, [true, false, true]),
        (Offer { is_opportunity: true, ..offer(&NOTHING) }, [true, true, true]),
        (Offer { is_opportunity: true, largest: &SMALL, ..offer(&LARGE) }, [false, false, false]),
    ] {
        let mut classes = Vec::new();
        let batching = BatchingOffer { offer: &offer, batched: RefCell::new(&mut classes) };
        assert_eq!([task, master, reserving].map(|summary| offer.may_select(summary)), expected);
        assert_eq!([task, master, reserving].map(|summary| batching.may_select(summary)), expected);
    }
}

/// Two applications are far over their shares, and the third is moved across its own.
#[test]
fn a_full_node_reaches_those_under_their_share_and_stops_there() {
    let kinds = [(PolicyName::Fair, 2), (PolicyName::Drf, 2), (PolicyName::Drf, 3)];
    for (policy, resource_count) in kinds {
        for (size_based_weight, total) in [(false, 15_000), (false, 3 << 29), (true, 15_000), (true, 3 << 29)] {
            let mut settings = Settings { size_based_weight, ..Settings::default() };
            settings.resource_types.resize(resource_count, ResourceType::new("gpu"));
            let mut tree = tree_of(&config(settings, policy, &[("a", QueueConfig::default())]));
            tree.resize(vec![total; resource_count].into());
            let locations = [total, total, 0].map(|memory| {
                let mut app = asking(&[&LARGE]);
                app.usage = Resources::new(memory, 0);
                run(&mut tree, "a", app)
            });
            let probe = locations[2];
            let share = tree.leaf(probe.queue).share_of(probe.slot).memory();
            let rounding = if size_based_weight || resource_count > 2 { 2 + share / 500_000 } else { 0 };
            for (memory, is_below) in [(0, true), (share - 1, true), (share + rounding, false)] {
                tree.change_app(probe, |app| app.usage = Resources::new(memory, 0));
                let case = format!("{policy:?} over {resource_count}, {size_based_weight}: {memory} of {share}");
                assert_eq!(selected(&tree, &offer(&NOTHING)), Vec::from_iter(is_below.then_some(probe.slot)), "{case}");
                assert_eq!(tree[tree.root()].summary().tasks.may_reserve, is_below, "{case}");
            }
        }
    }
}

#[test]
fn under_delay_scheduling_a_class_of_like_requests_counts_an_offer_unvisited() {
    let mut blacklisting = asking(&[&SMALL]);
    blacklisting.blacklists_mut();
    let strict = naming(Entry { is_strict: true, ..entry(&SMALL) }, entry(&SMALL));
    let like = naming(entry(&SMALL), entry(&SMALL));
    let mut tree = one_leaf(QueueConfig::default());
    for app in [like.clone(), like, blacklisting, strict, asking(&[&SMALL, &SMALL])] {
        run(&mut tree, "a", app);
    }
    for (free, visited, batched) in [(&NOTHING, vec![2, 3, 4], 1), (&SMALL, vec![0, 1, 2, 3, 4], 0)] {
        let (offer, mut classes) = (Offer { is_opportunity: true, ..offer(free) }, Vec::new());
        assert_eq!(selected(&tree, &BatchingOffer { offer: &offer, batched: RefCell::new(&mut classes) }), visited);
        assert_eq!(classes.len(), batched);
    }
}

#[test]
fn a_starvation_check_reaches_nobody_who_is_backed_off() {
    let mut tree = one_leaf(QueueConfig::default());
    let [_, backed_off, starved] = [(); 3].map(|()| run(&mut tree, "a", asking(&[&SMALL])));
    tree.change_app(backed_off, |app| app.is_backed_off = true);
    tree.change_app(starved, |app| app.set_min_share_starvation(SMALL.clone()));
    assert_eq!(selected(&tree, &DueForStarvationCheck { only_min_share_starved: false }), [0, 2]);
    assert_eq!(selected(&tree, &DueForStarvationCheck { only_min_share_starved: true }), [2]);
}
