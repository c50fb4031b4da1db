//! One attempt of an application, as its leaf queue holds it.

use std::num::NonZeroU32;

use super::blacklists::Blacklists;
use super::delay::DelayState;
use super::requests::Requests;
use crate::model::{AppId, Attributes, Locality, Millis, RequestKey, Resources};
use crate::policy::key::TieBreak;
use crate::policy::{Contender, Identity};

/// An index into a leaf's array of applications.
pub(crate) type AppSlot = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Runnability {
    /// No application is in this slot.
    #[default]
    Vacant,
    /// A running-application limit holds it back.
    NonRunnable,
    Runnable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Master {
    #[default]
    Unmanaged,
    /// The next container granted is the master.
    Awaited,
    Granted,
}

/// Where the leaf's index has an application.
#[derive(Clone, Copy, Debug)]
pub(super) struct IndexPosition {
    pub(super) class: u32,
    /// Its slot in that class's tournament, which is not its slot in the leaf.
    pub(super) slot_in_class: u32,
}

/// What most applications never need. It is kept out of line, so that the rest stays small.
#[derive(Clone, Debug, Default)]
struct Cold {
    stored_share: Resources,
    min_share_starvation: Resources,
    /// Sorted by key. An entry outlives its request, as in Hadoop.
    delay_states: Vec<(RequestKey, DelayState)>,
    blacklists: Option<Box<Blacklists>>,
    attributes: Attributes,
    /// Only a leaf without a scheduler gives one.
    own_weight: Option<f32>,
}

static NOTHING: Resources = Resources::ZERO;
static NO_ATTRIBUTES: Attributes = Attributes::new();

/// One attempt of an application: what it holds and what it asks for.
///
/// Only its [`FSLeafQueue`](super::FSLeafQueue) can change it, and re-indexes it when it does.
#[derive(Clone, Debug, Default)]
pub struct FSAppAttempt {
    pub(crate) id: AppId,
    pub(crate) usage: Resources,
    pub(crate) requests: Requests,
    pub(crate) master: Master,
    /// Whether starvation checks skip it, because victims were sought for it a short while ago.
    pub(crate) is_backed_off: bool,
    /// Whether it holds all the reservations that `reservable-nodes` allows in the whole cluster.
    pub(crate) is_at_reservation_limit: bool,
    /// The head of its list of containers.
    pub(crate) newest_container: Option<NonZeroU32>,
    /// In this attempt and all before it.
    pub(crate) containers_granted: u32,
    pub(super) demand: Resources,
    pub(super) weight: f32,
    pub(super) number: u32,
    pub(super) tie: TieBreak,
    pub(super) runnability: Runnability,
    pub(super) sequence: u64,
    /// Whether the last tick counted it when it divided the leaf's share.
    pub(super) is_in_division: bool,
    /// Whether its slot is on the leaf's list for the next tick.
    pub(super) is_changed: bool,
    /// `None` unless it is in the demand set.
    pub(super) position: Option<IndexPosition>,
    /// How many of its class's batched opportunities its delay state includes.
    pub(super) batched_applied: u64,
    cold: Option<Box<Cold>>,
}

impl FSAppAttempt {
    pub(crate) fn new(id: AppId, number: u32, start_time: Millis, master: Master) -> Self {
        Self { id, number, master, tie: TieBreak::new(start_time, number), ..Self::default() }
    }

    /// The sequence number of the application's id.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// When the attempt began.
    pub fn start_time(&self) -> Millis {
        self.tie.start_time()
    }

    /// What it holds now.
    pub fn usage(&self) -> &Resources {
        &self.usage
    }

    /// What it held and asked for when demand was last updated. Hadoop decides from this snapshot.
    pub fn demand(&self) -> &Resources {
        &self.demand
    }

    /// What it still asks for, in the order in which that is tried: the key, size and count of each request.
    #[inline]
    pub fn requests(&self) -> impl Iterator<Item = (RequestKey, &Resources, u32)> {
        self.requests.live().map(|request| (request.key, &request.anywhere.size, request.anywhere.count))
    }

    /// What its usage is divided by when it is ranked.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// What a policy of your own may read.
    #[inline]
    pub fn attributes(&self) -> &Attributes {
        self.cold.as_ref().map_or(&NO_ATTRIBUTES, |cold| &cold.attributes)
    }

    #[inline]
    pub(crate) fn runnability(&self) -> Runnability {
        self.runnability
    }

    #[inline]
    pub(crate) fn is_runnable(&self) -> bool {
        self.runnability == Runnability::Runnable
    }

    /// Rises with each application that joins the leaf's runnable or non-runnable list, so it gives
    /// the order of those two lists in Hadoop.
    pub(crate) fn sequence(&self) -> u64 {
        self.sequence
    }

    /// Whether `FSLeafQueue.fetchAppsWithDemand` includes it. That also holds when usage has grown
    /// past the demand of the last tick.
    #[inline]
    pub(super) fn is_in_demand_set(&self) -> bool {
        self.is_runnable() && self.demand != self.usage
    }

    #[inline]
    pub(super) fn contender<'a>(&'a self, cluster: &'a Resources) -> Contender<'a> {
        Contender {
            usage: &self.usage,
            demand: &self.demand,
            min_share: &NOTHING,
            cluster,
            weight: self.weight,
            start_time: self.start_time(),
            identity: self.identity(),
        }
    }

    #[inline]
    pub(crate) fn identity(&self) -> Identity<'_> {
        Identity::App { id: self.id, number: self.number, attributes: self.attributes() }
    }

    pub(crate) fn attributes_mut(&mut self) -> &mut Attributes {
        &mut self.cold.get_or_insert_default().attributes
    }

    pub(super) fn own_weight(&self) -> Option<f32> {
        self.cold.as_ref()?.own_weight
    }

    pub(super) fn set_own_weight(&mut self, weight: f32) {
        self.cold.get_or_insert_default().own_weight = Some(weight);
    }

    /// The share that fifo gave it, or that it had before a move or a change of policy. A tick
    /// overrides only the components that the present policy divides.
    #[inline]
    pub(super) fn stored_share(&self) -> &Resources {
        self.cold.as_ref().map_or(&NOTHING, |cold| &cold.stored_share)
    }

    pub(super) fn store_share(&mut self, share: Resources) {
        if share != *self.stored_share() {
            self.cold.get_or_insert_default().stored_share = share;
        }
    }

    /// Its part of what its queue lacks of its minimum, as the last check that reached it left it.
    #[inline]
    pub(crate) fn min_share_starvation(&self) -> &Resources {
        self.cold.as_ref().map_or(&NOTHING, |cold| &cold.min_share_starvation)
    }

    pub(crate) fn set_min_share_starvation(&mut self, starvation: Resources) {
        self.cold.get_or_insert_default().min_share_starvation = starvation;
    }

    /// `None` if it has never touched them.
    #[inline]
    pub(crate) fn blacklists(&self) -> Option<&Blacklists> {
        self.cold.as_ref()?.blacklists.as_deref()
    }

    pub(crate) fn blacklists_mut(&mut self) -> &mut Blacklists {
        self.cold.get_or_insert_default().blacklists.get_or_insert_default()
    }

    /// Without the opportunities batched in its class, which only the leaf can add.
    #[inline]
    pub(super) fn stored_delay_state(&self, key: RequestKey) -> Option<DelayState> {
        let states = &self.cold.as_ref()?.delay_states;
        states.binary_search_by_key(&key, |entry| entry.0).ok().map(|index| states[index].1)
    }

    #[inline]
    pub(super) fn store_delay_state(&mut self, key: RequestKey, state: DelayState) {
        let states = &mut self.cold.get_or_insert_default().delay_states;
        match states.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) => states[index].1 = state,
            Err(index) => states.insert(index, (key, state)),
        }
    }

    /// After a grant nearer than the allowed level, the request holds out for that locality again
    /// (`FSAppAttempt.resetAllowedLocalityLevel`).
    #[inline]
    pub(crate) fn tighten_locality(&mut self, key: RequestKey, granted: Locality) {
        if let Some(state) = self.stored_delay_state(key).filter(|state| granted < state.allowed_level) {
            self.store_delay_state(key, DelayState { allowed_level: granted, ..state });
        }
    }
}
