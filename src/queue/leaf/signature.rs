//! An application's signature: all that decides whether an offer can affect it, apart from its key.
//!
//! The applications of one signature form a *class*. An offer selects all of a class, none of it, or those
//! below their fair share, who may reserve the node. It may select too many, never too few.

use smallvec::{SmallVec, smallvec};

use super::rules::LeafRules;
use crate::demand::Summary;
use crate::model::Resources;
use crate::queue::app::{FSAppAttempt, Master};
use crate::queue::summary::{LeafSummary, RequestSummary};

/// An application that asks in more sizes than this is classed by their minimum, to keep classes few.
const MOST_SIZES: usize = 3;

/// Which members of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    None,
    /// Those whose keys precede the leaf's fair-share key.
    BelowFairShare,
    All,
}

/// Whether an application is starved, which it must be to reserve a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Starved {
    Never,
    /// Only if its key precedes the leaf's fair-share key.
    IfBelowShare,
    /// Only a visit can tell.
    Maybe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flags {
    pub(super) awaits_master: bool,
    starved: Starved,
    is_at_reservation_limit: bool,
    pub(super) is_backed_off: bool,
    pub(super) is_min_share_starved: bool,
    pub(super) has_blacklists: bool,
}

impl Flags {
    #[inline]
    fn of(app: &FSAppAttempt, rules: &LeafRules) -> Self {
        let is_min_share_starved = !app.min_share_starvation().is_zero();
        let has_share_by_weight = rules.gives_share_by_weight(app);
        // Under fair an application with no demand for memory sorts last, whatever it uses.
        let is_ordered_by_usage = rules.order.custom.is_none() && app.demand.memory() != 0;
        let starved = if is_min_share_starved {
            Starved::Maybe
        } else if has_share_by_weight && is_ordered_by_usage {
            Starved::IfBelowShare
        } else if !has_share_by_weight && app.stored_share().is_zero() {
            Starved::Never
        } else {
            Starved::Maybe
        };
        Self {
            awaits_master: app.master == Master::Awaited,
            starved,
            is_at_reservation_limit: app.is_at_reservation_limit,
            is_backed_off: app.is_backed_off,
            is_min_share_starved,
            has_blacklists: app.blacklists().is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::queue) struct Signature {
    pub(super) flags: Flags,
    /// If `is_exact`, the distinct sizes in the order in which they are tried. Else their minimum.
    pub(in crate::queue) sizes: SmallVec<[Resources; MOST_SIZES]>,
    /// False with too many sizes, with strict locality, or when a named place has a size of its own.
    pub(in crate::queue) is_exact: bool,
    names_places: bool,
    pub(super) has_one_request: bool,
}

impl Signature {
    pub(in crate::queue) fn of(app: &FSAppAttempt, rules: &LeafRules) -> Self {
        let (sizes, is_exact) = match exact_sizes(app) {
            Some(sizes) => (sizes, true),
            None => (smallvec![minimum_size(app)], false),
        };
        Self {
            flags: Flags::of(app, rules),
            sizes,
            is_exact,
            names_places: app.requests.live().any(|request| request.has_places()),
            has_one_request: app.requests.live().take(2).count() == 1,
        }
    }

    /// Whether this is still the application's signature. For one request or none, nothing is built.
    #[inline]
    pub(in crate::queue) fn describes(&self, app: &FSAppAttempt, rules: &LeafRules) -> bool {
        match (app.requests.all(), self.sizes.as_slice()) {
            ([request], [size]) if self.is_exact && self.has_one_request => {
                self.flags == Flags::of(app, rules)
                    && request.anywhere.size == *size
                    && request.is_live()
                    && request.is_uniform()
                    && request.has_places() == self.names_places
            }
            ([], []) => self.flags == Flags::of(app, rules),
            _ => self.describes_several(app, rules),
        }
    }

    #[inline(never)]
    fn describes_several(&self, app: &FSAppAttempt, rules: &LeafRules) -> bool {
        *self == Self::of(app, rules)
    }

    /// The members that might reserve a node.
    pub(in crate::queue) fn reservers(&self, rules: &LeafRules) -> Selection {
        let is_large = |size: &Resources| rules.calculator().compare(size, &rules.reservation_threshold).is_ge();
        // A named node may always be reserved, and a named rack has a limit of its own.
        let is_under_limit = rules.has_reservable_nodes && !self.flags.is_at_reservation_limit || self.names_places;
        match self.flags.starved {
            _ if !is_under_limit || self.is_exact && !self.sizes.iter().any(is_large) => Selection::None,
            Starved::Never => Selection::None,
            Starved::IfBelowShare => Selection::BelowFairShare,
            Starved::Maybe => Selection::All,
        }
    }

    pub(in crate::queue) fn summary(&self, may_reserve: bool) -> LeafSummary {
        let mut requests = self.sizes.iter().map(RequestSummary::of).fold(RequestSummary::EMPTY, Summary::merge);
        requests.may_reserve = may_reserve;
        if self.flags.awaits_master {
            LeafSummary { masters: requests, ..LeafSummary::EMPTY }
        } else {
            LeafSummary { tasks: requests, ..LeafSummary::EMPTY }
        }
    }
}

fn exact_sizes(app: &FSAppAttempt) -> Option<SmallVec<[Resources; MOST_SIZES]>> {
    let mut sizes = SmallVec::new();
    for request in app.requests.live() {
        let is_new = !sizes.contains(&request.anywhere.size);
        if !request.is_uniform() || is_new && sizes.len() == MOST_SIZES {
            return None;
        }
        if is_new {
            sizes.push(request.anywhere.size.clone());
        }
    }
    Some(sizes)
}

fn minimum_size(app: &FSAppAttempt) -> Resources {
    let sizes = app
        .requests
        .live()
        .flat_map(|request| request.places().iter().map(|(_, entry)| &entry.size).chain([&request.anywhere.size]));
    sizes.cloned().reduce(|least, size| least.min(&size)).unwrap_or_default()
}
