//! What a run should achieve, and whether it did.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::config::names;
use crate::explain::words::counted;
use crate::formats::InputError;
use crate::formats::finding::nearest;
use crate::model::{MAX_TIME, Millis};
use crate::scenario::ScenarioError;
use crate::sim::{JobResult, JobState, Results, Spread};

const FORM: &str = "write 'TARGET FIGURE <= VALUE', such as 'root.adhoc wait.p95 <= 60s' or 'job:etl-* late <= 0'";
const FIGURES: &str = "give wait, run or turnaround with .mean, .p50, .p95, .p99 or .max; or late, or preempted";

/// An upper limit on one figure of some jobs, written `TARGET FIGURE <= VALUE`. `docs/tune.md` has the forms.
///
/// ```
/// use yarn_fair::experiment::Goal;
///
/// let goal: Goal = "root.adhoc wait.p95<=1m".parse()?;
/// assert_eq!((goal.to_string().as_str(), goal.limit()), ("root.adhoc wait.p95 <= 1m", 60_000));
/// assert!("root.adhoc wait <= 1m".parse::<Goal>().is_err());
/// # Ok::<(), yarn_fair::scenario::ScenarioError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal {
    pub(super) target: Target,
    pub(super) measure: Measure,
    pub(super) limit: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// The jobs in this queue and beneath it.
    Queue(String),
    /// The jobs whose name or label matches. `*` stands for any text.
    Jobs(String),
    /// The job of this index, which may have namesakes.
    Job(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Time(Time, Point),
    /// How many jobs are late.
    Late,
    /// By how much the latest is.
    Lateness,
    /// How many containers preemption killed.
    Preempted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Time {
    Wait,
    Run,
    Turnaround,
    /// From the start of the run, for a job that others put off. Only advice has it.
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Point {
    Mean,
    P50,
    P95,
    P99,
    Max,
}

const TIMES: [(&str, Time); 3] = [("wait", Time::Wait), ("run", Time::Run), ("turnaround", Time::Turnaround)];
const POINTS: [(&str, Point); 5] =
    [("mean", Point::Mean), ("p50", Point::P50), ("p95", Point::P95), ("p99", Point::P99), ("max", Point::Max)];

impl Time {
    pub(super) fn of(self, job: &JobResult) -> Option<Millis> {
        match self {
            Self::Wait => job.waiting_time(),
            Self::Run => job.execution_time(),
            Self::Turnaround => job.turnaround_time(),
            Self::Finish => job.finished,
        }
    }
}

impl Point {
    fn of(self, spread: Spread) -> Millis {
        match self {
            Self::Mean => spread.mean,
            Self::P50 => spread.p50,
            Self::P95 => spread.p95,
            Self::P99 => spread.p99,
            Self::Max => spread.max,
        }
    }
}

impl Goal {
    /// The most that the figure may be: milliseconds if it [is a time](Self::is_time), else a count.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Whether the figure is in milliseconds.
    pub fn is_time(&self) -> bool {
        matches!(self.measure, Measure::Time(..) | Measure::Lateness)
    }

    /// The figure in this run. A time has none if one of the jobs is stuck without it, or if no job has it:
    /// leaving out those that never finish would flatter the run. No figure has one if no job is a target.
    pub fn value(&self, results: &Results) -> Option<u64> {
        let jobs = || self.jobs(results).map(|(_, job)| job);
        jobs().next()?;
        match self.measure {
            Measure::Time(time, _) if jobs().any(|job| job.state == JobState::Stuck && time.of(job).is_none()) => None,
            Measure::Time(time, point) => Spread::of(jobs().map(|job| time.of(job))).map(|spread| point.of(spread)),
            Measure::Late => Some(jobs().filter(|job| job.is_late()).count() as u64),
            Measure::Lateness => jobs()
                .filter(|job| job.is_late())
                .try_fold(0, |most, job| Some(job.lateness()?.unsigned_abs().max(most))),
            Measure::Preempted => Some(jobs().map(|job| job.preempted.containers).sum()),
        }
    }

    /// Whether this [value](Self::value) meets the goal.
    pub fn is_met_by(&self, value: Option<u64>) -> bool {
        value.is_some_and(|value| value <= self.limit)
    }

    /// Refuses a goal that none of these runs can tell anything about, since it could never fail or never be met.
    pub(super) fn check(&self, runs: &[&Results]) -> Result<(), ScenarioError> {
        let all = || runs.iter().flat_map(|results| &results.jobs);
        let refuse = |cause, remedy: &str| Err(InputError::new(format!("--goal \"{self}\""), cause, remedy).into());
        let targets = || runs.iter().flat_map(|results| self.jobs(results));
        if targets().next().is_none() {
            let queues = runs.iter().flat_map(|results| &results.queues).map(|queue| queue.name.as_str());
            let (cause, wanted, known): (_, _, Vec<&str>) = match &self.target {
                Target::Queue(queue) => ("no job runs in that queue", queue, queues.collect()),
                Target::Jobs(pattern) => ("no job has that name", pattern, all().map(|job| &*job.name).collect()),
                Target::Job(_) => return refuse("there is no such job", "give the place of one in the workload"),
            };
            let example = nearest(wanted, known.iter().copied()).or(known.last().copied()).unwrap_or(names::ROOT);
            return refuse(cause, &format!("give one such as {example:?}"));
        }
        let is_on_lateness = matches!(self.measure, Measure::Late | Measure::Lateness);
        if is_on_lateness && targets().all(|(_, job)| job.deadline.is_none()) {
            return refuse("none of these jobs has a deadline", "give deadline_s or --slack");
        }
        Ok(())
    }

    /// The warning, if so many of its jobs were rejected.
    pub(super) fn leaves_out(&self, rejected: usize) -> Option<String> {
        let is_blind = rejected > 0 && matches!(self.measure, Measure::Time(..) | Measure::Preempted);
        is_blind.then(|| format!("the goal \"{self}\" leaves out {} that ended as rejected", counted(rejected, "job")))
    }

    pub(super) fn only_job(&self) -> Option<usize> {
        if let Target::Job(index) = self.target { Some(index) } else { None }
    }

    /// The jobs that it is about, with their indexes.
    pub(super) fn jobs<'a>(&self, results: &'a Results) -> impl Iterator<Item = (usize, &'a JobResult)> {
        results.jobs.iter().enumerate().filter(|&(index, job)| match &self.target {
            Target::Queue(queue) => names::ancestors(&names::qualified(&job.queue)).any(|name| name == queue),
            Target::Jobs(pattern) => std::iter::once(&job.name).chain(&job.label).any(|name| matches(pattern, name)),
            Target::Job(wanted) => index == *wanted,
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (left, value) = text.rsplit_once("<=").ok_or("it has no <=")?;
        let (target, figure) = left.trim().rsplit_once(char::is_whitespace).ok_or("it lacks a target or a figure")?;
        let target = match target.trim().strip_prefix("job:") {
            Some(pattern) => Target::Jobs(pattern.trim().to_owned()),
            None => Target::Queue(names::qualified(target.trim())),
        };
        let value = value.trim();
        let time = || {
            let millis = humantime::parse_duration(value).ok().and_then(|time| time.as_millis().try_into().ok());
            millis.filter(|&millis: &Millis| millis <= MAX_TIME)
        };
        let (measure, limit) = match (figure, value.parse().ok()) {
            ("late", Some(jobs)) => (Measure::Late, jobs),
            ("late", None) => (Measure::Lateness, time().ok_or("the value is not a number of jobs or a time")?),
            ("preempted", kills) => (Measure::Preempted, kills.ok_or("the value is not a number of containers")?),
            _ => {
                let measure = figure
                    .split_once('.')
                    .and_then(|(time, point)| Some(Measure::Time(named(&TIMES, time)?, named(&POINTS, point)?)));
                let measure = measure.ok_or_else(|| format!("{figure:?} is not a figure: {FIGURES}"))?;
                (measure, time().ok_or("the value is not a time with a unit, such as 90s, 15m or 2h")?)
            }
        };
        Ok(Self { target, measure, limit })
    }
}

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|entry| entry.1 == value).map_or("", |entry| entry.0)
}

/// Whether the name is the pattern, with any text in place of each `*`.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    inner.is_some_and(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)).is_some())
}

impl FromStr for Goal {
    type Err = ScenarioError;

    fn from_str(text: &str) -> Result<Self, ScenarioError> {
        Self::parse(text).map_err(|cause| ScenarioError::usage(format!("{text:?} is not a goal: {cause}"), FORM))
    }
}

/// In the form in which it is read.
impl fmt::Display for Goal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Queue(queue) => write!(out, "{queue} ")?,
            Target::Jobs(pattern) => write!(out, "job:{pattern} ")?,
            Target::Job(index) => write!(out, "job {} ", index + 1)?,
        }
        match self.measure {
            Measure::Time(time, point) => write!(out, "{}.{}", name_of(&TIMES, time), name_of(&POINTS, point))?,
            Measure::Late | Measure::Lateness => out.write_str("late")?,
            Measure::Preempted => out.write_str("preempted")?,
        }
        if self.is_time() {
            write!(out, " <= {}", humantime::format_duration(std::time::Duration::from_millis(self.limit)))
        } else {
            write!(out, " <= {}", self.limit)
        }
    }
}

impl Serialize for Goal {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        let cases = [("a*", "a", true), ("*-*-x", "n-1-x", true), ("a*a", "a", false), ("a*b*c", "acb", false)];
        for (pattern, name, expected) in cases.into_iter().chain([("ab", "abc", false), ("**", "", true)]) {
            assert_eq!(matches(pattern, name), expected, "{pattern} and {name}");
        }
    }

    #[test]
    fn a_goal_reads_back_as_it_is_written() {
        for text in ["root.a b run.p99 <= 1h 30m", "job:n-* late <= 0", "root late <= 5m", "root.x preempted <= 12"] {
            assert_eq!(text.parse::<Goal>().unwrap().to_string(), text);
        }
    }
}
