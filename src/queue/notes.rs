//! The part of an application's state that no index reads, and that may therefore change freely.

use ahash::AHashSet;

use super::PlaceId;
use crate::config::LocalityDelay;
use crate::model::{Locality, Millis, NodeId, RequestKey, Resources};

#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    /// The head of the application's list of containers.
    pub(crate) newest_container: Option<std::num::NonZeroU32>,
    /// How many containers it has been granted, in all its attempts.
    pub(crate) granted: u32,
    /// When a starvation check last found it at its share.
    pub(crate) last_at_fair_share: Millis,
    rare: Option<Box<Rare>>,
}

/// What most applications never need, kept out of line.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rare {
    /// Sorted by key. It outlives the key's request, as in Hadoop.
    patience: Vec<(RequestKey, Patience)>,
    pub(crate) blacklists: Option<Box<Blacklists>>,
    /// The nodes reserved, each with its rack.
    pub(crate) reservations: Vec<(NodeId, PlaceId)>,
    /// As the last check that reached it left it.
    pub(crate) fair_share_starvation: Resources,
    /// Its containers that are to be preempted, together.
    pub(crate) marked: Resources,
    pub(crate) next_starvation_check: Millis,
    /// Whether it is waiting for victims to be chosen.
    pub(crate) is_queued_as_starved: bool,
}

static NOTHING_RARE: Rare = Rare {
    patience: Vec::new(),
    blacklists: None,
    reservations: Vec::new(),
    fair_share_starvation: Resources::ZERO,
    marked: Resources::ZERO,
    next_starvation_check: 0,
    is_queued_as_starved: false,
};

impl Notes {
    #[inline]
    pub(crate) fn rare(&self) -> &Rare {
        self.rare.as_deref().unwrap_or(&NOTHING_RARE)
    }

    #[inline]
    pub(crate) fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    /// A grant in a nearer place makes the key hold out for such places again.
    #[inline]
    pub(crate) fn tighten_patience(&mut self, key: RequestKey, granted: Locality) {
        if let Some(rare) = &mut self.rare
            && let Some(patience) = rare.patience(key)
        {
            rare.set_patience(key, Patience { level: patience.level.min(granted), ..patience });
        }
    }
}

impl Rare {
    /// `None` until an offer has been counted against the key.
    #[inline]
    pub(super) fn patience(&self, key: RequestKey) -> Option<Patience> {
        self.patience.binary_search_by_key(&key, |entry| entry.0).ok().map(|index| self.patience[index].1)
    }

    #[inline]
    pub(super) fn set_patience(&mut self, key: RequestKey, patience: Patience) {
        match self.patience.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) => self.patience[index].1 = patience,
            Err(index) => self.patience.insert(index, (key, patience)),
        }
    }
}

/// The hosts and racks that an application refuses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blacklists {
    pub(crate) for_master: AHashSet<PlaceId>,
    pub(crate) for_tasks: AHashSet<PlaceId>,
    /// The heartbeat that granted the master. The master's list holds until that heartbeat ends.
    pub(crate) master_heartbeat: Option<u64>,
}

/// Where delay scheduling stands for one request key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Patience {
    /// The worst place accepted so far.
    pub(crate) level: Locality,
    /// Offers since the level was last relaxed. A nearer grant tightens the level but keeps this.
    pub(crate) offers: u32,
}

impl Patience {
    /// The state after one more offer in a cluster of `nodes` nodes.
    #[inline]
    pub(crate) fn after_offer(before: Option<Self>, delay: LocalityDelay, nodes: usize) -> Self {
        let Some(Self { level, offers }) = before else { return Self { level: Locality::Node, offers: 1 } };
        let offers = offers.saturating_add(1);
        let is_past = |threshold: f32| f64::from(offers) > nodes as f64 * f64::from(threshold.min(1.0));
        match level {
            Locality::Node if is_past(delay.node) => Self { level: Locality::Rack, offers: 0 },
            Locality::Rack if is_past(delay.rack) => Self { level: Locality::Any, offers: 0 },
            _ => Self { level, offers },
        }
    }

    /// The state after `count` more offers, at least one, in O(1).
    pub(super) fn after_offers(before: Option<Self>, mut count: u64, delay: LocalityDelay, nodes: usize) -> Self {
        let mut state = before;
        loop {
            let Self { level, offers } = Self::after_offer(state, delay, nodes);
            count -= 1;
            let tolerated = |threshold: f32| (nodes as f64 * f64::from(threshold.min(1.0))) as u64;
            let uneventful = match level {
                Locality::Node => tolerated(delay.node).saturating_sub(offers.into()).min(count),
                Locality::Rack => tolerated(delay.rack).saturating_sub(offers.into()).min(count),
                Locality::Any => count,
            };
            let after = Self { level, offers: offers.saturating_add(uneventful.try_into().unwrap_or(u32::MAX)) };
            (state, count) = (Some(after), count - uneventful);
            if count == 0 {
                return after;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn offers_counted_together_equal_offers_counted_singly(
            level in prop::option::of(prop::sample::select(vec![Locality::Node, Locality::Rack, Locality::Any])),
            offers in 0..12_u32,
            (node, rack, nodes) in (0.0..1.5_f32, 0.0..1.5_f32, 1..10_usize),
        ) {
            let (before, delay) = (level.map(|level| Patience { level, offers }), LocalityDelay::new(node, rack));
            let mut singly = before;
            for count in 1..30 {
                singly = Some(Patience::after_offer(singly, delay, nodes));
                prop_assert_eq!(Some(Patience::after_offers(before, count, delay, nodes)), singly);
            }
        }
    }
}
