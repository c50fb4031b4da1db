//! A ResourceManager's log and its audit log as a trace. `docs/sources.md` gives the method.
//!
//! The files stream into a [`History`], which needs no configuration. Each application of it becomes a
//! [`Life`], and then a job whose tasks are asked for when they were wanted, not when they were granted.

mod application;
mod draws;
mod history;
mod ids;
mod jobs;
mod life;
mod lines;
mod nodes;
mod overheads;
mod room;
mod sizes;
mod span;
mod stages;
mod waves;

pub(super) use history::History;

use self::draws::Draws;
use self::jobs::Remarks;
use self::life::Life;
use self::overheads::{Fit, Samples};
use self::room::{Changes, Room};
use self::span::Span;
use super::merge::{Part, Zone};
use super::{TraceFormat, TraceOptions, apps};
use crate::formats::InputError;
use crate::formats::mentions::Mentions;
use crate::workload::Workload;

/// Whether this is the start of a log.
pub(super) fn opens(head: &str) -> bool {
    // A reply may quote a log in its diagnostics.
    !head.trim_start().starts_with(['{', '<']) && head.lines().any(lines::is_of_a_log)
}

/// The applications whose containers the log shows, and those of which it has only a summary.
pub(super) fn into_parts(mut history: History, options: &TraceOptions) -> Result<Vec<Part>, InputError> {
    history.applications.values_mut().for_each(|application| application.tidy());
    let (span, mut remarks) = (Span::of(&history), Remarks::default());
    let mut summaries = Vec::new();
    history.applications.retain(|id, application| {
        let summary = application.summary.as_mut().and_then(|summary| summary.whole.take());
        match summary {
            _ if !application.containers.is_empty() => return true,
            Some(summary) if summary.memory_seconds == Some(0) && application.submission().is_some() => {
                remarks.never_ran.add(&summary.id);
            }
            Some(summary) if span.is_from_before(application) => remarks.ended_before.add(&summary.id),
            Some(summary) => summaries.push(*summary),
            None => remarks.never_ran.add(&id.to_string()),
        }
        false
    });
    if history.applications.is_empty() && summaries.is_empty() {
        let remedy = "give the log of the active ResourceManager, or its audit log, written at level INFO";
        return Err(InputError::new(history.name, "this log shows no application that had a container", remedy));
    }

    let name = std::mem::take(&mut history.name);
    let mut workload = workload(history, &span, options, &mut remarks);
    workload.notes.extend(span.notes().chain(remarks.notes()));
    let zone = span.utc_offset.map_or(if workload.jobs.is_empty() { Zone::Utc } else { Zone::Unknown }, Zone::Ahead);
    let mut parts = vec![Part::new(workload, TraceFormat::RmLog, options).in_zone(zone)];
    if !summaries.is_empty() {
        parts.push(Part::new(apps::from_summaries(&name, summaries, options)?, TraceFormat::Apps, options));
    }
    Ok(parts)
}

fn workload(history: History, span: &Span, options: &TraceOptions, remarks: &mut Remarks) -> Workload {
    let History { applications, sizes, nodes, mut notes, .. } = history;
    if applications.is_empty() {
        return Workload { notes, ..Workload::default() };
    }
    let settings = options.config.settings();
    let (mut changes, mut samples, mut earliest) = (Changes::default(), Samples::default(), span.start);
    let mut last_end = span.start;
    for application in applications.values() {
        let life = Life::of(application, earliest, span, &sizes, options);
        changes.add(&jobs::queue_of(&life), life.masters.iter().chain(&life.tasks));
        samples.add(&life);
        (earliest, last_end) = (life.submitted, last_end.max(life.end));
    }
    let mut room = Room::new(changes);
    let (nodes, on_nodes) = nodes.cluster(settings, room.peak(), (span.start, last_end));
    let fit = Fit::new(samples, nodes.len(), settings);
    room.set_capacity(&nodes);

    let mut draws = Draws::new(options.seed);
    // Each application is freed as its job is made, so that the two are never all in memory together.
    let (mut jobs, mut earliest) = (Vec::with_capacity(applications.len()), span.start);
    for (id, application) in applications {
        let life = Life::of(&application, earliest, span, &sizes, options);
        jobs.push(jobs::job(id, &life, &fit, &room, options, &mut draws, remarks));
        earliest = life.submitted;
    }
    let mut undeclared = Mentions::default();
    sizes.undeclared(settings).for_each(|name| undeclared.add(name));
    notes.extend(undeclared.note("resources that no site file declares are left out"));
    notes.extend(fit.notes());
    notes.extend(on_nodes.into_iter().filter(|_| !options.has_nodes));
    Workload { jobs, nodes, notes }
}
