//! Seeded properties. `PROPTEST_CASES` runs more cases, and `PROPTEST_RNG_SEED` other ones.

mod agreement;
mod engines;
mod explain;
mod extremes;
mod full_cluster;
mod large;
mod leaf;
mod policies;
mod property;
mod regressions;
#[cfg(feature = "sim")]
mod simulation;
#[cfg(feature = "scenario")]
mod tuning;

use property::Property;

#[test]
#[should_panic = "do not reach [\"tens\"]"]
fn a_property_fails_if_its_generator_cannot_reach_a_situation() {
    Property::small(20).reaching(1, "ones tens").check(0..10, |number, reached| {
        reached.add(if number < 10 { "ones" } else { "tens" }, 1);
        Ok(())
    });
}
