//! A demand set of your own, checked against the naive reference and timed beside ours.
//! Needs `--features proptest`, and `--release` for the times to mean anything.

use std::collections::{BTreeSet, HashMap};

use yarn_fair::Resources;
use yarn_fair::config::PolicyName;
use yarn_fair::verify::Failure;
use yarn_fair::verify::demand_set::{self, DemandSet, Member, MemberKey, QueueShape};

/// A sorted set that is searched from its first entry.
#[derive(Default)]
struct SortedSet {
    in_order: BTreeSet<(MemberKey, u32)>,
    by_number: HashMap<u32, (MemberKey, Resources)>,
}

impl DemandSet for SortedSet {
    fn insert(&mut self, app: &Member) {
        let (key, number) = (app.key(), app.number());
        self.remove(number);
        self.in_order.insert((key, number));
        self.by_number.insert(number, (key, app.request().clone()));
    }

    fn remove(&mut self, number: u32) {
        if let Some((key, _)) = self.by_number.remove(&number) {
            self.in_order.remove(&(key, number));
        }
    }

    fn first_that_fits(&mut self, free: &Resources) -> Option<u32> {
        self.in_order.iter().map(|&(_, number)| number).find(|number| self.by_number[number].1.fits_in(free))
    }
}

fn main() -> Result<(), Failure> {
    for policy in [PolicyName::Fair, PolicyName::Drf, PolicyName::Fifo] {
        let answers = demand_set::check(policy, 20, SortedSet::default)?;
        println!("{policy}: the same {answers} applications as the naive reference, in the same order");
    }
    let plain = QueueShape::new(PolicyName::Fair, 100_000);
    for timing in demand_set::bench(&[plain, plain.too_large(0.99)], |_| SortedSet::default())? {
        println!("{timing}");
    }
    Ok(())
}
