//! Which calls must be refused, and which refusals have no ground.

use super::books::Books;
use super::{Breach, Call};
use crate::config::names;
use crate::model::{AppId, Error, MoveRefusal, Rejection, Resources};

/// Whether the call may be accepted, as far as the books can tell.
pub(super) fn check_call(books: &mut Books, call: &Call) -> Result<(), Breach> {
    match call {
        Call::AddNode(spec) if books.nodes.has_name(&spec.name) => {
            return Err(Breach::NotRefused(Error::DuplicateNode(spec.name.clone())));
        }
        Call::AddNode(spec) => check_size(books, &spec.capacity)?,
        Call::ResizeNode { node, capacity } => {
            books.nodes.get(*node)?;
            check_size(books, capacity)?;
        }
        Call::RemoveNode(node) | Call::Heartbeat(node) | Call::ServeReservation(node) => {
            books.nodes.get(*node)?;
        }
        Call::Offer { node, app } => {
            books.nodes.get(*node)?;
            books.app(*app)?;
        }
        Call::Submit(spec) => spec.master.iter().try_for_each(|size| check_size(books, size))?,
        Call::Ask { app, ask } => {
            let leaf = books.app(*app)?.leaf;
            check_size(books, ask.size())?;
            if !ask.cancels() && books.rounded(ask.size(), leaf).is_zero() {
                return Err(Breach::NotRefused(Rejection::EmptyContainer.into()));
            }
        }
        Call::Blacklist { app, .. } | Call::SetAttribute { app, .. } | Call::NewAttempt(app) | Call::Finish(app) => {
            books.app(*app)?;
        }
        Call::Release(container) => {
            books.containers.get(*container).ok_or(Breach::NotRefused(Error::UnknownContainer))?;
        }
        Call::MoveApp { app, queue } => check_move(books, *app, queue)?,
        Call::Reload(_) | Call::AdvanceTo | Call::Update | Call::Preempt | Call::KillDue | Call::RemoveEmptyQueues => {}
    }
    Ok(())
}

/// Judges the errors that [`check_call`] always foresees. Placement rules and ACLs are not modelled here.
pub(super) fn check_refusal(books: &mut Books, call: &Call, error: &Error) -> Result<(), Breach> {
    let is_foreseeable = match error {
        Error::UnknownApp | Error::UnknownNode | Error::UnknownContainer => true,
        Error::DuplicateNode(_) | Error::InvalidResources(_) => true,
        Error::MoveRefused(refusal) => !matches!(**refusal, MoveRefusal::NotALeaf { .. }),
        _ => false,
    };
    if is_foreseeable && check_call(books, call).is_ok() {
        return Err(Breach::WronglyRefused(error.clone()));
    }
    Ok(())
}

fn check_size(books: &Books, size: &Resources) -> Result<(), Breach> {
    let is_declared = size.iter().count() <= books.config.settings().resource_count();
    if is_declared && size.iter().all(|amount| (0..=Resources::MAX_AMOUNT).contains(&amount)) {
        Ok(())
    } else {
        Err(Breach::NotRefused(Error::InvalidResources(Box::new(size.clone()))))
    }
}

/// A runnable application must be able to run at the target while it still counts at its source.
fn check_move(books: &mut Books, id: AppId, queue: &str) -> Result<(), Breach> {
    let to = books.queues.enter(&names::qualified(queue), &books.config);
    let app = books.app(id)?;
    if app.attempt.is_runnable && app.leaf != to {
        let maxima = books.queues.check_move(app.leaf, to, &app.attempt.usage, books.nodes.capacity());
        let limits = books.queues.check_running_limits(id, to, &app.user, books.config.allocations());
        let verdict = maxima.and(limits.map_err(|_| MoveRefusal::MaxRunningApps));
        verdict.map_err(|refusal| Breach::NotRefused(refusal.into()))?;
    }
    Ok(())
}
