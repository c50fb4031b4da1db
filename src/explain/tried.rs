//! Tries the changes of an explanation on copies of the scheduler.

use super::change::Change;
use super::result::{Explanation, Grants, Reason, TriedChanges};
use crate::model::{AppId, Error, Event, Locality, NodeId};
use crate::queue::{DelayState, Master};
use crate::scheduler::FairScheduler;

/// How often a limit that binds next is lifted too.
const MOST_STEPS: usize = 8;
/// Ten minutes of heartbeats. A real cluster has moved on by then.
const MOST_ROUNDS: u32 = 600;
/// Nothing is tried where more containers than this could be granted.
const MOST_CONTAINERS: i64 = 2_000_000;

impl FairScheduler {
    /// Tries the changes that [`explain`](Self::explain) gives for an application's hard limits, and for
    /// those that bind next. Each try reloads a copy of the scheduler, and runs ticks and heartbeats on it, at
    /// most 600 of each node. Nothing ends, arrives or is preempted meanwhile.
    ///
    /// It is `None` if the application asks for nothing, or if millions of containers could be granted.
    ///
    /// ```
    /// use yarn_fair::config::{Allocations, QueueConfig, Settings};
    /// use yarn_fair::{AppSpec, Config, FairScheduler, NodeSpec, Resources};
    ///
    /// let queue = QueueConfig::default().max_running_apps(1).max_am_share(0.2);
    /// let config = Config::new(Settings::default(), Allocations::default().queue("a", queue))?;
    /// let mut yarn = FairScheduler::new(config);
    /// yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 32)))?;
    /// let mut submit = || yarn.submit(0, AppSpec::new("etl").queue("a").master(Resources::new(1_024, 1)));
    /// let [_, second] = [submit()?, submit()?];
    /// yarn.advance_to(1_000)?;
    ///
    /// let tried = yarn.try_changes(second)?.unwrap();
    /// let changes: Vec<String> = tried.changes.iter().map(|change| change.to_string()).collect();
    /// assert_eq!(changes, ["set maxRunningApps of root.a to 2", "set maxAMShare of root.a to 0.25"]);
    /// assert_eq!((tried.before.containers, tried.after.containers), (0, 1));
    /// # Ok::<(), yarn_fair::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownApp`].
    pub fn try_changes(&self, app: AppId) -> Result<Option<TriedChanges>, Error> {
        let now = self.explain(app)?;
        let attempt = self.state.tree().app(self.state.ledger.apps.location(app)?);
        let asked: u64 = now.requests.iter().map(|request| u64::from(request.count)).sum();
        let wanted = if attempt.master == Master::Awaited { asked.min(1) } else { asked };
        if wanted == 0 || self.most_grants() > MOST_CONTAINERS {
            return Ok(None);
        }
        let run = |changes: &[Change]| Run::new(self, app, wanted, changes.to_vec());
        let unchanged = run(&[])?;
        let (mut best, mut last) = (unchanged.clone(), unchanged.clone());
        for step in 0..MOST_STEPS {
            let mut changes = last.changes.clone();
            // What binds now comes first: with no change, others may take the room and hide it.
            let binding = [&now].into_iter().filter(|_| step == 0).chain([&last.then]);
            binding.flat_map(hard_changes).for_each(|change| set(&mut changes, change));
            if best.grants.containers >= wanted || changes == last.changes {
                break;
            }
            last = run(&changes)?;
            if last.grants.containers > best.grants.containers {
                best = last.clone();
            }
        }
        // One change can make another needless, as a higher maximum raises the share for masters.
        for index in (0..best.changes.len()).rev() {
            let mut fewer = best.changes.clone();
            fewer.remove(index);
            let without = if fewer.is_empty() { continue } else { run(&fewer)? };
            if without.grants.containers >= best.grants.containers {
                best = without;
            }
        }
        let (Run { changes, grants, then }, has_helped) =
            if best.changes.is_empty() { (last, false) } else { (best, true) };
        let (changes, in_vain) = if has_helped { (changes, Vec::new()) } else { (Vec::new(), changes) };
        let then = then.main_reason().filter(|_| grants.containers < wanted).cloned();
        let untried = now.main_reasons().iter().filter(|reason| reason.cause().is_of_preemption());
        let untried = untried.filter_map(Reason::remedy).filter(|_| grants.containers < wanted).collect();
        Ok(Some(TriedChanges { changes, in_vain, wanted, before: unchanged.grants, after: grants, then, untried }))
    }

    /// A bound on the containers that heartbeats could grant now.
    fn most_grants(&self) -> i64 {
        let attempts = self.state.ledger.apps.iter().map(|(_, app)| self.state.tree().app(app.location));
        let entries = attempts.flat_map(|attempt| attempt.requests.live()).map(|request| &request.anywhere);
        let (asked, smallest) = entries.fold((0_i64, i64::MAX), |(asked, smallest), entry| {
            (asked.saturating_add(entry.count.into()), smallest.min(entry.size.memory()))
        });
        let fitting = |free: i64| free.max(0).checked_div(smallest).unwrap_or(i64::MAX);
        asked.min(self.nodes().map(|node| fitting(node.free().memory())).fold(0, i64::saturating_add))
    }

    /// How far delay scheduling has come for each request that holds out for a place.
    fn delay_progress(&self) -> Vec<DelayState> {
        let tree = self.state.tree();
        let states = self.state.ledger.apps.iter().flat_map(|(_, app)| {
            let placed = tree.app(app.location).requests.live().filter(|request| request.has_places());
            placed.filter_map(|request| tree.delay_state(app.location, request.key))
        });
        states.filter(|state| state.allowed_level != Locality::Any).collect()
    }
}

/// One try, and how the application stands after it.
#[derive(Clone)]
struct Run {
    changes: Vec<Change>,
    grants: Grants,
    then: Explanation,
}

impl Run {
    fn new(yarn: &FairScheduler, app: AppId, wanted: u64, changes: Vec<Change>) -> Result<Self, Error> {
        let (mut fork, now) = (yarn.clone(), yarn.now());
        if !changes.is_empty() {
            let mut allocations = yarn.config().allocations().clone();
            changes.iter().for_each(|change| change.apply(&mut allocations));
            fork.reload(now, allocations)?;
        }
        fork.drain_events().for_each(drop);
        let nodes: Vec<NodeId> = fork.state.ledger.nodes.ids_in_name_order().collect();
        let (mut grants, mut progress_before) = (Grants::default(), None);
        for round in 1..=MOST_ROUNDS {
            fork.update(now)?;
            nodes.iter().try_for_each(|&node| fork.heartbeat(now, node))?;
            let mut is_quiet = true;
            for event in fork.drain_events() {
                match event {
                    Event::Allocated(container) if container.app == app => {
                        (grants.containers, grants.heartbeats) = (wanted.min(grants.containers + 1), round);
                    }
                    Event::Allocated(_) => grants.for_others += 1,
                    _ => {}
                }
                is_quiet = false;
            }
            // A request relaxes only by the nodes that it is offered, which may be one in a round. So the end is
            // a second round with no event that also brings no request nearer to relaxing.
            let progress = is_quiet.then(|| fork.delay_progress());
            if grants.containers == wanted || (is_quiet && progress == progress_before) {
                break;
            }
            progress_before = progress;
        }
        Ok(Self { changes, grants, then: fork.explain(app)? })
    }
}

fn hard_changes(explanation: &Explanation) -> impl Iterator<Item = &Change> {
    let reasons = explanation.requests.iter().flat_map(|request| &request.reasons);
    reasons.filter(|reason| reason.is_hard).filter_map(|reason| reason.change.as_ref())
}

fn set(changes: &mut Vec<Change>, change: &Change) {
    match changes.iter_mut().find(|earlier| change.replaces(earlier)) {
        Some(earlier) => earlier.clone_from(change),
        None => changes.push(change.clone()),
    }
}

#[cfg(feature = "cli")]
impl Explanation {
    /// Keeps only the changes that were seen to help, with the values that did.
    pub(super) fn keep_tried(&mut self, tried: Option<&TriedChanges>) {
        let helpful = tried.map_or(&[][..], |tried| &tried.changes);
        for reason in self.reasons_mut().filter(|reason| reason.change.is_some() || reason.cause().is_of_preemption()) {
            match helpful.iter().find(|change| reason.change.as_ref().is_some_and(|own| change.replaces(own))) {
                Some(change) => reason.change = Some(change.clone()),
                None => reason.withdraw_change(),
            }
        }
        self.tried = tried.cloned();
    }
}
