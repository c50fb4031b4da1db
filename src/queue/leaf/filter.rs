//! Which classes of a leaf a walk yields, and which it passes over.

use std::cell::RefCell;

use super::signature::{Selection, Signature};
use crate::model::Resources;
use crate::queue::offer::Offer;
use crate::queue::summary::{LeafSummary, MemoryVcores};

/// A class as a [`ClassFilter`] sees it.
pub(crate) struct ClassView<'a> {
    pub(super) number: u32,
    pub(super) signature: &'a Signature,
    /// The members that might reserve a node.
    pub(super) reservers: Selection,
}

pub(crate) trait ClassFilter {
    /// False only if [`Self::select`] would select nobody in any class that this summary covers.
    fn may_select(&self, _: LeafSummary) -> bool {
        true
    }

    /// A walk asks this at most once about each class.
    fn select(&self, class: &ClassView<'_>) -> Selection;
}

/// Selects the whole demand set.
pub(crate) struct AllApps;

impl ClassFilter for AllApps {
    fn select(&self, _: &ClassView<'_>) -> Selection {
        Selection::All
    }
}

/// Selects the applications that may have a request which fits in this much.
pub(super) struct FitsIn<'a>(pub(super) &'a Resources);

impl ClassFilter for FitsIn<'_> {
    #[inline]
    fn may_select(&self, summary: LeafSummary) -> bool {
        summary.tasks.smallest.fits_in(MemoryVcores::of(self.0))
    }

    #[inline]
    fn select(&self, class: &ClassView<'_>) -> Selection {
        if class.signature.sizes.iter().any(|size| size.fits_in(self.0)) { Selection::All } else { Selection::None }
    }
}

/// Selects by `FSAppAttempt.shouldCheckForStarvation`.
pub(crate) struct DueForStarvationCheck {
    pub(crate) only_min_share_starved: bool,
}

impl ClassFilter for DueForStarvationCheck {
    fn select(&self, class: &ClassView<'_>) -> Selection {
        let flags = class.signature.flags;
        let is_due = !flags.is_backed_off && (flags.is_min_share_starved || !self.only_min_share_starved);
        if is_due { Selection::All } else { Selection::None }
    }
}

/// An offer selects the applications in which a visit could change something.
impl ClassFilter for Offer<'_> {
    #[inline]
    fn may_select(&self, summary: LeafSummary) -> bool {
        self.may_affect_classes(summary)
    }

    #[inline]
    fn select(&self, class: &ClassView<'_>) -> Selection {
        match prospect(self, class) {
            Prospect::Blocked => Selection::None,
            Prospect::Open(_) if self.is_opportunity => Selection::All,
            Prospect::Open(takers) => takers,
        }
    }
}

/// What a visit to the members of a class could come to.
enum Prospect {
    /// A limit ends it before it counts as a scheduling opportunity.
    Blocked,
    /// It counts as one, and these members might get or reserve the node.
    Open(Selection),
}

#[inline]
fn prospect(offer: &Offer<'_>, &ClassView { signature, reservers, .. }: &ClassView<'_>) -> Prospect {
    let is_over_master_share = |size: &Resources| offer.master_headroom.is_some_and(|headroom| !size.fits_in(headroom));
    if signature.flags.awaits_master && signature.sizes.first().is_some_and(is_over_master_share) {
        return Prospect::Blocked;
    }
    // A visit ends at the first size that the limits allow, whether or not that one fits the node.
    let Some(size) = signature.sizes.iter().find(|size| size.fits_in(offer.largest)) else { return Prospect::Blocked };
    Prospect::Open(if size.fits_in(offer.free) { Selection::All } else { reservers })
}

/// An offer under delay scheduling, where every visit counts an opportunity. If all members of a class
/// would count it alike, this selects only those that might use the node, and lists the class so that
/// the caller can count the opportunity once for all.
pub(crate) struct BatchingOffer<'a> {
    pub(crate) offer: &'a Offer<'a>,
    pub(crate) batched: RefCell<&'a mut Vec<u32>>,
}

impl ClassFilter for BatchingOffer<'_> {
    fn may_select(&self, summary: LeafSummary) -> bool {
        self.offer.may_select(summary)
    }

    fn select(&self, class: &ClassView<'_>) -> Selection {
        let Signature { flags, is_exact, has_one_request, .. } = *class.signature;
        let all_count_alike = is_exact && has_one_request && !flags.has_blacklists;
        match prospect(self.offer, class) {
            Prospect::Blocked => Selection::None,
            Prospect::Open(takers) if takers != Selection::All && all_count_alike => {
                self.batched.borrow_mut().push(class.number);
                takers
            }
            Prospect::Open(_) => Selection::All,
        }
    }
}
