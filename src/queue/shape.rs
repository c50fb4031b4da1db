//! Shapes: all that decides whether an offer can affect an application, apart from its key.
//!
//! Applications of one shape form a class, and a search accepts or passes over a class whole.

use smallvec::{SmallVec, smallvec};

use super::app::{FSAppAttempt, Master};
use super::leaf::LeafRules;
use super::need::{Need, Pair, Wants};
use crate::config::PolicyName;
use crate::model::Resources;

/// With more sizes than this an application is filed by their least, to keep classes few.
const MOST_SIZES: usize = 3;

/// Whether an application is starved, which it must be to reserve a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Starved {
    Never,
    /// Only if its key is before the leaf's cutoff.
    IfBehind,
    /// Only a visit can tell.
    Maybe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Traits {
    awaits_master: bool,
    starved: Starved,
    is_snoozed: bool,
    is_min_share_starved: bool,
}

impl Traits {
    #[inline]
    fn of(app: &FSAppAttempt, rules: &LeafRules) -> Self {
        let is_min_share_starved = !app.min_share_starvation().is_zero();
        let follows_level = app.has_level_share && rules.order.policy != PolicyName::Fifo;
        // Without demand an application sorts last under fair, whatever it uses.
        let is_ordered_by_load = rules.order.custom.is_none() && app.demand.memory() != 0;
        let starved = match follows_level {
            _ if is_min_share_starved => Starved::Maybe,
            true if is_ordered_by_load => Starved::IfBehind,
            false if app.kept_share().is_zero() => Starved::Never,
            _ => Starved::Maybe,
        };
        Self { awaits_master: app.master == Master::Awaited, starved, is_snoozed: app.is_snoozed, is_min_share_starved }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    traits: Traits,
    /// If exact, the distinct sizes in the order in which they are tried. Else their least.
    sizes: SmallVec<[Resources; MOST_SIZES]>,
    is_exact: bool,
    names_places: bool,
}

impl Shape {
    pub(super) fn of(app: &FSAppAttempt, rules: &LeafRules) -> Self {
        let mut sizes: SmallVec<[Resources; MOST_SIZES]> = SmallVec::new();
        let is_exact = app.requests.live().all(|request| {
            let size = &request.anywhere.size;
            if sizes.len() < MOST_SIZES && !sizes.contains(size) {
                sizes.push(size.clone());
            }
            sizes.contains(size) && request.is_regular()
        });
        if !is_exact {
            let entries = app.requests.live().flat_map(|request| {
                request.places().iter().map(|(_, entry)| &entry.size).chain([&request.anywhere.size])
            });
            sizes = smallvec![entries.cloned().reduce(|least, size| least.min(&size)).unwrap_or_default()];
        }
        let names_places = app.requests.live().any(|request| request.has_places());
        Self { traits: Traits::of(app, rules), sizes, is_exact, names_places }
    }

    /// Whether this is still the application's shape. For one request or none, nothing is built.
    #[inline]
    pub(super) fn describes(&self, app: &FSAppAttempt, rules: &LeafRules) -> bool {
        match (app.requests.all(), self.sizes.as_slice()) {
            ([request], [size]) if self.is_exact => {
                self.traits == Traits::of(app, rules)
                    && request.anywhere.size == *size
                    && request.is_live()
                    && request.is_regular()
                    && request.has_places() == self.names_places
            }
            ([], []) => self.traits == Traits::of(app, rules),
            _ => self.describes_several(app, rules),
        }
    }

    #[inline(never)]
    fn describes_several(&self, app: &FSAppAttempt, rules: &LeafRules) -> bool {
        *self == Self::of(app, rules)
    }

    pub(super) fn wants(&self, rules: &LeafRules) -> Wants {
        let least = self.sizes.iter().map(Pair::of).fold(Pair::NONE, Pair::min);
        let (task, master) = if self.traits.awaits_master { (Pair::NONE, least) } else { (least, Pair::NONE) };
        let is_large = |size: &Resources| rules.order.compare(size, &rules.reservation_threshold).is_ge();
        // Reservations on a named node are not counted against the limit.
        let may_reserve =
            (rules.has_reservable_nodes || self.names_places) && (!self.is_exact || self.sizes.iter().any(is_large));
        Wants {
            task,
            master,
            reserves_if_behind: may_reserve && self.traits.starved == Starved::IfBehind,
            reserves_anyway: may_reserve && self.traits.starved == Starved::Maybe,
        }
    }
}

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
    fn take(&self, &ClassView { shape, wants }: &ClassView<'_>) -> Take {
        let is_over_master_share = |size: &Resources| self.master_room.is_some_and(|room| !size.fits_in(room));
        if shape.traits.awaits_master && shape.sizes.first().is_some_and(is_over_master_share) {
            return Take::None;
        }
        // The first size under the ceiling decides: if it does not fit, no later one is tried.
        match shape.sizes.iter().find(|size| size.fits_in(self.ceiling)) {
            None => Take::None,
            Some(size) if size.fits_in(self.free) || self.counts_visits || wants.reserves_anyway => Take::All,
            Some(_) if wants.reserves_if_behind => Take::Behind,
            Some(_) => Take::None,
        }
    }
}
