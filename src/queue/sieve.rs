//! Sieves: which classes of a leaf a search takes, and which it passes over.

use std::cell::RefCell;

use super::need::{Need, Pair, Wants};
use super::shape::Shape;
use crate::model::Resources;

/// Which members of a class a search wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Take {
    None,
    /// Those before the leaf's cutoff.
    Behind,
    All,
}

/// A class as a [`Sieve`] sees it.
pub(crate) struct ClassView<'a> {
    pub(super) number: u32,
    pub(super) shape: &'a Shape,
    pub(super) wants: Wants,
}

/// Chooses the members of a leaf that a walk yields.
pub(crate) trait Sieve {
    /// Whether classes that together want this are worth a look.
    fn may_take(&self, _: Wants) -> bool {
        true
    }

    fn take(&self, class: &ClassView<'_>) -> Take;
}

/// The whole demand set.
pub(crate) struct Everyone;

impl Sieve for Everyone {
    fn take(&self, _: &ClassView<'_>) -> Take {
        Take::All
    }
}

/// The members that are due a starvation check.
pub(crate) struct Awake {
    pub(crate) only_min_share_starved: bool,
}

impl Sieve for Awake {
    fn take(&self, class: &ClassView<'_>) -> Take {
        let traits = class.shape.traits;
        let is_wanted = !traits.is_snoozed && (traits.is_min_share_starved || !self.only_min_share_starved);
        if is_wanted { Take::All } else { Take::None }
    }
}

/// One node as it looks from within a queue. It takes those whom a visit could change.
pub(crate) struct Offer<'a> {
    pub(crate) free: &'a Resources,
    /// The largest container that the node's capacity and the maxima on the way down allow.
    pub(crate) ceiling: &'a Resources,
    /// What the whole cluster has free.
    pub(crate) available: Pair,
    /// What the leaf's master share still allows, if it is limited.
    pub(crate) master_room: Option<&'a Resources>,
    /// Under delay scheduling a visit counts even where nothing fits.
    pub(crate) counts_visits: bool,
}

impl Offer<'_> {
    #[inline]
    pub(super) fn may_meet(&self, need: Need) -> bool {
        need.available.fits_in(self.available) & self.may_use(need.size, need.may_reserve)
    }

    /// The members that might get or reserve the node, or `None` if a limit bars them all from it.
    #[inline]
    fn takers(&self, &ClassView { shape, wants, .. }: &ClassView<'_>) -> Option<Take> {
        let is_over_master_share = |size: &Resources| self.master_room.is_some_and(|room| !size.fits_in(room));
        if shape.traits.awaits_master && shape.sizes.first().is_some_and(is_over_master_share) {
            return None;
        }
        // The first size under the ceiling decides: if it does not fit, no later one is tried.
        let size = shape.sizes.iter().find(|size| size.fits_in(self.ceiling))?;
        Some(match size.fits_in(self.free) || wants.reserves_anyway {
            true => Take::All,
            false if wants.reserves_if_behind => Take::Behind,
            false => Take::None,
        })
    }

    #[inline]
    fn may_use(&self, size: Pair, may_reserve: bool) -> bool {
        size.fits_in(Pair::of(self.ceiling)) & (size.fits_in(Pair::of(self.free)) | may_reserve | self.counts_visits)
    }
}

impl Sieve for Offer<'_> {
    #[inline]
    fn may_take(&self, wants: Wants) -> bool {
        let may_reserve = wants.reserves_if_behind | wants.reserves_anyway;
        self.may_use(wants.task, may_reserve)
            || self.may_use(wants.master, may_reserve)
                && self.master_room.is_none_or(|room| wants.master.fits_in(Pair::of(room)))
    }

    #[inline]
    fn take(&self, class: &ClassView<'_>) -> Take {
        self.takers(class).map_or(Take::None, |takers| if self.counts_visits { Take::All } else { takers })
    }
}

/// An offer under delay scheduling. Of a class whose members would all count it alike, it takes only
/// those that might use the node, and lists the class.
pub(crate) struct Tallying<'a> {
    pub(crate) offer: &'a Offer<'a>,
    pub(crate) classes: RefCell<&'a mut Vec<u32>>,
}

impl Sieve for Tallying<'_> {
    fn may_take(&self, wants: Wants) -> bool {
        self.offer.may_take(wants)
    }

    fn take(&self, class: &ClassView<'_>) -> Take {
        let Shape { traits, is_exact, has_one_request, .. } = class.shape;
        match self.offer.takers(class) {
            None => Take::None,
            Some(takers) if takers != Take::All && *is_exact && *has_one_request && !traits.has_blacklists => {
                self.classes.borrow_mut().push(class.number);
                takers
            }
            Some(_) => Take::All,
        }
    }
}
