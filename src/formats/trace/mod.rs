//! Workload traces, one file per format.

mod alibaba;
mod apps;
mod budget;
mod clock;
mod csv;
mod files;
mod groups;
mod headings;
mod hosts;
mod lookalikes;
mod merge;
mod options;
mod rm_log;
mod rumen;
mod sizes;
mod sls;
mod spark;
mod swf;
mod swim;
mod synth;
mod tally;
mod times;
mod totals;

#[cfg(feature = "scenario")]
pub(crate) use clock::{Clock, TraceTime};
#[cfg(feature = "scenario")]
pub(crate) use files::Traces;
pub use options::TraceOptions;

use self::merge::Part;
use super::json::Document;
use super::kind::Kind;
use super::stream::Stream;
use super::{InputError, Source, foreign};
use crate::model::Millis;
use crate::workload::{Job, Workload};

/// A way to write a workload down. `docs/workloads.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceFormat {
    /// One MapReduce job a line, with its byte counts.
    Swim,
    /// The JSON of Hadoop's Scheduler Load Simulator.
    Sls,
    /// Job histories as Hadoop's Rumen writes them.
    Rumen,
    /// Distributions to draw jobs from.
    Synth,
    /// One group of tasks a row, under a header.
    Csv,
    /// A saved reply of `/ws/v1/cluster/apps`.
    Apps,
    /// The Standard Workload Format of the Parallel Workloads Archive.
    Swf,
    /// `batch_task.csv` of Alibaba's cluster-trace-v2018.
    Alibaba,
    /// The event log of a Spark application.
    Spark,
    /// A ResourceManager's log, its audit log or its application summaries.
    RmLog,
}

impl TraceFormat {
    /// The word by which `--format` knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Swim => "swim",
            Self::Sls => "sls",
            Self::Rumen => "rumen",
            Self::Synth => "synth",
            Self::Csv => "csv",
            Self::Apps => "apps",
            Self::Swf => "swf",
            Self::Alibaba => "alibaba",
            Self::Spark => "spark",
            Self::RmLog => "rm-log",
        }
    }

    /// Whether a real cluster wrote it of its own applications.
    fn is_recorded(self) -> bool {
        matches!(self, Self::Apps | Self::RmLog | Self::Spark)
    }

    /// The format that the start of a file shows, if it is one that is read line by line.
    fn of_stream(stream: &Stream<'_>) -> Option<Self> {
        let head = stream.head();
        spark::opens(&head).then_some(Self::Spark).or_else(|| rm_log::opens(&head).then_some(Self::RmLog))
    }

    /// The format that the content shows.
    ///
    /// # Errors
    /// If it shows none. A file that is something else, such as a list of nodes, is named as that.
    pub fn detect(source: &Source) -> Result<Self, InputError> {
        const FORMATS: &str = "give a ResourceManager's log, a saved reply of /ws/v1/cluster/apps, a Spark event log, \
                               SWIM (six columns), SLS JSON, Rumen, SYNTH, SWF, Alibaba's batch_task.csv, or CSV \
                               with a header such as job,submit_s,queue,count,duration_s";
        if let Some(format) = Self::of_stream(&Stream::of(source)?) {
            return Ok(format);
        }
        if Document::is_likely(source) {
            let document = Document::parse(source)?;
            let mut objects = document.objects();
            // An object of remarks may come first.
            while let Some(object) = objects.next().transpose()? {
                match Kind::of(&object) {
                    Some(Kind::Sls) => return Ok(Self::Sls),
                    Some(Kind::Rumen) => return Ok(Self::Rumen),
                    Some(Kind::Synth) => return Ok(Self::Synth),
                    Some(Kind::Apps) => return Ok(Self::Apps),
                    Some(other) => return Err(other.refuse(&object, "a workload")),
                    None => {}
                }
            }
            return Err(InputError::new(source.name(), "this JSON has no key of any trace format", FORMATS));
        }
        // Some of these have columns such as User and Queue.
        foreign::refuse(source)?;
        if swf::opens(source) {
            return Ok(Self::Swf);
        }
        if alibaba::has_header(source) {
            return Ok(Self::Alibaba);
        }
        // Under a header of ours, the rows may look like anything.
        if csv::find_header(source).is_some() {
            return Ok(Self::Csv);
        }
        if swf::has_record(source) {
            return Ok(Self::Swf);
        }
        if alibaba::has_row(source) {
            return Ok(Self::Alibaba);
        }
        alibaba::refuse_other_tables(source)?;
        swim::find_start(source).map(|_| Self::Swim).ok_or_else(|| foreign::unrecognised(source, "a trace", FORMATS))
    }
}

/// Reads a trace. The jobs come in order of submission, with nodes only if the trace names some.
///
/// ```
/// use yarn_fair::Config;
/// use yarn_fair::formats::{Source, TraceOptions, read_trace};
///
/// let file = Source::new("day.csv", "job,submit_s,count,duration_s\nnightly,30,100,2.5\n");
/// let workload = read_trace(&file, &TraceOptions::new(&Config::default()))?;
/// assert_eq!(workload.jobs[0].submit, 30_000);
/// assert_eq!(workload.jobs[0].stages[0].tasks[0].duration, 2_500);
/// # Ok::<(), yarn_fair::formats::InputError>(())
/// ```
///
/// # Errors
/// If the file is no trace, is faulty, or is past the limits in `docs/workloads.md`.
pub fn read_trace(source: &Source, options: &TraceOptions) -> Result<Workload, InputError> {
    let format = options.format.map_or_else(|| TraceFormat::detect(source), Ok)?;
    Ok(merge::merge(read_parts(source, format, options)?, options).0)
}

fn read_parts(source: &Source, format: TraceFormat, options: &TraceOptions) -> Result<Vec<Part>, InputError> {
    let workload = match format {
        TraceFormat::RmLog => {
            let mut history = rm_log::History::default();
            history.read(Stream::of(source)?)?;
            return rm_log::into_parts(history, options);
        }
        TraceFormat::Swim => swim::read(source, options),
        TraceFormat::Csv => csv::read(source, options),
        TraceFormat::Sls => sls::read(&Document::parse(source)?, options),
        TraceFormat::Rumen => rumen::read(&Document::parse(source)?, options),
        TraceFormat::Synth => synth::read(&Document::parse(source)?, options),
        TraceFormat::Apps => apps::read(source, options),
        TraceFormat::Spark => spark::read(source, options),
        TraceFormat::Swf => swf::read(source, options),
        TraceFormat::Alibaba => alibaba::read(source, options),
    }?;
    // An idle cluster's reply is a true account of its day.
    if workload.jobs.is_empty() && format != TraceFormat::Apps {
        return Err(InputError::new(source.name(), "it holds no job", "add one, or check that it is the right file"));
    }
    Ok(vec![Part::new(workload, format, options)])
}

/// The order of jobs whose rows may come in any order: by time, then with `job9` before `job10`.
fn row_order(submit: Millis, name: &str) -> (Millis, usize, &str) {
    (submit, name.len(), name)
}

/// No two of the jobs have one name, so the sort needs no second buffer to be stable.
fn sort_by_row_order(jobs: &mut [Job]) {
    jobs.sort_unstable_by(|left, right| row_order(left.submit, &left.name).cmp(&row_order(right.submit, &right.name)));
}
