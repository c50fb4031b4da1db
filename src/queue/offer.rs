//! One node as it looks from within a queue, and the test of a summary against it.

use super::summary::{LeafSummary, MemoryVcores, RequestSummary, SubtreeSummary};
use crate::model::Resources;

pub(crate) struct Offer<'a> {
    /// What the node has free.
    pub(crate) free: &'a Resources,
    /// The largest container that the node's capacity and the maxima on the way down allow.
    pub(crate) largest: &'a Resources,
    /// What the whole cluster has free.
    pub(crate) available: MemoryVcores,
    /// What the leaf's `maxAMShare` still allows, if it has one.
    pub(crate) master_headroom: Option<&'a Resources>,
    /// Under delay scheduling the offer is an opportunity even for a request that does not fit.
    pub(crate) is_opportunity: bool,
}

impl Offer<'_> {
    /// False only if the offer can change nothing beneath these queues.
    #[inline]
    pub(super) fn may_affect_subtree(&self, summary: SubtreeSummary) -> bool {
        self.may_affect(summary.tasks)
            || summary.least_available.fits_in(self.available) && self.may_affect(summary.masters)
    }

    /// False only if the offer can change nothing in these classes.
    #[inline]
    pub(super) fn may_affect_classes(&self, summary: LeafSummary) -> bool {
        let is_within_share = |headroom| summary.masters.smallest.fits_in(MemoryVcores::of(headroom));
        self.may_affect(summary.tasks)
            || self.may_affect(summary.masters) && self.master_headroom.is_none_or(is_within_share)
    }

    #[inline]
    fn may_affect(&self, RequestSummary { smallest, may_reserve, .. }: RequestSummary) -> bool {
        smallest.fits_in(MemoryVcores::of(self.largest))
            & (smallest.fits_in(MemoryVcores::of(self.free)) | may_reserve | self.is_opportunity)
    }
}
