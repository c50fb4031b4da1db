//! How applications are sorted into classes.

use std::sync::Arc;

use super::*;
use crate::policy::{Contender, Policy, Rank};
use crate::queue::leaf::signature::{Selection, Signature};

static MEDIUM: Resources = Resources::new(2_048, 2);

fn strict(size: &Resources) -> Entry {
    Entry { is_strict: true, ..entry(size) }
}

/// Applications of different signatures, each with its sizes and whether they are exact.
fn assortment() -> Vec<(FSAppAttempt, Vec<&'static Resources>, bool)> {
    vec![
        (asking(&[]), vec![], true),
        (asking(&[&SMALL]), vec![&SMALL], true),
        (asking(&[&LARGE]), vec![&LARGE], true),
        (awaiting_master(&SMALL), vec![&SMALL], true),
        (asking(&[&SMALL, &SMALL]), vec![&SMALL], true),
        (asking(&[&LARGE, &SMALL, &LARGE, &MEDIUM]), vec![&LARGE, &SMALL, &MEDIUM], true),
        (asking(&[&LARGE, &MEDIUM, &CLUSTER, &SMALL]), vec![&SMALL], false),
        (naming(entry(&SMALL), entry(&SMALL)), vec![&SMALL], true),
        (naming(entry(&LARGE), entry(&SMALL)), vec![&SMALL], false),
        (naming(entry(&MEDIUM), strict(&MEDIUM)), vec![&MEDIUM], false),
        (naming(strict(&LARGE), entry(&LARGE)), vec![&LARGE], false),
    ]
}

#[test]
fn a_signature_is_exact_for_up_to_three_sizes_that_every_node_is_offered() {
    let tree = one_leaf(QueueConfig::default());
    for (number, (app, sizes, is_exact)) in assortment().into_iter().enumerate() {
        let signature = Signature::of(&app, tree.leaf(id(&tree, "a")).rules());
        assert_eq!((signature.sizes.iter().collect(), signature.is_exact), (sizes, is_exact), "application {number}");
    }
}

#[test]
fn an_application_changes_class_only_with_its_signature() {
    let tree = one_leaf(QueueConfig::default());
    let (rules, apps) = (tree.leaf(id(&tree, "a")).rules(), assortment());
    for (number, (app, ..)) in apps.iter().enumerate() {
        let signature = Signature::of(app, rules);
        let described: Vec<usize> =
            (0..apps.len()).filter(|&other| signature.describes(&apps[other].0, rules)).collect();
        assert_eq!(described, [number]);
    }
}

#[test]
fn a_count_of_zero_leaves_no_request_behind() {
    let mut app = asking(&[&SMALL]);
    for priority in [0, 1] {
        app.requests.set(key(priority), Entry { count: 0, ..entry(&SMALL) }, Vec::new());
        assert!(app.requests.all().is_empty());
    }
}

#[derive(Debug)]
struct Indifferent;

impl Policy for Indifferent {
    fn rank(&self, _: &Contender<'_>) -> Rank {
        Rank::new()
    }
}

fn reserves(tree: &QueueTree, location: AppLocation) -> &'static str {
    let rules = tree.leaf(location.queue).rules();
    match Signature::of(tree.app(location), rules).reservers(rules) {
        Selection::None => "never",
        Selection::BelowFairShare => "below share",
        Selection::All => "at any key",
    }
}

#[test]
fn only_a_large_request_that_may_be_starved_is_offered_a_full_node() {
    let mut tree = one_leaf(QueueConfig::default());
    let [small, large, starved, late] =
        [&[&SMALL][..], &[&LARGE], &[&LARGE], &[]].map(|sizes| run(&mut tree, "a", asking(sizes)));
    tree.change_app(starved, |app| app.set_min_share_starvation(SMALL.clone()));
    tree.change_app(late, |app| app.requests.set(key(0), entry(&LARGE), Vec::new()));
    let without_share = tree.insert_app(small.queue, asking(&[&LARGE]), Runnability::Runnable);
    assert_eq!(
        [small, large, starved, late, without_share].map(|location| reserves(&tree, location)),
        ["never", "below share", "at any key", "at any key", "never"]
    );
    tree.set_custom_policy(small.queue, Arc::new(Indifferent));
    tick(&mut tree);
    assert_eq!([small, large].map(|location| reserves(&tree, location)), ["never", "at any key"]);
}

#[test]
fn under_fifo_only_the_eldest_may_reserve() {
    let mut tree = one_leaf(QueueConfig::default().policy(PolicyName::Fifo));
    let locations = [(); 2].map(|()| run(&mut tree, "a", asking(&[&LARGE])));
    assert_eq!(locations.map(|location| reserves(&tree, location)), ["at any key", "never"]);
}

#[test]
fn without_reservable_nodes_only_a_named_place_may_be_reserved() {
    let settings = Settings { reservable_nodes: 0.0, ..Settings::default() };
    let mut tree = tree_of(&config(settings, PolicyName::Fair, &[("a", QueueConfig::default())]));
    let locations = [asking(&[&LARGE]), naming(entry(&LARGE), entry(&LARGE))].map(|app| run(&mut tree, "a", app));
    assert_eq!(locations.map(|location| reserves(&tree, location)), ["never", "below share"]);
}

#[test]
fn at_its_limit_of_reservations_an_application_may_reserve_only_a_named_place() {
    let mut tree = one_leaf(QueueConfig::default());
    let locations = [asking(&[&LARGE]), naming(entry(&LARGE), entry(&LARGE))].map(|mut app| {
        app.is_at_reservation_limit = true;
        run(&mut tree, "a", app)
    });
    assert_eq!(locations.map(|location| reserves(&tree, location)), ["never", "below share"]);
}
