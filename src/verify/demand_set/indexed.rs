//! Our own leaf as a [`DemandSet`].

use ahash::AHashMap;

use super::{CLUSTER, DemandSet, Member};
use crate::config::{PolicyName, Settings};
use crate::model::Resources;
use crate::queue::{AttemptId, FSLeafQueue};

const IN_RANGE: &str = "members are drawn within the leaf's limits";

pub(super) struct Indexed {
    leaf: FSLeafQueue,
    ids: AHashMap<u32, AttemptId>,
}

impl Indexed {
    pub(super) fn new(policy: PolicyName) -> Self {
        let mut leaf = FSLeafQueue::new(policy, &Settings::default());
        leaf.set_cluster(CLUSTER.clone()).expect(IN_RANGE);
        Self { leaf, ids: AHashMap::new() }
    }
}

impl DemandSet for Indexed {
    fn insert(&mut self, app: &Member) {
        let leaf = &mut self.leaf;
        let id =
            *self.ids.entry(app.number).or_insert_with(|| leaf.add_app(app.number, app.start_time()).expect(IN_RANGE));
        leaf.set_usage(id, &app.usage);
        if !leaf.attempt(id).is_ok_and(|attempt| attempt.requests().any(|(_, size, _)| *size == app.request)) {
            leaf.set_pending(id, app.request.clone(), u32::MAX).expect(IN_RANGE);
            leaf.update_demand();
        }
    }

    fn remove(&mut self, number: u32) {
        if let Some(id) = self.ids.remove(&number) {
            self.leaf.remove_app(id).expect(IN_RANGE);
        }
    }

    fn first_that_fits(&mut self, free: &Resources) -> Option<u32> {
        let first = self.leaf.first_that_fits(free).expect(IN_RANGE)?;
        self.leaf.attempt(first).ok().map(|attempt| attempt.number())
    }
}
