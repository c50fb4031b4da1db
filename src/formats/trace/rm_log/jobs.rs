//! Makes a job of each application, and says what had to be made up.

use super::draws::Draws;
use super::ids::ApplicationId;
use super::life::Life;
use super::lines::{End, QueueSource};
use super::overheads::Fit;
use super::room::Room;
use super::stages::{Stager, Work};
use crate::config::names;
use crate::formats::mentions::Mentions;
use crate::formats::trace::TraceOptions;
use crate::model::Millis;
use crate::workload::{Evidence, Job, Observed};

/// The applications of which a note must be made.
#[derive(Default)]
pub(super) struct Remarks {
    pub(super) never_ran: Mentions,
    pub(super) ended_before: Mentions,
    no_start: Mentions,
    no_finish: Mentions,
    no_queue: Mentions,
    no_lines: Mentions,
    no_sizes: Mentions,
    no_causes: Mentions,
    no_attempt: Mentions,
}

impl Remarks {
    fn add(&mut self, name: &str, life: &Life<'_>, work: &Work) {
        for (mentions, applies) in [
            (&mut self.no_start, life.gaps.start),
            (&mut self.no_finish, life.finished.is_none()),
            (&mut self.no_queue, life.application.queue.is_none()),
            (&mut self.no_lines, life.gaps.grants_or_ends),
            (&mut self.no_sizes, life.gaps.sizes),
            (&mut self.no_causes, life.gaps.causes),
            (&mut self.no_attempt, work.lacks_attempt),
        ] {
            if applies {
                mentions.add(name);
            }
        }
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let notes = [
            self.no_start.note("the start is missing, so only what the log shows is replayed of"),
            self.no_finish.note("not finished in the log, so replayed as far as they had come"),
            self.no_attempt
                .note("what an earlier attempt lost is lost again only if the replay kills the master too, for"),
            self.never_ran.note("left out, since the log shows no container of theirs"),
            self.ended_before.note("left out, since they finished before the log begins"),
            self.no_queue.note("the log does not name the queue, so unless another trace does, none is asked for by"),
            self.no_lines.note("a container's grant or end is missing, so it is as long as its fellows, in"),
            self.no_sizes
                .note("sizes are estimated (give the audit log too, or --container-size and --master-size) for"),
            self.no_causes.note(
                "the audit log does not tell kills from ends, so killed work may count twice (give the \
                 ResourceManager's own log too) in",
            ),
        ];
        notes.into_iter().flatten()
    }
}

/// The full name of the queue in which it ran.
pub(super) fn queue_of(life: &Life<'_>) -> String {
    names::qualified(life.application.queue.as_ref().map_or("default", |(_, queue)| queue))
}

/// A name that may not have been through the placement rules is left for them.
fn asked_for(life: &Life<'_>, queue: String) -> String {
    match &life.application.queue {
        Some((QueueSource::Submission | QueueSource::Scheduler, name)) => name.to_string(),
        Some(_) => queue,
        None => "default".to_owned(),
    }
}

pub(super) fn job(
    id: ApplicationId,
    life: &Life<'_>,
    fit: &Fit,
    room: &Room,
    options: &TraceOptions,
    draws: &mut Draws,
    remarks: &mut Remarks,
) -> Job {
    let (application, queue, measures) = (life.application, queue_of(life), fit.measures(life));
    let work = Stager { life, queue: &queue, room, measures, unseen: fit.unseen }.work(draws);
    remarks.add(&id.to_string(), life, &work);
    let mut overheads = measures.overheads();
    overheads.cleanup = life.end.saturating_sub(work.done);
    let is_under_way = life.gaps.start
        && life
            .masters
            .first()
            .is_none_or(|master| master.attempt > 1 || master.granted == life.submitted && master.launch.is_none());
    overheads.startup = if is_under_way { 0 } else { draws.near(overheads.startup) };

    let mut job = Job::new(id.to_string(), life.submitted)
        .queue(asked_for(life, queue))
        .run_by(work.model)
        .with_overheads(overheads);
    if !application.user.is_empty() {
        job.user = application.user.to_string();
    }
    job.master = life
        .masters
        .last()
        .map(|master| master.size.clone())
        .or_else(|| life.gaps.start.then(|| options.master.clone()));
    job.stages = work.stages;
    job.extras_mut().is_running_at_start = is_under_way;
    job.extras_mut().label =
        application.summary.as_ref().map(|summary| summary.name.to_string()).filter(|name| !name.is_empty());
    job.with_observed(observed(life, &work.starts, is_under_way))
}

fn observed(life: &Life<'_>, starts: &[Millis], is_under_way: bool) -> Observed {
    let since = |time: Option<Millis>| time.filter(|_| !is_under_way).map(|time| time.saturating_sub(life.submitted));
    let application = life.application;
    let kills = application.containers.iter().filter(|container| container.end == End::Preempted).count() as u64;
    Observed {
        evidence: Evidence::Containers,
        application_type: Some(life.application_type().to_owned()).filter(|kind| !kind.is_empty()),
        master_waiting_time: since(life.masters.first().map(|master| master.granted)),
        waiting_time: since(life.first_grant),
        turnaround_time: since(life.finished),
        preempted: if life.gaps.causes {
            application.summary.as_ref().and_then(|summary| summary.preempted)
        } else {
            Some(kills)
        },
        starts: starts.iter().map(|start| start.saturating_sub(life.submitted)).collect(),
    }
}
