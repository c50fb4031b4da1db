//! An application's life: submission, attempts, moves and its end.

use super::FairScheduler;
use crate::config::{PlacementRule, names};
use crate::model::{
    AppId, AppSpec, Attributes, Error, Millis, MoveRefusal, PackedResources, QueueId, Rejection, RequestKey, Resources,
};
use crate::queue::{AppLocation, Entry, FSAppAttempt, Master, Runnability};
use crate::scheduler::placement::Placement;
use crate::scheduler::sizes;
use crate::scheduler::state::State;

impl FairScheduler {
    /// Submits an application. The placement rules choose its queue, which is created if need be.
    /// It is runnable at once unless a running-application limit holds it back.
    ///
    /// # Errors
    /// [`Error::Rejected`], [`Error::DuplicateApp`], [`Error::InvalidResources`], [`Error::InvalidTime`].
    pub fn submit(&mut self, now: Millis, spec: AppSpec) -> Result<AppId, Error> {
        self.state.clock.check(now)?;
        spec.master.iter().try_for_each(|size| sizes::check_valid(self.config().settings(), size))?;
        let number = self.state.ledger.apps.free_number(spec.number)?;
        let (queue, master) = self.accept(now, &spec)?;
        self.state.clock.raise_to(now);
        let user = self.state.admission.find_or_add_user(&spec.user);
        let app = self.state.ledger.apps.insert(spec.name.into(), number, user);
        self.begin_attempt(app, queue, now, master, 0);
        self.give_attributes(app, &spec.attributes);
        Ok(app)
    }

    /// Where a submission would land now, without making it. The master's size is not looked at.
    ///
    /// # Errors
    /// Why it would be rejected.
    pub fn place(&self, spec: &AppSpec) -> Result<Placement, Rejection> {
        self.state.placement.place(self.state.tree(), self.config(), spec)
    }

    /// The rules in force: those of the allocations or, if they have none, those that the settings imply.
    pub fn placement_rules(&self) -> &[PlacementRule] {
        self.state.placement.rules()
    }

    /// An application ends, whether or not it ever ran. Its containers, reservations and asks go.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn finish(&mut self, now: Millis, app: AppId) -> Result<(), Error> {
        self.state.ledger.apps.get(app)?;
        self.state.clock.set(now)?;
        self.end_attempt(app);
        self.state.ledger.apps.remove(app);
        if let Some(observer) = &mut self.observer {
            observer.forget_app(app);
        }
        Ok(())
    }

    /// An application's attempt fails and the next begins, with nothing held, asked for or
    /// blacklisted. A managed master is asked for again. Others that were waiting go first.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn new_attempt(&mut self, now: Millis, app: AppId) -> Result<(), Error> {
        let application = self.state.ledger.apps.get(app)?;
        let (queue, master) =
            (application.location.queue, application.master_ask.as_ref().map(PackedResources::unpack));
        self.state.clock.set(now)?;
        let ended = self.end_attempt(app);
        self.begin_attempt(app, queue, now, master, ended.containers_granted);
        self.give_attributes(app, ended.attributes());
        Ok(())
    }

    /// Sets a value that a [policy of your own](Self::set_policy) can read, and ranks this application
    /// again, in O(log n). The value holds across moves and attempts.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn set_attribute(&mut self, now: Millis, app: AppId, name: &str, value: i64) -> Result<(), Error> {
        let location = self.state.ledger.apps.location(app)?;
        self.state.clock.set(now)?;
        self.state.ledger.tree.change_app(location, |app| app.attributes_mut().set(name, value));
        Ok(())
    }

    fn give_attributes(&mut self, app: AppId, attributes: &Attributes) {
        if !attributes.is_empty() {
            let ledger = &mut self.state.ledger;
            ledger.tree.change_app(ledger.apps[app].location, |app| app.attributes_mut().clone_from(attributes));
        }
    }

    /// Moves an application to an existing leaf. Placement rules and ACLs play no part.
    ///
    /// # Errors
    /// [`Error::MoveRefused`], [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn move_app(&mut self, now: Millis, app: AppId, queue: &str) -> Result<(), Error> {
        let (from, name) = (self.state.ledger.apps.location(app)?, names::qualified(queue));
        let tree = self.state.tree();
        let target = tree.find(&name).filter(|&target| tree[target].leaf().is_some());
        let target = target.ok_or(MoveRefusal::NotALeaf { queue: name })?;
        if target == from.queue {
            return self.state.clock.set(now);
        }
        let runnability = self.runnability_after_move(from, target)?;
        self.state.clock.set(now)?;
        self.engine.flush(&mut self.state, from.queue);
        let attempt = self.leave_queue(app);
        let was_runnable = attempt.is_runnable();
        self.enter_queue(attempt, target, runnability);
        let State { ledger, reservations, .. } = &mut self.state;
        reservations.wake_nodes_of(app, &mut ledger.nodes);
        reservations.note_growth_of(target, &ledger.tree, &mut ledger.nodes);
        if was_runnable {
            self.admit_after_removal(app, from.queue);
        }
        Ok(())
    }

    /// The checks of `RMAppManager` and `FairScheduler.addApplication`, in Hadoop's order, which decides
    /// whether a rejected submission leaves a queue behind. Returns the leaf and the master's size.
    fn accept(&mut self, now: Millis, spec: &AppSpec) -> Result<(QueueId, Option<Resources>), Rejection> {
        let State { config, clock, ledger, placement, .. } = &mut self.state;
        let settings = config.settings();
        let (name, _) = placement.apply_rules(&ledger.tree, config, spec)?;
        let mut queue = ledger.tree.find(&name);
        let master =
            spec.master.as_ref().map(|size| sizes::normalized_master(settings, ledger, queue, size)).transpose()?;
        if settings.acl_enabled {
            placement.check_access(settings, spec, &name)?;
        }
        if queue.is_none() {
            let queues_before = ledger.tree.queues().len();
            queue = ledger.tree.create_leaf(&name, config, now);
            if ledger.tree.queues().len() > queues_before {
                clock.raise_to(now);
                clock.schedule_sweep();
            }
        }
        let Some(queue) = queue.filter(|&queue| ledger.tree[queue].leaf().is_some()) else {
            return Err(Rejection::NotALeaf { queue: name });
        };
        placement.check_access(settings, spec, &name)?;
        master.iter().try_for_each(|size| sizes::check_against_zero_maximum(settings, &ledger.tree[queue], size))?;
        Ok((queue, master))
    }

    /// `FairScheduler.addApplicationAttempt`, and the attempt's ask for its master.
    pub(super) fn begin_attempt(
        &mut self,
        app: AppId,
        queue: QueueId,
        start_time: Millis,
        master: Option<Resources>,
        containers_granted: u32,
    ) {
        let State { config, ledger, admission, .. } = &mut self.state;
        // Hadoop normalizes the request in place, so a master that was once cut down stays so.
        let master = master.map(|size| sizes::normalized(config.settings(), ledger, Some(queue), &size));
        let kind = if master.is_some() { Master::Awaited } else { Master::Unmanaged };
        let mut attempt = FSAppAttempt::new(app, ledger.apps[app].number, start_time, kind);
        attempt.containers_granted = containers_granted;
        if let Some(size) = master.clone().filter(|size| !size.is_zero()) {
            attempt.requests.set(RequestKey::MASTER, Entry { size, count: 1, is_strict: false }, Vec::new());
        }
        let is_master_preemptable = config.settings().preemption.as_ref().is_none_or(|preemption| {
            *preemption.masters_by_queue.get(&ledger.tree[queue].name).unwrap_or(&preemption.masters)
        });
        ledger.apps.begin_attempt(app, master, is_master_preemptable);
        let runnability = admission.runnability(&ledger.tree, config.allocations(), queue, ledger.apps[app].user);
        self.enter_queue(attempt, queue, runnability);
    }

    /// `FairScheduler.removeApplicationAttempt`.
    fn end_attempt(&mut self, app: AppId) -> FSAppAttempt {
        let state = &mut self.state;
        let location = state.ledger.apps[app].location;
        while let Some(id) = { state.ledger.containers_of(location).next().map(|container| container.id) } {
            state.release(id);
        }
        state.reservations.unreserve_all(app, &mut state.ledger);
        state.preemption.forget_attempt(app);
        self.engine.forget_attempt(app);
        let ended = self.leave_queue(app);
        if ended.is_runnable() {
            self.admit_after_removal(app, location.queue);
        }
        ended
    }

    fn enter_queue(&mut self, attempt: FSAppAttempt, queue: QueueId, runnability: Runnability) {
        let State { ledger, admission, .. } = &mut self.state;
        admission.track(attempt.id, &ledger.apps[attempt.id], runnability);
        ledger.insert_attempt(attempt, queue, runnability);
    }

    fn leave_queue(&mut self, app: AppId) -> FSAppAttempt {
        let State { clock, ledger, admission, preemption, .. } = &mut self.state;
        preemption.preempted_for.ungroup(app);
        preemption.note_change_of(app);
        let attempt = ledger.remove_attempt(app);
        let application = &ledger.apps[app];
        admission.untrack(application, attempt.runnability());
        if ledger.tree.needs_sweep(application.location.queue) {
            clock.schedule_sweep();
        }
        attempt
    }

    fn admit_after_removal(&mut self, removed: AppId, from: QueueId) {
        let State { config, ledger, admission, .. } = &mut self.state;
        let user = ledger.apps[removed].user;
        admission.admit_after_removal(ledger, config.allocations(), from, user);
    }

    /// `verifyMoveDoesNotViolateConstraints`. A runnable application must be runnable at its target
    /// while it still counts at its source.
    fn runnability_after_move(&self, from: AppLocation, target: QueueId) -> Result<Runnability, MoveRefusal> {
        let State { config, ledger, admission, .. } = &self.state;
        let (tree, app) = (&ledger.tree, ledger.tree.app(from));
        let runnability = admission.runnability(tree, config.allocations(), target, ledger.apps[app.id].user);
        if !app.is_runnable() {
            return Ok(runnability);
        }
        let is_common = |id: QueueId| tree.ancestors(from.queue).any(|(above, _)| above == id);
        let mut gaining = tree.ancestors(target).take_while(|&(id, _)| !is_common(id));
        match gaining.find(|(_, queue)| !(&queue.usage + &app.usage).fits_in(&queue.maximum)) {
            Some((_, queue)) => Err(MoveRefusal::MaxResources { queue: queue.name.clone() }),
            None if runnability == Runnability::Runnable => Ok(runnability),
            None => Err(MoveRefusal::MaxRunningApps),
        }
    }
}
