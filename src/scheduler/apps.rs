//! An application's life: submission, attempts, moves and its end.

use super::FairScheduler;
use super::asks::check_against_zero_maximum;
use super::state::{Application, State};
use crate::config::names;
use crate::model::{
    AppId, AppSpec, ContainerId, Error, Millis, MoveRefusal, QueueId, Rejection, RequestKey, Resources,
};
use crate::queue::{Entry, FSAppAttempt, Master, Seat, Standing};

impl FairScheduler {
    /// Submits an application. The placement rules choose its queue, which is created if need be.
    /// It is runnable at once unless a running-application limit holds it back.
    ///
    /// # Errors
    /// [`Error::Rejected`], [`Error::DuplicateApp`], [`Error::InvalidResources`], [`Error::InvalidTime`].
    pub fn submit(&mut self, now: Millis, spec: AppSpec) -> Result<AppId, Error> {
        let state = &mut self.state;
        state.check_time(now)?;
        spec.master.iter().try_for_each(|size| state.check_size(size))?;
        let lowest_free = || (1..u32::MAX).find(|number| !state.live_numbers.contains(number));
        let number = spec.number.or(state.highest_number.checked_add(1)).or_else(lowest_free).unwrap_or(u32::MAX);
        if state.live_numbers.contains(&number) {
            return Err(Error::DuplicateApp(number));
        }
        let (queue, master_ask) = state.accept(now, &spec)?;
        state.live_numbers.insert(number);
        (state.now, state.highest_number) = (now, state.highest_number.max(number));
        let app = state.apps.insert(Application::new(spec.name, state.users.id(&spec.user), master_ask));
        state.begin_attempt(app, queue, number, 0);
        Ok(app)
    }

    /// An application ends, whether or not it ever ran. Its containers, reservations and asks go.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn finish(&mut self, now: Millis, app: AppId) -> Result<(), Error> {
        let seat = self.state.seat(app)?;
        self.state.enter(now)?;
        let ended = self.end_attempt(seat);
        self.state.live_numbers.remove(&ended.number());
        self.state.apps.remove(app);
        self.state.recorder.forget(app);
        Ok(())
    }

    /// An application's attempt fails and the next begins, with nothing held, asked for or
    /// blacklisted. A managed master is asked for again. Others that were waiting go first.
    ///
    /// # Errors
    /// [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn new_attempt(&mut self, now: Millis, app: AppId) -> Result<(), Error> {
        let seat = self.state.seat(app)?;
        self.state.enter(now)?;
        let ended = self.end_attempt(seat);
        self.state.begin_attempt(app, seat.queue, ended.number(), ended.notes.granted);
        Ok(())
    }

    /// Moves an application to an existing leaf. Placement rules and ACLs play no part.
    ///
    /// # Errors
    /// [`Error::MoveRefused`], [`Error::UnknownApp`], [`Error::InvalidTime`].
    pub fn move_app(&mut self, now: Millis, app: AppId, queue: &str) -> Result<(), Error> {
        let state = &mut self.state;
        let (from, name) = (state.seat(app)?, names::qualified(queue));
        let target = state.tree.find(&name).filter(|&target| state.tree[target].leaf().is_some());
        let target = target.ok_or(MoveRefusal::NotALeaf { queue: name })?;
        if target == from.queue {
            return state.enter(now);
        }
        let standing = state.standing_after_move(from, target)?;
        state.enter(now)?;
        self.engine.catch_up(state, from.queue);
        let containers: Vec<ContainerId> = state.containers_of(from).map(|(id, _)| id).collect();
        let attempt = state.unseat(from);
        let was_runnable = attempt.standing() == Standing::Runnable;
        let seat = state.seat_attempt(attempt, target, standing);
        for id in containers {
            state.containers.held_mut(id).seat = seat;
        }
        if was_runnable {
            state.admit_after_departure(from.queue, state.apps[app].user, self.engine.is_exhaustive());
        }
        Ok(())
    }

    fn end_attempt(&mut self, seat: Seat) -> FSAppAttempt {
        let state = &mut self.state;
        while let Some(id) = { state.containers_of(seat).next().map(|(id, _)| id) } {
            state.free(id);
        }
        while let Some(&(node, _)) = state.tree.app(seat).notes.rare().reservations.first() {
            state.unreserve(node);
        }
        let ended = state.unseat(seat);
        self.engine.forget(ended.id);
        if ended.standing() == Standing::Runnable {
            state.admit_after_departure(seat.queue, state.apps[ended.id].user, self.engine.is_exhaustive());
        }
        ended
    }
}

impl State {
    /// Hadoop's checks of a submission, in its order, which decides whether a rejected one leaves
    /// a queue behind. Returns the leaf and the master's rounded size.
    fn accept(&mut self, now: Millis, spec: &AppSpec) -> Result<(QueueId, Option<Resources>), Rejection> {
        let (name, _) = self.apply_rules(spec)?;
        let existing = self.tree.find(&name);
        let master = spec.master.as_ref().map(|size| self.rounded_master(size, existing)).transpose()?;
        if self.config.settings().acl_enabled {
            self.check_access(spec, &name)?;
        }
        let queue = existing.or_else(|| {
            let queues_before = self.tree.queues().len();
            let leaf = self.tree.create_leaf(&name, &self.config, now);
            if self.tree.queues().len() > queues_before {
                self.now = now;
                self.schedule_sweep();
            }
            leaf
        });
        let Some(queue) = queue.filter(|&queue| self.tree[queue].leaf().is_some()) else {
            return Err(Rejection::NotALeaf { queue: name });
        };
        self.check_access(spec, &name)?;
        master.iter().try_for_each(|size| check_against_zero_maximum(&self.tree[queue], size))?;
        Ok((queue, master))
    }

    fn rounded_master(&self, size: &Resources, queue: Option<QueueId>) -> Result<Resources, Rejection> {
        let largest = self.largest_container(queue);
        if !size.fits_in(&largest) {
            return Err(Rejection::MasterTooLarge { size: size.clone(), largest });
        }
        Some(self.rounded(size, queue)).filter(|size| !size.is_zero()).ok_or(Rejection::EmptyContainer)
    }

    pub(super) fn begin_attempt(&mut self, app: AppId, queue: QueueId, number: u32, granted: u32) {
        let size = self.apps[app].master_ask.as_ref().map(|size| self.rounded(size, Some(queue)));
        // Hadoop rounds the request in place, so a master that was once cut down stays so.
        self.apps[app].master_ask.clone_from(&size);
        let mut attempt =
            FSAppAttempt::new(app, number, self.now, size.as_ref().map_or(Master::Unmanaged, |_| Master::Awaited));
        attempt.notes.granted = granted;
        if let Some(size) = size.filter(|size| !size.is_zero()) {
            attempt.requests.set(RequestKey::MASTER, Entry { size, count: 1, is_strict: false }, Vec::new());
        }
        self.attempts += 1;
        let application = &mut self.apps[app];
        (application.attempt, application.master_held) = (self.attempts, Resources::ZERO);
        application.is_master_preemptable = self.config.settings().preemption.as_ref().is_none_or(|preemption| {
            *preemption.masters_by_queue.get(&self.tree[queue].name).unwrap_or(&preemption.masters)
        });
        let standing = self.standing_in(queue, self.apps[app].user);
        self.seat_attempt(attempt, queue, standing);
    }

    fn seat_attempt(&mut self, attempt: FSAppAttempt, queue: QueueId, standing: Standing) -> Seat {
        let (app, application) = (attempt.id, &mut self.apps[attempt.id]);
        application.seat = self.tree.insert_app(queue, attempt, standing);
        self.users.enter(app, application, standing);
        application.seat
    }

    /// Takes an attempt out of its leaf. It keeps the standing that it had there.
    fn unseat(&mut self, seat: Seat) -> FSAppAttempt {
        let attempt = self.tree.remove_app(seat);
        let application = &self.apps[attempt.id];
        self.users.leave(application, attempt.standing());
        self.tree.add_master_usage(seat.queue, &(&Resources::ZERO - &application.master_held));
        if self.tree.invites_sweep(seat.queue) {
            self.schedule_sweep();
        }
        attempt
    }

    /// A runnable application must stay so, though it still counts at its source.
    fn standing_after_move(&self, from: Seat, target: QueueId) -> Result<Standing, MoveRefusal> {
        let app = self.tree.app(from);
        let standing = self.standing_in(target, self.apps[app.id].user);
        if app.standing() != Standing::Runnable {
            return Ok(standing);
        }
        let is_common = |id: QueueId| self.tree.lineage(from.queue).any(|(above, _)| above == id);
        let mut gaining = self.tree.lineage(target).take_while(|&(id, _)| !is_common(id));
        match gaining.find(|(_, queue)| !(&queue.usage + &app.usage).fits_in(&queue.maximum)) {
            Some((_, queue)) => Err(MoveRefusal::MaxResources { queue: queue.name.clone() }),
            None if standing == Standing::Runnable => Ok(standing),
            None => Err(MoveRefusal::MaxRunningApps),
        }
    }
}
