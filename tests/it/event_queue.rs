//! The event queue against an ordered map, and its counts against a walk.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use yarn_fair::sim::{EventKind, EventQueue};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Numbered {
    number: usize,
    kind: usize,
}

impl EventKind for Numbered {
    const KINDS: &[&str] = &["a", "b", "c"];

    fn kind(&self) -> usize {
        self.kind
    }
}

/// A push this far from the latest pop and of this kind (3 has no name), or a pop.
fn operation() -> impl Strategy<Value = Option<(i128, usize)>> {
    let any_scale = (any::<u64>(), 0..64).prop_map(|(bits, shift)| i128::from(bits >> shift));
    let ahead = prop_oneof![4 => -2..4_i128, 2 => 1_022..1_026_i128, 2 => 0..3_000_000_i128, 1 => any_scale];
    prop::option::weighted(0.6, (ahead, 0..4_usize))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn order_and_counts_are_those_of_a_walk(operations in prop::collection::vec(operation(), 0..120)) {
        let (mut queue, mut model, mut now) = (EventQueue::new(), BTreeMap::new(), 0_u64);
        for (number, operation) in operations.into_iter().chain([None; 40]).enumerate() {
            if let Some((ahead, kind)) = operation {
                let time = (i128::from(now) + ahead).clamp(0, u64::MAX.into()) as u64;
                queue.push(time, Numbered { number, kind });
                model.insert((time.max(now), number), Numbered { number, kind });
            } else {
                let expected = model.pop_first().map(|((time, _), event)| (time, event));
                prop_assert_eq!(queue.pop(), expected);
                now = expected.map_or(now, |(time, _)| time);
            }
            prop_assert_eq!(queue.next_time(), model.keys().next().map(|&(time, _)| time));
            let kinds: Vec<usize> = match number % 32 {
                0 => queue.iter().map(|event| event.kind).collect(),
                _ => model.values().map(|event| event.kind).collect(),
            };
            prop_assert_eq!((queue.len(), kinds.len()), (model.len(), model.len()));
            let walked = |kind| (Numbered::KINDS[kind], kinds.iter().filter(|&&other| other == kind).count());
            prop_assert_eq!(queue.counts().collect::<Vec<_>>(), [0, 1, 2].map(walked));
        }
    }
}
