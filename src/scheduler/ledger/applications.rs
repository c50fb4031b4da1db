//! The applications. What a heartbeat reads of one is in its attempt, which its leaf holds.

use ahash::AHashSet;
use slotmap::SlotMap;

use crate::model::{AppId, Error, PackedResources, Resources};
use crate::queue::AppLocation;

pub(crate) type UserId = u32;

/// What an application keeps across its attempts, and what only rare calls read.
#[derive(Clone, Debug)]
pub(crate) struct Application {
    /// Of its present attempt.
    pub(crate) location: AppLocation,
    pub(crate) name: Box<str>,
    pub(crate) number: u32,
    pub(crate) user: UserId,
    /// Numbers the attempts of all applications in the order in which they began.
    pub(crate) attempt: u64,
    /// The size in which a managed master is asked for.
    pub(crate) master_ask: Option<PackedResources>,
    /// What this attempt's master was counted as, against its leaf's `maxAMShare`.
    pub(crate) master_usage: PackedResources,
    /// Whether this attempt's master may be preempted.
    pub(crate) is_master_preemptable: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Applications {
    all: SlotMap<AppId, Application>,
    live_numbers: AHashSet<u32>,
    highest_number: u32,
    last_attempt: u64,
    /// `last_attempt` as it was when a container last started or ended.
    last_to_see_turnover: u64,
}

impl Applications {
    #[inline]
    pub(crate) fn get(&self, id: AppId) -> Result<&Application, Error> {
        match self.all.get(id) {
            Some(application) => Ok(application),
            None => Err(Error::UnknownApp),
        }
    }

    /// Only for an application that is there.
    pub(super) fn get_mut(&mut self, id: AppId) -> &mut Application {
        &mut self.all[id]
    }

    #[inline]
    pub(crate) fn location(&self, id: AppId) -> Result<AppLocation, Error> {
        self.get(id).map(|application| application.location)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (AppId, &Application)> {
        self.all.iter()
    }

    /// The number that is wanted or, if none is, one more than any so far. Once those run out it is
    /// the lowest that is free.
    pub(crate) fn free_number(&self, wanted: Option<u32>) -> Result<u32, Error> {
        let lowest_free = || (1..u32::MAX).find(|number| !self.live_numbers.contains(number));
        let number = wanted.or(self.highest_number.checked_add(1)).or_else(lowest_free).unwrap_or(u32::MAX);
        if self.live_numbers.contains(&number) { Err(Error::DuplicateApp(number)) } else { Ok(number) }
    }

    /// Adds an application with a free number. Its first attempt must begin next.
    pub(crate) fn insert(&mut self, name: Box<str>, number: u32, user: UserId) -> AppId {
        self.live_numbers.insert(number);
        self.highest_number = self.highest_number.max(number);
        self.all.insert(Application {
            location: AppLocation::default(),
            name,
            number,
            user,
            attempt: 0,
            master_ask: None,
            master_usage: PackedResources::ZERO,
            is_master_preemptable: true,
        })
    }

    /// Only once its last attempt has ended.
    pub(crate) fn remove(&mut self, id: AppId) {
        if let Some(application) = self.all.remove(id) {
            self.live_numbers.remove(&application.number);
        }
    }

    /// A container has started or ended.
    #[inline]
    pub(crate) fn note_turnover(&mut self) {
        self.last_to_see_turnover = self.last_attempt;
    }

    /// Whether any container has started or ended since this one's attempt began. It decides nothing.
    #[inline]
    pub(crate) fn has_seen_turnover(&self, id: AppId) -> bool {
        self.all[id].attempt <= self.last_to_see_turnover
    }

    pub(crate) fn begin_attempt(&mut self, id: AppId, master_ask: Option<Resources>, is_master_preemptable: bool) {
        self.last_attempt += 1;
        let application = &mut self.all[id];
        application.attempt = self.last_attempt;
        application.master_ask = master_ask.as_ref().map(PackedResources::new);
        application.master_usage = PackedResources::ZERO;
        application.is_master_preemptable = is_master_preemptable;
    }
}

impl std::ops::Index<AppId> for Applications {
    type Output = Application;

    #[inline]
    fn index(&self, id: AppId) -> &Application {
        &self.all[id]
    }
}
