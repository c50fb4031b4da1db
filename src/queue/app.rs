//! One attempt of an application, as its leaf queue holds it.

use super::notes::Notes;
use super::requests::Requests;
use crate::model::{AppId, Millis, Resources};
use crate::policy::Contender;
use crate::policy::key::TieBreak;

/// An application's place in its leaf.
pub(crate) type Slot = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    /// No application is in this slot.
    #[default]
    Vacant,
    /// A running-application limit holds it back.
    Waiting,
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

/// Where the index has an application.
#[derive(Clone, Copy, Debug)]
pub(super) struct Filing {
    pub(super) class: u32,
    pub(super) position: u32,
}

/// Claims on the cluster that do not follow from the leaf's common level. Few have any.
#[derive(Clone, Debug, Default)]
struct OwnClaims {
    kept_share: Resources,
    min_share_starvation: Resources,
}

static NOTHING: Resources = Resources::ZERO;

/// One attempt of an application: what it holds and what it asks for.
///
/// Only its [`FSLeafQueue`](super::FSLeafQueue) can change it, and re-indexes it when it does.
#[derive(Clone, Debug, Default)]
pub struct FSAppAttempt {
    pub(crate) id: AppId,
    pub(crate) usage: Resources,
    pub(crate) requests: Requests,
    pub(crate) master: Master,
    /// Whether it is left out of starvation checks for now.
    pub(crate) is_snoozed: bool,
    /// Whether its notes hold blacklists.
    pub(crate) has_blacklists: bool,
    pub(crate) notes: Notes,
    pub(super) demand: Resources,
    pub(super) weight: f32,
    pub(super) number: u32,
    pub(super) tie: TieBreak,
    pub(super) standing: Standing,
    /// Its turn in the order in which the leaf's applications got their standing.
    pub(super) turn: u64,
    /// Whether the last tick divided the leaf's share with it.
    pub(super) has_level_share: bool,
    /// Whether its slot is on the leaf's list for the next tick.
    pub(super) is_listed: bool,
    pub(super) filing: Option<Filing>,
    /// How many of the offers counted for its class it has caught up with.
    pub(super) offers_seen: u64,
    own_claims: Option<Box<OwnClaims>>,
}

impl FSAppAttempt {
    pub(crate) fn new(id: AppId, number: u32, start_time: Millis, master: Master) -> Self {
        let mut app = Self { id, number, master, tie: TieBreak::new(start_time, number), ..Self::default() };
        app.notes.last_at_fair_share = start_time;
        app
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

    #[inline]
    pub(crate) fn standing(&self) -> Standing {
        self.standing
    }

    /// Orders the leaf's applications by when they became runnable, or began to wait.
    pub(crate) fn turn(&self) -> u64 {
        self.turn
    }

    /// Hadoop's test of membership. Usage above the snapshot counts too.
    #[inline]
    pub(super) fn has_demand(&self) -> bool {
        self.standing == Standing::Runnable && self.demand != self.usage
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
            is_queue: false,
        }
    }

    /// The share that fifo gave it, or that it had before a move or a change of policy. Hadoop
    /// overwrites only the components that the present policy divides.
    #[inline]
    pub(super) fn kept_share(&self) -> &Resources {
        self.own_claims.as_ref().map_or(&NOTHING, |claims| &claims.kept_share)
    }

    pub(super) fn keep_share(&mut self, share: Resources) {
        if share != *self.kept_share() {
            self.own_claims.get_or_insert_default().kept_share = share;
        }
    }

    /// Its part of its queue's shortfall, as the last check that reached it left it.
    #[inline]
    pub(crate) fn min_share_starvation(&self) -> &Resources {
        self.own_claims.as_ref().map_or(&NOTHING, |claims| &claims.min_share_starvation)
    }

    pub(crate) fn set_min_share_starvation(&mut self, starvation: Resources) {
        self.own_claims.get_or_insert_default().min_share_starvation = starvation;
    }
}
