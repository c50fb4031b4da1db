//! Compares two schedulers through their public getters, without a copy of either.

use std::fmt::Debug;

use yarn_fair::FairScheduler;

/// Panics at the first queue, application or node of which the two give different figures.
pub fn assert_same_figures(indexed: &FairScheduler, naive: &FairScheduler) {
    let both = [indexed, naive];
    assert_same(
        both.map(|yarn| {
            yarn.queues().map(|it| (it.name(), it.usage(), it.demand(), it.fair_share(), it.runnable_apps()))
        }),
    );
    assert_same(both.map(|yarn| {
        yarn.apps().map(|it| {
            let starvation = [it.fair_share_starvation(), it.min_share_starvation()];
            (it.number(), it.is_runnable(), it.usage(), it.demand(), it.fair_share(), starvation)
        })
    }));
    assert_same(both.map(|yarn| yarn.nodes().map(|it| (it.name(), it.free(), it.reserved_for(), it.has_claims()))));
    assert_same(both.map(|yarn| yarn.starved_apps().map(|it| it.number())));
}

fn assert_same<T: Debug + PartialEq>([indexed, mut naive]: [impl Iterator<Item = T>; 2]) {
    for entry in indexed.map(Some).chain([None]) {
        assert_eq!(entry, naive.next(), "the indexed and the naive engine differ");
    }
}
