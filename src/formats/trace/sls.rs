//! The JSON traces of Hadoop's Scheduler Load Simulator.

use super::TraceOptions;
use super::budget::{Budget, REMEDY};
use super::hosts::Hosts;
use super::tally::Tally;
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
    /// The key for memory from before resource types.
    older_memory: String,
    usual: &'a Resources,
}

impl<'a> SizeKeys<'a> {
    fn new(prefix: &str, usual: &'a Resources, options: &TraceOptions) -> Self {
        let amounts = options.config.settings().resource_names().map(|name| format!("{prefix}.{name}")).collect();
        Self { profile: format!("{prefix}.profile"), amounts, older_memory: format!("{prefix}.memory"), usual }
    }

    fn read(&self, object: &Object, options: &TraceOptions) -> Result<Resources, InputError> {
        let mut given = Vec::from_iter(object.whole(&self.older_memory, AMOUNT)?.map(|mb| (Resources::MEMORY, mb)));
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
        let own = || self.amounts.iter().chain([&self.profile, &self.older_memory]).map(String::as_str);
        let known = || others.iter().copied().chain(own());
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
    tally: Tally,
    /// Why the first job that SLS would leave out is left out.
    first_skip: Option<InputError>,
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
        tally: Tally::default(),
        first_skip: None,
        has_opportunistic: false,
    };
    // Copies are made only once the whole file is known to be within the limits.
    let mut originals = Vec::new();
    let (mut has_cluster, mut skipped) = (false, 0);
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
            let copies = reader.count(&object, "job.count", MAX_JOBS as i64)?.into();
            let Some(job) = reader.job(&object)? else {
                skipped += copies;
                continue;
            };
            reader.budget.add_job(&job, copies).map_err(|cause| object.error(cause, REMEDY))?;
            originals.push((job, copies));
        }
    }
    let mut workload = Workload::new(expand(originals));
    match reader.first_skip {
        Some(error) if workload.jobs.is_empty() => return Err(error),
        Some(error) => workload.notes.push(format!("jobs left out, as in SLS: {skipped}, the first at {error}")),
        None => {}
    }
    workload.nodes = reader.hosts.into_nodes();
    workload.notes.extend(reader.tally.notes());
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

    /// As in SLS, a count is at least 1.
    fn count(&mut self, object: &Object, key: &str, most: i64) -> Result<u32, InputError> {
        if matches!(object.whole::<i64>(key, *INT.start()..=0), Ok(Some(_))) {
            self.tally.add("counts below 1, which are 1 as in SLS", 1);
            return Ok(1);
        }
        Ok(object.whole(key, 1..=most)?.unwrap_or(1))
    }

    /// `None` for a job that SLS leaves out: one with no task, or with a task of no length.
    fn job(&mut self, object: &Object) -> Result<Option<Job>, InputError> {
        let shape =
            object.choice("am.type", &SHAPES)?.or(object.choice("yarn.sls.am.type", &SHAPES)?).unwrap_or_default();
        let start: Option<Millis> = object.whole("job.start.ms", INSTANT)?;
        let submit = start.unwrap_or(0);
        let end = object.whole("job.end.ms", i64::MIN..=i64::MAX)?.and_then(|end: i64| Millis::try_from(end).ok());
        let lifetime = end.filter(|&end| end > submit).map(|end| end - submit);
        let stream_lifetime = lifetime.filter(|_| shape == Shape::Stream);
        if stream_lifetime.is_some_and(|lifetime| lifetime > MAX_DURATION) {
            return Err(object.require("job.end.ms")?.invalid("give an end within 10 years of the start"));
        }
        let mut stages = Stages::new(shape, lifetime);
        // A job's entries are counted as they come, since it is whole only after the last of them.
        let (mut budget, mut has_tasks) = (self.budget, false);
        for entry in object.list("job.tasks")? {
            let entry = entry?;
            let phase = if shape == Shape::MapReduce { entry.choice("container.type", &PHASES)? } else { None };
            let Some(duration) = duration(&entry)?.or(stream_lifetime) else {
                let remedy = "give container.duration.ms above 0, or container.start.ms and a later container.end.ms";
                self.first_skip.get_or_insert_with(|| entry.error("this task has no length", remedy));
                return Ok(None);
            };
            let tasks = self.tasks(&entry, duration)?;
            budget.add(0, 1, tasks.count.into()).map_err(|cause| entry.error(cause, REMEDY))?;
            stages.push(phase.unwrap_or(Phase::Map), tasks);
            has_tasks = true;
        }
        if !has_tasks {
            self.first_skip
                .get_or_insert_with(|| object.error("this job has no job.tasks", "give it at least one task"));
            return Ok(None);
        }
        self.tally.add("jobs with no job.start.ms, which start at 0 as in SLS", start.is_none().into());
        self.tally.add(
            "stream jobs with no job.end.ms after their start, whose tasks run once",
            usize::from(shape == Shape::Stream && lifetime.is_none()),
        );
        let name = |key| object.text(key).map(|name| name.unwrap_or_else(|| "default".to_owned()));
        let mut job = Job::new(object.text("job.id")?.unwrap_or_default(), submit);
        (job.queue, job.user) = (name("job.queue.name")?, name("job.user")?);
        job.master = Some(self.master.read(object, self.options)?);
        Ok(Some(stages.finish(job)))
    }

    fn tasks(&mut self, entry: &Object, duration: Millis) -> Result<Tasks, InputError> {
        self.container.mention_unknown(entry, TASK_KEYS, &mut self.ignored);
        self.has_opportunistic |= entry.choice("container.execution.type", &EXECUTION_TYPES)?.unwrap_or(false);
        let count = self.count(entry, "count", *COUNT.end())?;
        let mut tasks = Tasks::new(count, self.container.read(entry, self.options)?, duration);
        let delay: Option<i64> = entry.whole("container.request.delay", *INT.start()..=*SPAN.end())?;
        tasks.delay = delay.unwrap_or(0).max(0).unsigned_abs();
        tasks.host = self.hosts.read(entry, "container.host")?;
        Ok(tasks)
    }
}

/// A task's length, if it is above zero.
fn duration(entry: &Object) -> Result<Option<Millis>, InputError> {
    let length: i64 = if let Some(given) = entry.get("container.duration.ms")?.or(entry.get("duration.ms")?) {
        given.whole(*INT.start()..=*SPAN.end())?
    } else if let Some((start, end)) = entry.get("container.start.ms")?.zip(entry.get("container.end.ms")?) {
        let start: i64 = start.whole(INSTANT)?;
        end.whole::<i64>(-1..=start + SPAN.end())? - start
    } else {
        0
    };
    Ok((length > 0).then_some(length.unsigned_abs()))
}
