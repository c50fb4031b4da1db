//! SYNTH, the distributions that Hadoop's Scheduler Load Simulator draws jobs from.

use super::TraceOptions;
use super::budget::{Budget, REMEDY};
use super::sls::{EXECUTION_TYPES, OPPORTUNISTIC, PHASES, SHAPES};
use crate::formats::InputError;
use crate::formats::json::{Document, Object, Value};
use crate::formats::kind::Kind;
use crate::formats::mentions::Mentions;
use crate::model::{Millis, Resources};
use crate::workload::limits::{MAX_DURATION, MAX_GROUPS, MAX_JOBS, MAX_NODES, MAX_SUBMIT, MAX_TASKS};
use crate::workload::shape::{Phase, Shape};
use crate::workload::synth::{Generator, JobClass, Sample, TaskClass, Tenant, Weighted};
use crate::workload::{Workload, uniform_cluster};

/// Workloads, classes, tasks, periods and discrete values, all counted together.
const MAX_ENTRIES: usize = 100_000;
const MAX_WEIGHT: f64 = 1e15;
const MOST_TASKS: f64 = MAX_TASKS as f64;
const MOST_MILLIS: f64 = MAX_DURATION as f64;
const MOST_AMOUNT: f64 = Resources::MAX_AMOUNT as f64;

/// The keys of every level, without the `_avg` and `_stddev` of the older form.
const KEYS: &str = "description num_nodes nodes_per_rack num_jobs rand_seed workloads workload_name workload_weight \
    queue_name job_classes time_distribution time weight class_name class_weight user_name type duration \
    deadline_factor reservation params tasks count max_memory max_vcores priority execution_type val std dist discrete \
    weights mtasks rtasks mtime rtime dur map_max_memory map_max_vcores reduce_max_memory reduce_max_vcores \
    chance_of_reservation map_execution_type reduce_execution_type";

struct Reader<'a> {
    options: &'a TraceOptions<'a>,
    entries: usize,
    /// The most kinds of task in any class.
    widest_class: usize,
    ignored: Mentions,
    has_opportunistic: bool,
}

pub(super) fn read(document: &Document, options: &TraceOptions) -> Result<Workload, InputError> {
    let mut objects = document.objects();
    let Some(top) = objects.next().transpose()? else { return Ok(Workload::default()) };
    Kind::expect(&top, Kind::Synth)?;
    if let Some(second) = objects.next().transpose()? {
        return Err(second.error("a SYNTH file is one object, and a second starts here", "merge their workloads"));
    }
    let mut reader =
        Reader { options, entries: 0, widest_class: 0, ignored: Mentions::default(), has_opportunistic: false };
    reader.admit(&top)?;
    let asked = top.require("num_jobs")?;
    let count: u64 = asked.whole(1..=MAX_JOBS as i64)?;
    let own_seed = top.whole("rand_seed", i64::MIN..=i64::MAX)?.map_or(0, i64::cast_unsigned);
    let seed = options.seed.unwrap_or(own_seed);
    let node_count = top.whole("num_nodes", 0..=MAX_NODES as i64)?.unwrap_or(0);
    let per_rack = top.whole("nodes_per_rack", 1..=MAX_NODES as i64)?.unwrap_or(node_count);
    let tenants = reader.weighted(&top, "workloads", "workload_weight", Reader::tenant)?;

    let refuse = |cause| asked.error(cause, REMEDY);
    let kinds = count * reader.widest_class as u64;
    Budget::default().add(count, kinds, 0).map_err(refuse)?;
    // A first draw, with one time for each kind of task in a job, finds quickly whether it is within the limits.
    let (mut sketch, mut budget) = (Generator::new(&tenants, &options.master, seed, u32::MAX), Budget::default());
    (0..count).try_for_each(|_| budget.add_job(&sketch.next_job(), 1)).map_err(refuse)?;
    let batch = sketch.varying_tasks.div_ceil((MAX_GROUPS - kinds).max(1)).clamp(1, MAX_TASKS) as u32;
    let mut generator = Generator::new(&tenants, &options.master, seed, batch);

    let mut workload = Workload::new((0..count).map(|_| generator.next_job()).collect());
    workload.nodes = uniform_cluster(node_count, per_rack, &options.node_size);
    workload.notes.push(format!(
        "jobs are drawn from the SYNTH distributions with seed {seed}; as in SLS, task times are milliseconds"
    ));
    workload.notes.extend((batch > 1).then(|| {
        format!("a time is drawn for each {batch} tasks, not for each one, to keep within {MAX_GROUPS} groups of tasks")
    }));
    workload.notes.extend(generator.has_lowered.then(|| {
        "some drawn sizes were above the largest container, which YARN would refuse, and are lowered to it".to_owned()
    }));
    workload.notes.extend(reader.ignored.note("ignored in the trace, as not SYNTH keys"));
    workload.notes.extend(reader.has_opportunistic.then(|| OPPORTUNISTIC.to_owned()));
    Ok(workload)
}

impl Reader<'_> {
    /// Counts an object, and mentions its unknown keys.
    fn admit(&mut self, object: &Object) -> Result<(), InputError> {
        for key in object.keys() {
            let stem = key.strip_suffix("_avg").or(key.strip_suffix("_stddev")).unwrap_or(key);
            if !KEYS.split(' ').any(|known| known.eq_ignore_ascii_case(stem)) {
                self.ignored.add(key);
            }
        }
        self.count_entry(object)
    }

    fn count_entry(&mut self, place: &Object) -> Result<(), InputError> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(place.error(format_args!("the description has more than {MAX_ENTRIES} entries"), "shorten it"));
        }
        Ok(())
    }

    fn weighted<T>(
        &mut self,
        holder: &Object,
        list: &str,
        weight: &str,
        read: impl Fn(&mut Self, &Object) -> Result<T, InputError>,
    ) -> Result<Weighted<T>, InputError> {
        let mut entries = Vec::new();
        for entry in holder.list(list)? {
            let entry = entry?;
            self.admit(&entry)?;
            entries.push((read(self, &entry)?, entry.real(weight, MAX_WEIGHT)?.unwrap_or(1.0)));
        }
        Weighted::new(entries).ok_or_else(|| nothing_to_draw(holder, list))
    }

    fn tenant(&mut self, object: &Object) -> Result<Tenant, InputError> {
        let mut points: Vec<(Millis, f64)> = Vec::new();
        for point in object.list("time_distribution")? {
            let point = point?;
            self.admit(&point)?;
            let time = point.require("time")?.real(MAX_SUBMIT as f64 / 1e3)?;
            points.push(((time * 1e3).round() as Millis, point.require("weight")?.real(MAX_WEIGHT)?));
        }
        points.sort_by_key(|&(time, _)| time);
        let end_of = |index: usize| points.get(index + 1).unwrap_or(&points[index]).0;
        let periods = points.iter().enumerate().map(|(index, &(start, weight))| ((start, end_of(index)), weight));
        let queue = object.text("queue_name")?.unwrap_or_else(|| "default".to_owned());
        Ok(Tenant {
            largest: self.options.largest_container(&queue),
            queue,
            classes: self.weighted(object, "job_classes", "class_weight", Self::class)?,
            arrivals: Weighted::new(periods.collect()).ok_or_else(|| nothing_to_draw(object, "time_distribution"))?,
        })
    }

    fn class(&mut self, object: &Object) -> Result<JobClass, InputError> {
        let shape = object.choice("type", &SHAPES)?.unwrap_or_default();
        let mut tasks = Vec::new();
        for task in object.list("tasks")? {
            tasks.push(self.task(&task?, shape)?);
        }
        if tasks.is_empty() {
            tasks.extend(self.flat_task(object, Phase::Map, "m", "map")?);
            tasks.extend(self.flat_task(object, Phase::Reduce, "r", "reduce")?);
        }
        if tasks.is_empty() {
            return Err(object.error("this job class has no tasks", "give it tasks, or mtasks_avg and mtime_avg"));
        }
        self.widest_class = self.widest_class.max(tasks.len());
        let duration = object.get("duration")?.map(|value| self.sample(value, MOST_MILLIS / 1e3)).transpose()?;
        Ok(JobClass {
            name: object.text("class_name")?.unwrap_or_else(|| "job".to_owned()),
            user: object.text("user_name")?.unwrap_or_else(|| "default".to_owned()),
            shape,
            duration: duration.or(flat_sample(object, "dur", MOST_MILLIS / 1e3)?),
            tasks,
        })
    }

    fn task(&mut self, object: &Object, shape: Shape) -> Result<TaskClass, InputError> {
        self.admit(object)?;
        self.has_opportunistic |= object.choice("execution_type", &EXECUTION_TYPES)?.unwrap_or(false);
        let phase = if shape == Shape::MapReduce { object.choice("type", &PHASES)? } else { None };
        let (memory, vcores) = (self.options.container.memory(), self.options.container.vcores());
        let mut amount = |key, usual: i64| match object.get(key)? {
            Some(value) => self.sample(value, MOST_AMOUNT),
            None => Ok(Sample::Constant(usual as f64)),
        };
        Ok(TaskClass {
            phase: phase.unwrap_or(Phase::Map),
            memory: amount("max_memory", memory)?,
            vcores: amount("max_vcores", vcores)?,
            count: self.sample(object.require("count")?, MOST_TASKS)?,
            time: self.sample(object.require("time")?, MOST_MILLIS)?,
        })
    }

    /// The maps or the reduces of a class in the older, flat form.
    fn flat_task(
        &mut self,
        class: &Object,
        phase: Phase,
        letter: &str,
        word: &str,
    ) -> Result<Option<TaskClass>, InputError> {
        let count = flat_sample(class, &format!("{letter}tasks"), MOST_TASKS)?;
        let time = flat_sample(class, &format!("{letter}time"), MOST_MILLIS)?;
        let (count, time) = match (count, time) {
            (Some(count), Some(time)) => (count, time),
            (None, None) | (Some(Sample::Constant(0.0)), None) => return Ok(None),
            _ => {
                let cause = format_args!("this job class has only one of {letter}tasks_avg and {letter}time_avg");
                return Err(class.error(cause, "give both"));
            }
        };
        self.has_opportunistic |= class.choice(&format!("{word}_execution_type"), &EXECUTION_TYPES)?.unwrap_or(false);
        let amount = |name: &str, usual: i64| {
            let given = flat_sample(class, &format!("{word}_max_{name}"), MOST_AMOUNT);
            given.map(|given| given.unwrap_or(Sample::Constant(usual as f64)))
        };
        let (memory, vcores) =
            (amount("memory", self.options.container.memory())?, amount("vcores", self.options.container.vcores())?);
        Ok(Some(TaskClass { phase, count, time, memory, vcores }))
    }

    fn sample(&mut self, value: Value, most: f64) -> Result<Sample, InputError> {
        if !value.is_object() {
            return value.real(most).map(Sample::Constant);
        }
        let object = value.object()?;
        self.admit(&object)?;
        if object.get("discrete")?.is_none() {
            let mean = object.require("val")?.real(most)?;
            let is_normal = object.choice("dist", &[("LOGNORM", false), ("NORM", true)])?.unwrap_or(false);
            return Ok(object
                .real("std", most)?
                .map_or(Sample::Constant(mean), |deviation| spread(mean, deviation, is_normal)));
        }
        let mut numbers = |key, most| -> Result<Vec<f64>, InputError> {
            let entries = object.get(key)?.into_iter().flat_map(Value::entries);
            entries.map(|entry| self.count_entry(&object).and_then(|()| entry.real(most))).collect()
        };
        let (values, mut weights) = (numbers("discrete", most)?, numbers("weights", MAX_WEIGHT)?);
        if weights.is_empty() {
            weights = vec![1.0; values.len()];
        }
        if weights.len() != values.len() {
            let cause = format_args!("there are {} discrete values and {} weights", values.len(), weights.len());
            return Err(object.error(cause, "give one weight for each value"));
        }
        let values = Weighted::new(values.into_iter().zip(weights).collect());
        values.map(|values| Sample::Discrete(Box::new(values))).ok_or_else(|| nothing_to_draw(&object, "discrete"))
    }
}

fn flat_sample(class: &Object, stem: &str, most: f64) -> Result<Option<Sample>, InputError> {
    let deviation = class.real(&format!("{stem}_stddev"), most)?.unwrap_or(0.0);
    Ok(class.real(&format!("{stem}_avg"), most)?.map(|mean| spread(mean, deviation, false)))
}

/// As in SLS, a deviation of zero means a sixth of the mean.
fn spread(mean: f64, deviation: f64, is_normal: bool) -> Sample {
    let deviation = if deviation == 0.0 { mean / 6.0 } else { deviation };
    if is_normal {
        Sample::Normal { mean, deviation }
    } else if mean == 0.0 {
        Sample::Constant(0.0)
    } else {
        Sample::LogNormal { mean, deviation }
    }
}

fn nothing_to_draw(holder: &Object, list: &str) -> InputError {
    holder.error(format_args!("{list} has no entry with a weight above 0"), "add one")
}
