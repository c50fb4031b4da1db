//! How long each application has waited for each cause, at no cost for one that only waits.
//!
//! Time is counted for each size, each class of like applications and each application. Each level reads the
//! one above when it joins and when it leaves: see "Causes of waiting" in `docs/design.md`.
//!
//! The caller notes each change that it makes or is told of, and lets time pass only through
//! [`WaitTimes::pass_time`]. Every millisecond then goes to the cause that `FairScheduler::wait_cause`,
//! the naive twin, gives once all else in that millisecond is done.

mod classes;
mod sizes;
mod times;
mod watches;

use std::collections::BTreeSet;

use classes::Classes;
use slotmap::SecondaryMap;
pub(crate) use times::Times;
use watches::ClassId;

use super::first_in_line::FirstInLine;
use super::limits::Limited;
use super::waiter::{Waiter, awaits_turnover, offers_to_relax};
use crate::model::{AppId, Container, ContainerId, Event, Millis, NodeId, QueueId};
use crate::queue::Orders;
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::{Cause, WaitCause};
use crate::scheduler::state::State;

#[derive(Clone, Debug)]
struct App {
    leaf: QueueId,
    /// Up to when it joined its class.
    times: Times,
    /// `None` while it waits for nothing.
    member: Option<Member>,
    /// The count of offers at which one of its requests may stop holding out for a nearer node.
    relaxes_at: Option<u64>,
}

#[derive(Clone, Debug)]
struct Member {
    class: ClassId,
    /// The class's times when it joined.
    before: Times,
    /// How much of the class's time under [`Cause::OthersAhead`] it has since been first in line.
    first_in_line: Millis,
}

/// What has changed since time last passed.
#[derive(Clone, Debug, Default)]
struct Changes {
    apps: Vec<AppId>,
    nodes: Vec<NodeId>,
    /// The leaves whose usage has changed.
    leaves: Vec<QueueId>,
    /// The queues and users whose running applications or masters have.
    owners: Vec<Limited>,
    /// The applications that have begun an attempt, been admitted or got their master.
    started: Vec<AppId>,
    has_ticked: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WaitTimes {
    /// The time up to which all is counted.
    now: Millis,
    apps: SecondaryMap<AppId, App>,
    classes: Classes,
    changes: Changes,
    /// The applications that wait for the next tick to see their demand.
    unseen: Vec<AppId>,
    /// Those whose cause may change when a container next starts or ends.
    before_turnover: Vec<AppId>,
    /// By `App::relaxes_at`.
    holding_out: BTreeSet<(u64, AppId)>,
    first_in_line: FirstInLine,
    /// How many applications are in a class, and the last that joined one.
    waiting: usize,
    last_joined: AppId,
}

impl WaitTimes {
    /// After a submission or a new attempt.
    pub(crate) fn note_attempt(&mut self, yarn: &FairScheduler, app: AppId) {
        let leaf = yarn.state.ledger.apps[app].location.queue;
        if !self.apps.contains_key(app) {
            self.apps.insert(app, App { leaf, times: Times::default(), member: None, relaxes_at: None });
        }
        self.changes.started.push(app);
    }

    /// Before an attempt ends, which frees its containers with no event.
    pub(crate) fn note_end_of_attempt(&mut self, yarn: &FairScheduler, app: AppId) {
        let location = yarn.state.ledger.apps[app].location;
        self.changes.nodes.extend(yarn.state.ledger.containers_of(location).map(|container| container.node));
        self.changes.owners.extend(Limited::on_the_way(&yarn.state, app));
    }

    pub(crate) fn note_ask(&mut self, app: AppId) {
        self.changes.apps.push(app);
    }

    /// Before a container is released.
    #[inline]
    pub(crate) fn note_release(&mut self, yarn: &FairScheduler, container: ContainerId) {
        if let Some(container) = yarn.state.ledger.containers.get(container) {
            self.note_container(container.app, container.node);
        }
    }

    #[inline]
    pub(crate) fn note_event(&mut self, event: &Event) {
        match *event {
            Event::Allocated(Container { app, node, is_master, .. })
            | Event::Preempted(Container { app, node, is_master, .. })
            | Event::Lost(Container { app, node, is_master, .. }) => {
                self.note_container(app, node);
                self.changes.started.extend(is_master.then_some(app));
            }
            Event::Reserved { app, node } | Event::Unreserved { app, node } => self.note_container(app, node),
            Event::Admitted(app) => self.changes.started.push(app),
            Event::Marked { .. } => {}
        }
    }

    #[inline]
    fn note_container(&mut self, id: AppId, node: NodeId) {
        push_new(&mut self.changes.nodes, node);
        if let Some(app) = self.apps.get(id) {
            push_new(&mut self.changes.leaves, app.leaf);
            // Only an ask or an attempt makes an application wait, and those are noted by themselves.
            if app.member.is_some() {
                push_new(&mut self.changes.apps, id);
            }
        }
    }

    pub(crate) fn note_tick(&mut self) {
        self.changes.has_ticked = true;
    }

    /// After a change to the nodes or the allocations. All classes are formed anew.
    pub(crate) fn note_change_of_limits(&mut self) {
        let apps: Vec<AppId> = self.apps.keys().collect();
        apps.iter().for_each(|&app| self.leave_class(app));
        (self.classes, self.changes) = (Classes::default(), Changes { apps, ..Changes::default() });
    }

    /// Takes in the changes that have been noted.
    #[inline]
    pub(crate) fn follow(&mut self, yarn: &FairScheduler) {
        if !self.changes.nodes.is_empty() {
            self.follow_nodes(&yarn.state);
        }
        self.follow_limits(&yarn.state);
        self.follow_apps(&yarn.state);
    }

    /// After [`Self::follow`], counts the time up to `until`, in which the scheduler stays as it is.
    /// Its indexes must not be stale.
    #[inline]
    pub(crate) fn pass_time(&mut self, FairScheduler { state, .. }: &FairScheduler, until: Millis) {
        if self.waiting > 0
            && self.classes.sizes.is_any_open()
            && let Some(first) = self.first(state)
            && let Some(App { member: Some(member), .. }) = self.apps.get_mut(first)
            && self.classes.cause(member.class).cause == Cause::OthersAhead
        {
            member.first_in_line += until - self.now;
        }
        self.now = until;
    }

    /// One that waits alone needs no search.
    #[inline]
    fn first(&mut self, state: &State) -> Option<AppId> {
        if self.waiting == 1 && self.apps.get(self.last_joined).is_some_and(|app| app.member.is_some()) {
            return Some(self.last_joined);
        }
        self.first_in_line.find(state, Orders::unless_stale(state.tree())?)
    }

    fn follow_nodes(&mut self, state: &State) {
        let Changes { apps, nodes, .. } = &mut self.changes;
        apps.append(&mut self.before_turnover);
        nodes.retain(|&node| state.ledger.nodes.get(node).is_ok());
        apps.extend(nodes.iter().filter_map(|&node| state.reservations.on(node)).map(|reservation| reservation.app));
        self.classes.sizes.update(state, nodes);
        self.classes.watches.retest_by_available(state);
        nodes.clear();
    }

    fn follow_limits(&mut self, state: &State) {
        let (Changes { apps, leaves, owners, started, has_ticked, .. }, watches) =
            (&mut self.changes, &mut self.classes.watches);
        for app in started.drain(..).filter(|&app| self.apps.contains_key(app)) {
            apps.push(app);
            owners.extend(Limited::on_the_way(state, app));
        }
        if std::mem::take(has_ticked) {
            apps.append(&mut self.unseen);
            watches.retest_all(state);
        } else if !watches.is_empty() {
            for &leaf in leaves.iter().filter(|&&leaf| state.tree().queues().contains_key(leaf)) {
                let capped = state.tree().ancestors(leaf).filter(|(_, queue)| queue.limits.has_maximum());
                owners.extend(capped.map(|(id, _)| Limited::Queue(id)));
            }
            owners.iter().for_each(|&owner| watches.retest(state, owner));
        }
        leaves.clear();
        owners.clear();
        self.classes.follow_limits(state);
    }

    fn follow_apps(&mut self, state: &State) {
        while let Some(&(offers, app)) = self.holding_out.first()
            && offers <= state.counted_offers
        {
            self.holding_out.pop_first();
            self.changes.apps.push(app);
        }
        while let Some(app) = self.changes.apps.pop() {
            self.classify(state, app);
        }
    }

    /// Moves an application to the class that it now belongs in, unless it has finished.
    #[inline]
    fn classify(&mut self, state: &State, id: AppId) {
        let Some(app) = self.apps.get_mut(id) else { return };
        let location = state.ledger.apps[id].location;
        if state.delay_rule().is_some() {
            let requests = state.tree().app(location).requests.live();
            let offers = requests.filter_map(|request| offers_to_relax(state, location, request)).min();
            if let Some(before) = app.relaxes_at {
                self.holding_out.remove(&(before, id));
            }
            app.relaxes_at = offers.map(|offers| state.counted_offers + offers);
            self.holding_out.extend(app.relaxes_at.map(|offers| (offers, id)));
        }
        let waiter = Waiter::of(state, location, |size| self.classes.sizes.counts(state, size));
        if waiter.as_ref().is_some_and(|waiter| waiter.is_unseen) {
            push_new(&mut self.unseen, id);
        }
        if awaits_turnover(state, state.tree().app(location)) {
            push_new(&mut self.before_turnover, id);
        }
        if waiter.as_ref() != app.member.as_ref().map(|member| self.classes.waiter(member.class)) {
            self.leave_class(id);
            if let Some(waiter) = waiter {
                let class = self.classes.enter(state, waiter);
                self.apps[id].member = Some(self.new_member(class));
                (self.waiting, self.last_joined) = (self.waiting + 1, id);
            }
        }
    }

    fn new_member(&self, class: ClassId) -> Member {
        Member { class, before: self.classes.times(class, self.now), first_in_line: 0 }
    }

    fn leave_class(&mut self, id: AppId) {
        if let Some(class) = self.apps[id].member.as_ref().map(|member| member.class) {
            (self.apps[id].times, self.apps[id].member) = (self.times(id), None);
            self.classes.leave(class);
            self.waiting -= 1;
        }
    }

    /// What each cause has cost an application since its submission, or since [`Self::take_times`].
    pub(crate) fn times(&self, id: AppId) -> Times {
        let app = &self.apps[id];
        let mut times = app.times.clone();
        if let Some(Member { class, before, first_in_line }) = &app.member {
            let mut of_class = self.classes.times(*class, self.now);
            of_class.sort();
            for (cause, time) in of_class.iter() {
                let as_first = if cause.cause == Cause::OthersAhead { *first_in_line } else { 0 };
                times.add(cause, time - before.of(cause) - as_first);
                times.add(WaitCause::soft(Cause::AwaitingHeartbeat), as_first);
            }
        }
        times
    }

    /// Returns [`Self::times`], and counts on from zero.
    pub(crate) fn take_times(&mut self, id: AppId) -> Times {
        let times = self.times(id);
        let member = self.apps[id].member.as_ref().map(|member| self.new_member(member.class));
        (self.apps[id].times, self.apps[id].member) = (Times::default(), member);
        times
    }

    /// What it waits for, as of [`Self::follow`].
    pub(crate) fn cause(&self, id: AppId) -> Option<WaitCause> {
        Some(self.classes.cause(self.apps.get(id)?.member.as_ref()?.class))
    }

    /// Forgets an application that is about to finish.
    pub(crate) fn remove(&mut self, id: AppId) {
        self.leave_class(id);
        self.apps.remove(id);
    }
}

/// Most changes come in runs of the same.
#[inline]
fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.last() != Some(&item) {
        list.push(item);
    }
}
