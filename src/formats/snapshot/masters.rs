//! The sizes of masters, which `maxAMShare` counts and `/apps` seldom tells.

use std::collections::BTreeMap;

use super::apps::{has_begun, usage};
use super::diagnostics::{self, Diagnosis};
use crate::config::{Settings, names};
use crate::explain::Cause;
use crate::formats::mentions::Mentions;
use crate::formats::rest::{App, Queue};
use crate::model::{AppId, Resources};
use crate::scheduler::FairScheduler;
use crate::scheduler::calls::restore::Seen;

/// The default of `yarn.app.mapreduce.am.resource.mb`.
const MAPREDUCE_MASTER: Resources = Resources::new(1_536, 1);
const OTHER_MASTER: Resources = Resources::new(1_024, 1);

/// What the running masters of a leaf hold together, by its full name.
pub(super) type Totals = BTreeMap<String, Resources>;

pub(super) fn totals_of(queues: &[Queue], settings: &Settings) -> Totals {
    let total = |queue: &Queue| Some((queue.name.clone(), queue.masters.as_ref()?.resources(settings)));
    queues.iter().filter_map(total).collect()
}

/// The size of each master: as told, or else the best guess.
pub(super) struct MasterSizes<'a> {
    settings: &'a Settings,
    /// The user's word for those that are not told.
    given: Option<Resources>,
    by_type: BTreeMap<&'a str, Resources>,
    otherwise: Resources,
}

impl<'a> MasterSizes<'a> {
    pub(super) fn new(apps: &[&'a App], given: Option<Resources>, scheduler: &'a FairScheduler) -> Self {
        let settings = scheduler.config().settings();
        let mut sizes: BTreeMap<&str, Vec<Resources>> = BTreeMap::new();
        for app in apps {
            sizes.entry(&app.application_type).or_default().extend(told(app, settings));
        }
        let otherwise = commonest(sizes.values().flatten());
        let mut by_type: BTreeMap<_, _> =
            sizes.iter().filter_map(|(&kind, sizes)| Some((kind, commonest(sizes)?))).collect();
        by_type.entry("MAPREDUCE").or_insert_with(|| scheduler.rounded(&MAPREDUCE_MASTER));
        let otherwise = otherwise.unwrap_or_else(|| OTHER_MASTER.max(&settings.minimum_allocation()));
        Self { settings, given, by_type, otherwise }
    }

    /// `None` if it is unmanaged.
    pub(super) fn of(&self, app: &App) -> Option<Resources> {
        let guess = || {
            let size = self.given.as_ref().or(self.by_type.get(&*app.application_type)).unwrap_or(&self.otherwise);
            if has_begun(app) { size.min(&usage(app)) } else { size.clone() }
        };
        (!app.unmanaged).then(|| told(app, self.settings).unwrap_or_else(guess))
    }

    fn is_guessed(&self, app: &App) -> bool {
        !app.unmanaged && told(app, self.settings).is_none()
    }

    /// Divides what the told sizes leave of a leaf's total among its other running masters.
    /// `seen` has the `listed` applications, and then those that stand for unlisted ones.
    pub(super) fn fit_to_totals(
        &self,
        listed: &[&App],
        seen: &mut [Seen<'_>],
        totals: &Totals,
        notes: &mut Vec<String>,
    ) {
        let mut leaves: BTreeMap<&str, (Resources, Vec<&mut Seen<'_>>)> = BTreeMap::new();
        let mut guessed = Mentions::default();
        for (index, app) in seen.iter_mut().enumerate() {
            let Some(size) = app.master.clone() else { continue };
            let is_guessed = listed.get(index).is_none_or(|app| self.is_guessed(app));
            match totals.get_key_value(&names::qualified(app.queue)).filter(|_| app.usage.is_some()) {
                Some((name, total)) => {
                    let (left, others) = leaves.entry(name).or_insert_with(|| (total.clone(), Vec::new()));
                    if is_guessed { others.push(app) } else { *left -= &size }
                }
                None if is_guessed => guessed.add(&format!("{} as {} MB", app.name, size.memory())),
                None => {}
            }
        }
        for (mut left, mut others) in leaves.into_values() {
            // The smallest go first, so that what they cannot hold passes to the larger.
            others.sort_by_key(|app| app.usage.as_ref().map(Resources::memory));
            for (sharers, app) in (1..=others.len() as i64).rev().zip(others) {
                let part = left.map(|amount| amount.max(0) / sharers);
                let size = part.min(app.usage.as_ref().unwrap_or(&part));
                left -= &size;
                app.master = Some(size);
            }
        }
        notes.extend(guessed.note("masters of untold size are counted by a guess, which --master-size changes"));
    }

    /// Where Hadoop says that `maxAMShare` holds a master that our guesses would give an open node, the
    /// guesses are too low: it renews those words at each offer. Gives the least totals that agree with it.
    pub(super) fn totals_by_diagnostics(
        &self,
        scheduler: &FairScheduler,
        apps: &[(&App, AppId)],
        known: &Totals,
    ) -> Totals {
        let mut leaves: BTreeMap<String, Vec<(&App, AppId)>> = BTreeMap::new();
        for &(app, handle) in apps.iter().filter(|_| self.given.is_none()) {
            leaves.entry(names::qualified(&app.queue)).or_default().push((app, handle));
        }
        let least_total = |(name, apps): (String, Vec<(&App, AppId)>)| {
            let &(held, handle) =
                apps.iter().find(|(app, _)| Diagnosis::of(app) == Some(Diagnosis::Limit(Cause::AmShare)))?;
            let cause = scheduler.wait_cause(handle).ok()??.cause;
            if known.contains_key(&name) || !matches!(cause, Cause::AwaitingHeartbeat | Cause::OthersAhead) {
                return None;
            }
            let leaf = scheduler.app(handle).ok()?.queue();
            let (_, room) = scheduler.master_room_at(leaf.id(), leaf.fair_share())?;
            let (mut counted, mut most) = (Resources::ZERO, Resources::ZERO);
            for app in apps.iter().map(|&(app, _)| app).filter(|app| has_begun(app)) {
                let size = self.of(app).unwrap_or_default();
                counted += &size;
                most += &if self.is_guessed(app) { usage(app) } else { size };
            }
            let least = &(&counted + &room) - &self.of(held)?;
            (least.memory() < most.memory()).then(|| (name, counted.with(Resources::MEMORY, least.memory() + 1)))
        };
        leaves.into_iter().filter_map(least_total).collect()
    }
}

/// The size of a managed master, from a lone container, the first request or Hadoop's diagnostics.
fn told(app: &App, settings: &Settings) -> Option<Resources> {
    let size = if has_begun(app) {
        Some(usage(app)).filter(|_| app.running_containers == Some(1))
    } else {
        let wanted = app.requests.iter().filter(|request| request.place == "*" && request.count > 0);
        let first = wanted.min_by_key(|request| (request.priority, request.allocation_id));
        first.map(|request| request.size.resources(settings)).or_else(|| diagnostics::master_size(app))
    };
    size.filter(|size| !app.unmanaged && !size.is_zero() && settings.can_hold(size))
}

fn commonest<'a>(sizes: impl IntoIterator<Item = &'a Resources>) -> Option<Resources> {
    let mut counts: BTreeMap<Vec<i64>, usize> = BTreeMap::new();
    sizes.into_iter().for_each(|size| *counts.entry(size.iter().collect()).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(size, _)| size.into())
}
