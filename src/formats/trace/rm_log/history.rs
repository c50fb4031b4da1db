//! Gathers what the files of a log say, as they stream past.

use std::collections::{BTreeMap, BTreeSet};

use super::application::{Application, Earliest};
use super::ids::ApplicationId;
use super::lines::{Line, Record, Step};
use super::nodes::Nodes;
use super::sizes::Sizes;
use crate::formats::InputError;
use crate::formats::mentions::Mentions;
use crate::formats::stream::{Stream, next_line};
use crate::model::Millis;
use crate::workload::limits::{MAX_JOBS, MAX_LOGGED_CONTAINERS, MAX_NAME_BYTES};

/// What we read is well within this much of a line. Diagnostics and class paths are far longer.
const MAX_LINE_BYTES: u64 = 16 << 10;
/// A silence is noticed if it lasts a whole one of these.
pub(super) const SLOT: Millis = 5_000;

/// All the files of one ResourceManager's logs, or of a pair that fail over. Times are on the cluster's clock.
#[derive(Clone, Debug, Default)]
pub(in crate::formats::trace) struct History {
    /// That of the first file.
    pub(super) name: String,
    /// Boxed, since the nodes of a tree that is filled in order stay half empty.
    pub(super) applications: BTreeMap<ApplicationId, Box<Application>>,
    pub(super) sizes: Sizes,
    pub(super) nodes: Nodes,
    pub(super) activations: Vec<Millis>,
    /// The first and the last time of a line on an application, other than a summary.
    pub(super) start: Earliest,
    pub(super) end: Millis,
    /// The times of those lines, divided by [`SLOT`].
    pub(super) slots: BTreeSet<Millis>,
    pub(super) notes: Vec<String>,
    containers: u64,
    name_bytes: u64,
}

impl History {
    /// Damage costs only the lines that it touches.
    pub(in crate::formats::trace) fn read(&mut self, stream: Stream<'_>) -> Result<(), InputError> {
        let name = stream.name().to_owned();
        let mut reader = stream.into_reader();
        let (mut bytes, mut number, mut damaged) = (Vec::new(), 0, Mentions::default());
        loop {
            match next_line(&mut reader, &mut bytes, MAX_LINE_BYTES) {
                Ok(true) => number += 1,
                Ok(false) => break,
                Err(cause) => {
                    self.notes.push(format!("{name} is read only up to line {number}: {cause}"));
                    break;
                }
            }
            let Some(line) = Line::of(&bytes) else { continue };
            if line.record().and_then(|record| self.add(record, &line)).is_none() {
                damaged.add(&number.to_string());
            }
            if let Some(excess) = self.excess() {
                let remedy = "give fewer files, such as those of one day";
                return Err(
                    InputError::new(name, format_args!("the log has more than {excess}"), remedy).at_line(number)
                );
            }
        }
        self.notes.extend(damaged.note(&format!("lines of {name} that are cut or damaged are left out")));
        if self.name.is_empty() {
            self.name = name;
        }
        Ok(())
    }

    /// `None` if the line is damaged.
    fn add(&mut self, record: Record<'_>, line: &Line<'_>) -> Option<()> {
        match record {
            Record::Submitted { app, owner } => self.change(app, line.time()?, |application, time| {
                application.submitted.note(time);
                owner.into_iter().for_each(|owner| application.set_owner(owner));
            }),
            Record::Accepted(app, owner) => self.change(app, line.time()?, |application, time| {
                application.accepted.note(time);
                application.set_owner(owner);
            }),
            Record::Registered { app, attempt } => {
                self.change(app, line.time()?, |application, time| application.register(attempt, time));
            }
            Record::Satisfied(app) => self.change(app, line.time()?, Application::satisfy),
            Record::Finished(app) => self.change(app, line.time()?, |application, time| {
                if application.finished.get().is_none() {
                    application.tidy();
                }
                application.finished.note(time);
            }),
            Record::Summary(app, summary) => {
                self.name_bytes += (summary.name.len() + summary.user.len() + summary.queue.len()) as u64;
                self.applications.entry(app).or_default().set_summary(summary, line.time());
            }
            Record::Container { app, id, step, size, owner } => {
                let size = size.and_then(|size| self.sizes.id(size));
                self.change(app, line.time()?, |application, time| {
                    application.add(id, step, time, size);
                    owner.into_iter().for_each(|owner| application.set_owner(owner));
                });
            }
            Record::Assigned { app, id, size, node } => {
                self.add(Record::Container { app, id, step: Step::Granted, size, owner: None }, line)?;
                node.map_or(Some(()), |node| self.nodes.add(node))?;
            }
            Record::Node(node) => self.nodes.add(node)?,
            Record::NodeChange { name, is_added, capacity } => {
                self.nodes.change(line.time()?, name, is_added, capacity)?
            }
            Record::BecameActive => self.activations.push(line.time()?),
            Record::Other => {}
        }
        Some(())
    }

    fn change(&mut self, id: ApplicationId, time: Millis, apply: impl FnOnce(&mut Application, Millis)) {
        self.start.note(time);
        self.end = self.end.max(time);
        self.slots.insert(time / SLOT);
        let application = self.applications.entry(id).or_default();
        application.last_seen = application.last_seen.max(time);
        self.containers -= application.containers.len() as u64;
        apply(application, time);
        self.containers += application.containers.len() as u64;
    }

    fn excess(&self) -> Option<String> {
        let counts = [
            (self.containers, MAX_LOGGED_CONTAINERS, "containers"),
            (self.applications.len() as u64, MAX_JOBS, "applications"),
            (self.name_bytes, MAX_NAME_BYTES, "bytes of names"),
        ];
        counts.iter().find(|(count, most, _)| count > most).map(|(_, most, what)| format!("{most} {what}"))
    }
}
