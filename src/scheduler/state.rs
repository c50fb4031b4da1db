//! Everything that the scheduler knows, whichever engine drives it.

use std::collections::BTreeMap;

use ahash::AHashSet;
use slotmap::SlotMap;

use super::activities::Recorder;
use super::admission::{UserId, Users};
use super::clock::Deadlines;
use super::containers::Containers;
use super::nodes::{Nodes, Places};
use super::placement::{self, QueueAcls};
use super::preemption::Proceedings;

use crate::config::{Config, PlacementRule};
use crate::model::{AppId, Error, Event, MAX_TIME, Millis, Resources};
use crate::queue::{QueueTree, Seat};

/// What an application keeps across its attempts, and what only rare calls read.
#[derive(Clone, Debug)]
pub(crate) struct Application {
    pub(crate) seat: Seat,
    pub(crate) name: Box<str>,
    pub(crate) user: UserId,
    /// The size in which a managed master is asked for.
    pub(crate) master_ask: Option<Resources>,
    /// What this attempt's master was counted as, against its leaf's master share.
    pub(crate) master_held: Resources,
    /// Numbers the attempts of all applications in the order in which they began.
    pub(crate) attempt: u64,
    /// Whether this attempt's master may be preempted.
    pub(crate) is_master_preemptable: bool,
}

impl Application {
    /// Before its first attempt.
    pub(super) fn new(name: impl Into<Box<str>>, user: UserId, master_ask: Option<Resources>) -> Self {
        let (seat, name) = (Seat::default(), name.into());
        Self { seat, name, user, master_ask, master_held: Resources::ZERO, attempt: 0, is_master_preemptable: true }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) config: Config,
    pub(crate) now: Millis,
    pub(crate) tree: QueueTree,
    pub(crate) nodes: Nodes,
    pub(crate) places: Places,
    pub(crate) apps: SlotMap<AppId, Application>,
    pub(crate) containers: Containers,
    pub(crate) users: Users,
    pub(crate) events: Vec<Event>,
    pub(super) rules: Vec<PlacementRule>,
    /// By queue name. Hadoop never forgets the lists of a queue that a reload drops.
    pub(super) acls: BTreeMap<String, QueueAcls>,
    pub(super) live_numbers: AHashSet<u32>,
    pub(super) highest_number: u32,
    pub(super) attempts: u64,
    /// Counts the heartbeats and direct offers that have ended.
    pub(super) heartbeats: u64,
    pub(super) proceedings: Proceedings,
    pub(super) deadlines: Deadlines,
    pub(super) recorder: Recorder,
}

impl State {
    pub(super) fn new(config: Config) -> Self {
        let mut acls = BTreeMap::new();
        placement::update_acls(&mut acls, config.allocations());
        Self {
            now: 0,
            tree: QueueTree::new(&config),
            nodes: Nodes::new(config.settings().resource_count()),
            places: Places::default(),
            apps: SlotMap::with_key(),
            containers: Containers::default(),
            users: Users::default(),
            events: Vec::new(),
            rules: placement::rules_in_force(&config),
            acls,
            live_numbers: AHashSet::default(),
            highest_number: 0,
            attempts: 0,
            heartbeats: 0,
            proceedings: Proceedings::default(),
            deadlines: Deadlines::default(),
            recorder: Recorder::default(),

            config,
        }
    }

    #[inline]
    pub(super) fn check_time(&self, now: Millis) -> Result<(), Error> {
        if (self.now..=MAX_TIME).contains(&now) {
            Ok(())
        } else {
            Err(Error::InvalidTime { given: now, earliest: self.now })
        }
    }

    /// Moves the clock. It is the last step of a call that can fail.
    #[inline]
    pub(super) fn enter(&mut self, now: Millis) -> Result<(), Error> {
        self.check_time(now).map(|()| self.now = now)
    }

    pub(super) fn check_size(&self, size: &Resources) -> Result<(), Error> {
        if self.config.settings().can_hold(size) {
            Ok(())
        } else {
            Err(Error::InvalidResources(Box::new(size.clone())))
        }
    }

    #[inline]
    pub(crate) fn seat(&self, app: AppId) -> Result<Seat, Error> {
        self.apps.get(app).map(|application| application.seat).ok_or(Error::UnknownApp)
    }

    /// What the cluster has free. It is negative where nodes have shrunk under their containers.
    #[inline]
    pub(crate) fn available(&self) -> Resources {
        self.tree.cluster() - &self.tree[self.tree.root()].usage
    }
}
