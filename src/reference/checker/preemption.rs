//! The rules for marks and kills.

use std::ops::RangeInclusive;

use super::Breach;
use super::books::Books;
use crate::model::{AppId, Container, Millis};

/// A container was marked at some time in `during`. Events carry no time, and `advance_to` spans many.
pub(super) fn mark(
    books: &mut Books,
    victim: &Container,
    for_app: AppId,
    during: &RangeInclusive<Millis>,
) -> Result<(), Breach> {
    if books.container_mut(victim)?.kill_from.is_some() {
        return Err(Breach::MarkedTwice(victim.id));
    }
    let owner = books.app(victim.app)?;
    let is_preemptable =
        books.queues.allows_preemption(owner.leaf) && (!victim.is_master || owner.attempt.is_master_preemptable);
    let wait = match &books.config.settings().preemption {
        Some(preemption) if is_preemptable => preemption.wait_before_kill,
        _ => return Err(Breach::NotPreemptable(victim.id)),
    };
    books.runnable_app(for_app)?;
    *books.app_mut(for_app)?.attempt.preempted_for.entry(victim.node).or_default() += &victim.size;
    books.container_mut(victim)?.kill_from = Some(during.start() + wait);
    books.kills.push_back((during.end() + wait, victim.id));
    Ok(())
}

pub(super) fn kill(books: &mut Books, victim: &Container, now: Millis) -> Result<(), Breach> {
    match books.container_mut(victim)?.kill_from {
        None => Err(Breach::KilledUnmarked(victim.id)),
        Some(due) if now < due => Err(Breach::KilledEarly { container: victim.id, due }),
        Some(_) => books.end_container(victim.id),
    }
}

/// After a call that kills, no container is left whose wait is certainly over.
pub(super) fn check_none_overdue(books: &mut Books, now: Millis) -> Result<(), Breach> {
    while let Some((due, container)) = books.kills.pop_front_if(|&mut (due, _)| due <= now) {
        if books.containers.get(container).is_some() {
            return Err(Breach::KillOverdue { container, due });
        }
    }
    Ok(())
}
