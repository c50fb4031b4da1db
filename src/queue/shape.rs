//! Shapes: all that decides whether an offer can affect an application, apart from its key.
//!
//! Applications of one shape form a class, and a search accepts or passes over a class whole.

use smallvec::{SmallVec, smallvec};

use super::app::{FSAppAttempt, Master};
use super::leaf::LeafRules;
use super::need::{Pair, Wants};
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
pub(super) struct Traits {
    pub(super) awaits_master: bool,
    starved: Starved,
    pub(super) is_snoozed: bool,
    pub(super) is_min_share_starved: bool,
    pub(super) has_blacklists: bool,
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
        Self {
            awaits_master: app.master == Master::Awaited,
            starved,
            is_snoozed: app.is_snoozed,
            has_blacklists: app.has_blacklists,
            is_min_share_starved,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) traits: Traits,
    /// If exact, the distinct sizes in the order in which they are tried. Else their least.
    pub(super) sizes: SmallVec<[Resources; MOST_SIZES]>,
    pub(super) is_exact: bool,
    names_places: bool,
    pub(super) has_one_request: bool,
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
        Self {
            traits: Traits::of(app, rules),
            sizes,
            is_exact,
            names_places,
            has_one_request: app.requests.live().take(2).count() == 1,
        }
    }

    /// Whether this is still the application's shape. For one request or none, nothing is built.
    #[inline]
    pub(super) fn describes(&self, app: &FSAppAttempt, rules: &LeafRules) -> bool {
        match (app.requests.all(), self.sizes.as_slice()) {
            ([request], [size]) if self.is_exact && self.has_one_request => {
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
