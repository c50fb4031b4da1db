//! Random histories of a demand set, against a list that is sorted afresh for each question.

use std::collections::BTreeMap;
use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::{CLUSTER, DemandSet, Member, order};
use crate::config::PolicyName;
use crate::model::{Millis, Resources};
use crate::reference::sort_members;
use crate::verify::{Failure, failure_of, seeded};

/// They pass 9999, where the order of ids as text leaves that of numbers.
const NUMBERS: Range<u32> = 9_960..10_040;

#[derive(Clone, Debug)]
enum Step {
    Insert {
        number: u32,
        start_time: Millis,
        usage: Resources,
        request: Resources,
    },
    Remove(u32),
    /// Asks for the first that fits, and grants it its request.
    Offer(Resources),
}

/// Few values, so that ties are common. Under drf either resource may be the dominant one.
fn size(least: i64, most: i64) -> impl Strategy<Value = Resources> {
    (least..=most, least..=most).prop_map(|(units, vcores)| Resources::new(units * 4_096, vcores))
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let insert = (NUMBERS, 0..3 as Millis, size(0, 3), size(1, 4));
    let step = prop_oneof![
        4 => insert.prop_map(|(number, start_time, usage, request)| Step::Insert { number, start_time, usage, request }),
        1 => NUMBERS.prop_map(Step::Remove),
        4 => size(0, 5).prop_map(Step::Offer),
    ];
    prop::collection::vec(step, 0..400)
}

/// Runs so many seeded histories, each on a new set from `make`, and compares every answer with the naive
/// reference's. At the end of each, the set is emptied in order. Returns how many answers named an application.
///
/// # Errors
/// The first history that fails or panics, shrunk.
pub fn check<S: DemandSet>(policy: PolicyName, cases: u32, make: impl Fn() -> S) -> Result<u64, Failure> {
    let found = std::cell::Cell::new(0);
    let outcome = TestRunner::new(seeded(cases)).run(&steps(), |steps| {
        let mut twins = Twins { policy, set: make(), members: BTreeMap::new(), found: 0 };
        steps.iter().try_for_each(|step| twins.take(step))?;
        while let Some(first) = twins.first_that_fits(&CLUSTER)? {
            twins.take(&Step::Remove(first))?;
        }
        found.set(found.get() + twins.found);
        Ok(())
    });
    outcome.map(|()| found.get()).map_err(failure_of)
}

struct Twins<S> {
    policy: PolicyName,
    set: S,
    members: BTreeMap<u32, Member>,
    found: u64,
}

impl<S: DemandSet> Twins<S> {
    fn take(&mut self, step: &Step) -> Result<(), TestCaseError> {
        match step.clone() {
            Step::Insert { number, start_time, usage, request } => {
                let start_time = self.members.get(&number).map_or(start_time, Member::start_time);
                let member = Member::new(number, start_time, usage, request, self.policy);
                self.set.insert(&member);
                self.members.insert(number, member);
            }
            Step::Remove(number) if self.members.remove(&number).is_some() => self.set.remove(number),
            Step::Remove(_) => {}
            Step::Offer(free) => {
                if let Some(member) = self.first_that_fits(&free)?.and_then(|first| self.members.get_mut(&first)) {
                    member.usage += &member.request;
                    self.set.insert(member);
                }
            }
        }
        Ok(())
    }

    fn first_that_fits(&mut self, free: &Resources) -> Result<Option<u32>, TestCaseError> {
        let mut sorted: Vec<_> = self.members.values().map(|member| (member.contender(), member)).collect();
        sort_members(&mut sorted, &order(self.policy), |member| format!("{:04}", member.number));
        let expected = sorted.iter().find(|(_, member)| member.request.fits_in(free)).map(|(_, member)| member.number);
        let given = self.set.first_that_fits(free);
        prop_assert!(given == expected, "the first that fits in {free} is {expected:?}, and the set gave {given:?}");
        self.found += u64::from(given.is_some());
        Ok(given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::demand_set::indexed::Indexed;

    #[test]
    fn our_own_leaf_passes() {
        for policy in [PolicyName::Fair, PolicyName::Drf, PolicyName::Fifo] {
            assert!(check(policy, 8, || Indexed::new(policy)).unwrap() > 100);
        }
    }

    #[test]
    fn a_leaf_of_another_policy_fails_with_a_short_history() {
        let failure = check(PolicyName::Drf, 8, || Indexed::new(PolicyName::Fair)).unwrap_err().to_string();
        assert!(failure.contains("the set gave") && failure.matches("Insert").count() <= 3, "{failure}");
    }
}
