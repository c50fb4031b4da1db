//! The index's memory follows what it holds, not what has passed through it.

use super::{AppIndex, KEPT_WHEN_EMPTY};
use crate::config::{PolicyName, Settings};
use crate::model::Resources;
use crate::policy::key::Narrow;
use crate::queue::app::IndexPosition;
use crate::queue::leaf::FSLeafQueue;

/// Indexes an application that asks for this much.
fn enter(index: &mut AppIndex<Narrow>, memory: usize) -> IndexPosition {
    let mut leaf = FSLeafQueue::new(PolicyName::Fair, &Settings::default());
    let id = leaf.add_app(1, 0).unwrap();
    leaf.set_pending(id, Resources::new(memory as i64, 1), 1).unwrap();
    leaf.update_demand();
    let mut app = leaf.attempt(id).unwrap().clone();
    app.position = None;
    let unused_slot = index.classes.iter().map(|class| class.len).sum();
    index.reindex(&mut app, unused_slot, leaf.rules());
    app.position.unwrap()
}

#[test]
fn signatures_that_come_and_go_share_a_bounded_number_of_classes() {
    let mut index = AppIndex::default();
    for memory in 1..=1_000 {
        for _ in 0..2 {
            let position = enter(&mut index, memory);
            index.leave(position);
        }
    }
    assert_eq!([index.classes.len(), index.by_signature.len(), index.emptied.len()], [KEPT_WHEN_EMPTY; 3]);
}

#[test]
fn a_class_that_has_filled_again_is_not_given_away() {
    let mut index = AppIndex::default();
    let positions: Vec<IndexPosition> = (1..=KEPT_WHEN_EMPTY).map(|memory| enter(&mut index, memory)).collect();
    index.leave(positions[3]);
    index.leave(positions[7]);
    assert_eq!([8, 500, 501].map(|memory| enter(&mut index, memory).class as usize), [7, 3, KEPT_WHEN_EMPTY]);
}

#[test]
fn an_emptied_class_keeps_its_slots_only_if_they_are_few() {
    for (members, kept) in [(2, 2), (KEPT_WHEN_EMPTY, KEPT_WHEN_EMPTY), (KEPT_WHEN_EMPTY + 1, 1)] {
        let mut index = AppIndex::default();
        let positions: Vec<IndexPosition> = (0..members).map(|_| enter(&mut index, 1_024)).collect();
        positions.into_iter().for_each(|position| index.leave(position));
        assert_eq!(index.classes[0].members.slots() as usize, kept);
    }
}
