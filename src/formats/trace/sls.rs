//! The JSON traces of Hadoop's Scheduler Load Simulator.

use super::TraceOptions;
use super::budget::{Budget, REMEDY};
use super::hosts::Hosts;
use crate::formats::InputError;
use crate::formats::json::{Document, Object};
use crate::formats::kind::Kind;
use crate::formats::mentions::Mentions;
use crate::formats::number::{AMOUNT, COUNT, INSTANT, INT, SPAN};
use crate::model::{Millis, Resources};
use crate::workload::limits::{MAX_DURATION, MAX_JOBS, MAX_NODES};
use crate::workload::shape::{Phase, Shape, Stages};
use crate::workload::{Host, Job, Tasks, Workload};

pub(super) const SHAPES: [(&str, Shape); 3] =
    [("mapreduce", Shape::MapReduce), ("dag", Shape::Dag), ("stream", Shape::Stream)];
pub(super) const PHASES: [(&str, Phase); 2] = [("map", Phase::Map), ("reduce", Phase::Reduce)];
pub(super) const EXECUTION_TYPES: [(&str, bool); 2] = [("GUARANTEED", false), ("OPPORTUNISTIC", true)];
pub(super) const OPPORTUNISTIC: &str = "opportunistic containers are run as guaranteed ones";

const JOB_KEYS: &[&str] = &[
    "num.nodes",
    "num.racks",
    "am.type",
    "yarn.sls.am.type",
    "job.start.ms",
    "job.end.ms",
    "job.queue.name",
    "job.id",
    "job.user",
    "job.count",
    "job.label.expression",
    "job.tasks",
];
const TASK_KEYS: &[&str] = &[
    "count",
    "duration.ms",
    "container.host",
    "container.duration.ms",
    "container.start.ms",
    "container.end.ms",
    "container.priority",
    "container.type",
    "container.execution.type",
    "container.allocation.id",
    "container.request.delay",
];

/// The keys that give one kind of container its size.
struct SizeKeys<'a> {
    profile: String,
    /// One for each resource in turn.
    amounts: Vec<String>,
    usual: &'a Resources,
}

impl<'a> SizeKeys<'a> {
    fn new(prefix: &str, usual: &'a Resources, options: &TraceOptions) -> Self {
        let amounts = options.config.settings().resource_names().map(|name| format!("{prefix}.{name}")).collect();
        Self { profile: format!("{prefix}.profile"), amounts, usual }
    }

    fn read(&self, object: &Object, options: &TraceOptions) -> Result<Resources, InputError> {
        let mut given = Vec::new();
        for (index, key) in self.amounts.iter().enumerate() {
            given.extend(object.whole(key, AMOUNT)?.map(|amount| (index, amount)));
        }
        let profile = object.text(&self.profile)?;
        options
            .size(profile.as_deref(), &given, self.usual)
            .or_else(|remedy| Err(object.require(&self.profile)?.invalid(remedy)))
    }

    /// Mentions the keys of an object that are neither among these nor among the `others`.
    fn mention_unknown(&self, object: &Object, others: &[&str], ignored: &mut Mentions) {
        let known = || others.iter().copied().chain(self.amounts.iter().chain([&self.profile]).map(String::as_str));
        object
            .keys()
            .filter(|key| !known().any(|known| known.eq_ignore_ascii_case(key)))
            .for_each(|key| ignored.add(key));
    }
}

struct Reader<'a> {
    options: &'a TraceOptions<'a>,
    master: SizeKeys<'a>,
    container: SizeKeys<'a>,
    hosts: Hosts<'a>,
    budget: Budget,
    ignored: Mentions,
    has_opportunistic: bool,
}

pub(super) fn read(document: &Document, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut reader = Reader {
        options,
        master: SizeKeys::new("am", &options.master, options),
        container: SizeKeys::new("container", &options.container, options),
        hosts: Hosts::new(&options.node_size),
        budget: Budget::default(),
        ignored: Mentions::default(),
        has_opportunistic: false,
    };
    // Copies are made only once the whole file is known to be within the limits.
    let mut originals = Vec::new();
    let mut has_cluster = false;
    for object in document.objects() {
        let object = object?;
        Kind::expect(&object, Kind::Sls)?;
        reader.master.mention_unknown(&object, JOB_KEYS, &mut reader.ignored);
        if let Some(count) = object.whole("num.nodes", 1..=MAX_NODES as i64)? {
            if std::mem::replace(&mut has_cluster, true) {
                return Err(object.error("num.nodes is given a second time", "keep one"));
            }
            reader.cluster(&object, count)?;
        }
        let is_job_key = |key: &str| ["job.", "am."].iter().any(|lead| key.to_ascii_lowercase().starts_with(lead));
        if object.keys().any(is_job_key) {
            let copies = object.whole("job.count", 1..=MAX_JOBS as i64)?.unwrap_or(1);
            let job = reader.job(&object)?;
            reader.budget.add_job(&job, copies).map_err(|cause| object.error(cause, REMEDY))?;
            originals.push((job, copies));
        }
    }
    let mut workload = Workload::new(expand(originals));
    workload.nodes = reader.hosts.into_nodes();
    workload.notes.extend(reader.ignored.note("ignored in the trace, as neither SLS keys nor declared resources"));
    workload.notes.extend(reader.has_opportunistic.then(|| OPPORTUNISTIC.to_owned()));
    Ok(workload)
}

/// As in SLS, copies and jobs without an id are named by their index in the trace.
fn expand(originals: Vec<(Job, u64)>) -> Vec<Job> {
    let mut jobs = Vec::with_capacity(originals.iter().map(|&(_, copies)| copies as usize).sum());
    for (original, copies) in originals {
        for mut job in std::iter::repeat_n(original, copies as usize) {
            if copies > 1 || job.name.is_empty() {
                job.name = jobs.len().to_string();
            }
            jobs.push(job);
        }
    }
    jobs
}

impl Reader<'_> {
    fn cluster(&mut self, object: &Object, count: u32) -> Result<(), InputError> {
        let racks = object.whole("num.racks", 1..=MAX_NODES as i64)?.unwrap_or(1_u32);
        (0..count).try_for_each(|index| {
            self.hosts.add(&Host::new(format!("/rack{}", index % racks), format!("node{index}")), object)
        })
    }

    fn job(&mut self, object: &Object) -> Result<Job, InputError> {
        let shape =
            object.choice("am.type", &SHAPES)?.or(object.choice("yarn.sls.am.type", &SHAPES)?).unwrap_or_default();
        let submit: Millis = object.require("job.start.ms")?.whole(INSTANT)?;
        let lifetime = match shape {
            Shape::Stream => {
                object.whole("job.end.ms", INSTANT)?.filter(|&end: &Millis| end > submit).map(|end| end - submit)
            }
            _ => None,
        };
        if lifetime.is_some_and(|lifetime| lifetime > MAX_DURATION) {
            return Err(object.require("job.end.ms")?.invalid("give an end within 10 years of the start"));
        }
        let mut stages = Stages::new(shape, lifetime);
        // A job's entries are counted as they come, since it is whole only after the last of them.
        let (mut budget, mut has_tasks) = (self.budget, false);
        for entry in object.list("job.tasks")? {
            let entry = entry?;
            let phase = if shape == Shape::MapReduce { entry.choice("container.type", &PHASES)? } else { None };
            let tasks = self.tasks(&entry, lifetime)?;
            budget.add(0, 1, tasks.count.into()).map_err(|cause| entry.error(cause, REMEDY))?;
            stages.push(phase.unwrap_or(Phase::Map), tasks);
            has_tasks = true;
        }
        if !has_tasks {
            return Err(object.error("this job has no job.tasks", "give it at least one task"));
        }
        let name = |key| object.text(key).map(|name| name.unwrap_or_else(|| "default".to_owned()));
        let mut job = Job::new(object.text("job.id")?.unwrap_or_default(), submit);
        (job.queue, job.user) = (name("job.queue.name")?, name("job.user")?);
        job.master = Some(self.master.read(object, self.options)?);
        job.stages = stages.finish();
        Ok(job)
    }

    fn tasks(&mut self, entry: &Object, lifetime: Option<Millis>) -> Result<Tasks, InputError> {
        self.container.mention_unknown(entry, TASK_KEYS, &mut self.ignored);
        self.has_opportunistic |= entry.choice("container.execution.type", &EXECUTION_TYPES)?.unwrap_or(false);
        let duration = duration(entry)?.or(lifetime).ok_or_else(|| {
            entry.error(
                "this task has no length",
                "give container.duration.ms, or container.start.ms and container.end.ms",
            )
        })?;
        let count = entry.whole("count", COUNT)?.unwrap_or(1);
        let mut tasks = Tasks::new(count, self.container.read(entry, self.options)?, duration);
        tasks.priority = entry.whole("container.priority", INT)?.unwrap_or(tasks.priority);
        tasks.delay = entry.whole("container.request.delay", SPAN)?.unwrap_or(0);
        tasks.host = self.hosts.read(entry, "container.host")?;
        Ok(tasks)
    }
}

fn duration(entry: &Object) -> Result<Option<Millis>, InputError> {
    if let Some(given) = entry.get("container.duration.ms")?.or(entry.get("duration.ms")?) {
        return given.whole(1..=*SPAN.end()).map(Some);
    }
    let Some((start, end)) = entry.get("container.start.ms")?.zip(entry.get("container.end.ms")?) else {
        return Ok(None);
    };
    let start: i64 = start.whole(INSTANT)?;
    let end: i64 = end.whole(start + 1..=start + SPAN.end())?;
    Ok(Some(end.abs_diff(start)))
}
