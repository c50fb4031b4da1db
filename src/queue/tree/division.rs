//! Divides a parent's share among its children, as `SchedulingPolicy.computeShares` does.

use smallvec::SmallVec;

use crate::model::Resources;
use crate::policy::shares::share_per_weight;
use crate::queue::fs_queue::FSQueue;

/// The share per weight, for each resource that the parent's policy divides.
pub(super) struct Division(SmallVec<[f64; 2]>);

impl Division {
    pub(super) fn new(parent: &FSQueue, total: &Resources, children: &[&FSQueue]) -> Self {
        let divide = |resource: usize| {
            // Queues made on demand are alike, and the search sums each run of them as one.
            let runs = children.chunk_by(|one, next| one.share_spec(resource) == next.share_spec(resource));
            let specs: SmallVec<[_; 8]> = runs.map(|run| (run[0].share_spec(resource), run.len() as u32)).collect();
            share_per_weight(specs.iter().copied(), total.get(resource))
        };
        Self((0..parent.order().divided_resources()).map(divide).collect())
    }

    /// The share of one of the children. What the policy does not divide stays as in `old`.
    pub(super) fn share_of(&self, child: &FSQueue, old: &Resources) -> Resources {
        let ratios = self.0.iter().enumerate();
        ratios.fold(old.clone(), |share, (resource, &ratio)| {
            share.with(resource, child.share_spec(resource).share_at(ratio))
        })
    }

    /// The share of a child that was left out.
    pub(super) fn no_share(&self, old: &Resources) -> Resources {
        (0..self.0.len()).fold(old.clone(), |share, resource| share.with(resource, 0))
    }
}
