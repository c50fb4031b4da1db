//! Makes a [`Call`] on a [`FairScheduler`]. It is apart from the checker, which knows no scheduler.

use super::{Breach, Call, Checker, Record, Reply};
use crate::model::{Error, Millis};
use crate::scheduler::FairScheduler;

impl Call {
    /// Makes this call and drains the events. Drain those of earlier calls first.
    pub fn make(self, yarn: &mut FairScheduler, now: Millis) -> Record {
        let result = self.result(yarn, now);
        Record::new(now, self, result, yarn.drain_events().collect())
    }

    fn result(&self, yarn: &mut FairScheduler, now: Millis) -> Result<Reply, Error> {
        match self {
            Self::AddNode(spec) => return yarn.add_node(now, spec.clone()).map(Reply::Node),
            Self::Submit(spec) => {
                let app = yarn.submit(now, spec.clone())?;
                return Ok(Reply::App { app, queue: yarn.app(app)?.queue().name().to_owned() });
            }
            Self::Ask { app, ask } => return yarn.ask(now, *app, ask.clone()).map(Reply::Size),
            Self::ResizeNode { node, capacity } => yarn.resize_node(now, *node, capacity.clone())?,
            Self::RemoveNode(node) => yarn.remove_node(now, *node)?,
            Self::Heartbeat(node) => yarn.heartbeat(now, *node)?,
            Self::Offer { node, app } => yarn.offer(now, *node, *app)?,
            Self::Blacklist { app, add, remove } => {
                let [add, remove]: [Vec<&str>; 2] = [add, remove].map(|list| list.iter().map(String::as_str).collect());
                yarn.blacklist(now, *app, &add, &remove)?;
            }
            Self::Release(container) => yarn.release(now, *container)?,
            Self::MoveApp { app, queue } => yarn.move_app(now, *app, queue)?,
            Self::NewAttempt(app) => yarn.new_attempt(now, *app)?,
            Self::Finish(app) => yarn.finish(now, *app)?,
            Self::Reload(allocations) => yarn.reload(now, (**allocations).clone())?,
            Self::ServeReservation(node) => yarn.serve_reservation(now, *node).map(drop)?,
            Self::SetAttribute { app, name, value } => yarn.set_attribute(now, *app, name, *value)?,
            Self::AdvanceTo => yarn.advance_to(now)?,
            Self::Update => yarn.update(now)?,
            Self::Preempt => yarn.preempt(now)?,
            Self::KillDue => yarn.kill_due(now)?,
            Self::RemoveEmptyQueues => yarn.remove_empty_queues(now)?,
        }
        Ok(Reply::Done)
    }
}

impl Checker {
    /// [Makes](Call::make) a call and [checks](Self::check) it.
    ///
    /// # Errors
    /// The first rule that the scheduler broke. A refused call is no error here: see [`Record::result`].
    pub fn watch(&mut self, yarn: &mut FairScheduler, now: Millis, call: Call) -> Result<Record, Breach> {
        let record = call.make(yarn, now);
        self.check(&record)?;
        Ok(record)
    }
}
