//! The columns that choose a job's master and give its settings.

use super::cells::{Cells, agree, says_nothing};
use super::columns::Column;
use crate::formats::finding::nearest;
use crate::formats::number::{AMOUNT, INSTANT, INT, SPAN, excerpt};
use crate::formats::table::Row;
use crate::formats::trace::headings::plain;
use crate::formats::{InputError, Source, TraceOptions};
use crate::model::{Millis, Resources};
use crate::workload::{Job, MasterModel, Overheads, Spark, Stage};

/// A word of the column `master`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Stages,
    MapReduce,
    Spark,
    Service,
    Rigid,
    /// Stages, with no container for the master.
    Unmanaged,
}

impl Kind {
    const ALL: [Self; 6] = [Self::Stages, Self::MapReduce, Self::Spark, Self::Service, Self::Rigid, Self::Unmanaged];

    fn name(self) -> &'static str {
        match self {
            Self::Stages => "stages",
            Self::MapReduce => "mapreduce",
            Self::Spark => "spark",
            Self::Service => "service",
            Self::Rigid => "rigid",
            Self::Unmanaged => "none",
        }
    }

    fn named(cell: &str) -> Option<Self> {
        let word = plain(cell);
        Self::ALL.into_iter().find(|kind| kind.name() == word)
    }

    /// Whether a cell names a master, if only with a slip. `spark1` is a host, and `none` may stand among hosts.
    pub(super) fn is_meant_by(cell: &str) -> bool {
        let names = Self::ALL.into_iter().filter(|&kind| kind != Self::Unmanaged).map(Self::name);
        !cell.contains(|letter: char| letter.is_ascii_digit()) && nearest(&plain(cell), names).is_some()
    }
}

/// A column that holds a number for the master.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Startup,
    Linger,
    Launch,
    SlowStart,
    ExecutorMemory,
    ExecutorVcores,
    MinExecutors,
    InitialExecutors,
    MaxExecutors,
    IdleTimeout,
    BacklogTimeout,
    Until,
}

impl Setting {
    pub(super) const ALL: [Self; 12] = [
        Self::Startup,
        Self::Linger,
        Self::Launch,
        Self::SlowStart,
        Self::ExecutorMemory,
        Self::ExecutorVcores,
        Self::MinExecutors,
        Self::InitialExecutors,
        Self::MaxExecutors,
        Self::IdleTimeout,
        Self::BacklogTimeout,
        Self::Until,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Startup => "am_startup_s",
            Self::Linger => "am_linger_s",
            Self::Launch => "launch_s",
            Self::SlowStart => "slow_start",
            Self::ExecutorMemory => "executor_memory_mb",
            Self::ExecutorVcores => "executor_vcores",
            Self::MinExecutors => "min_executors",
            Self::InitialExecutors => "initial_executors",
            Self::MaxExecutors => "max_executors",
            Self::IdleTimeout => "idle_timeout_s",
            Self::BacklogTimeout => "backlog_timeout_s",
            Self::Until => "until_s",
        }
    }

    /// The one master that has it, or `None` if all do.
    pub(super) fn owner(self) -> Option<Kind> {
        match self {
            Self::Startup | Self::Linger | Self::Launch => None,
            Self::SlowStart => Some(Kind::MapReduce),
            Self::Until => Some(Kind::Service),
            _ => Some(Kind::Spark),
        }
    }

    /// Times are in milliseconds. Every whole number in these ranges is exact as an `f64`.
    fn read(self, row: &Row, index: usize) -> Result<f64, InputError> {
        let name = self.name();
        Ok(match self {
            Self::SlowStart => row.real(index, name)?,
            Self::ExecutorMemory | Self::ExecutorVcores => row.whole::<i64>(index, name, 1..=*AMOUNT.end())? as f64,
            Self::MinExecutors | Self::InitialExecutors | Self::MaxExecutors => {
                row.whole::<u32>(index, name, 0..=*INT.end())?.into()
            }
            Self::Until => row.seconds(index, name, INSTANT)? as f64,
            _ => row.seconds(index, name, SPAN)? as f64,
        })
    }
}

/// What the rows of one job have said of its master. Most say nothing, and then it takes no memory.
#[derive(Default)]
pub(super) struct MasterDraft(Option<Box<Said>>);

#[derive(Default)]
struct Said {
    size: Option<Option<Resources>>,
    kind: Option<Kind>,
    /// That of the row that gave the kind.
    offset: usize,
    /// Each with the offset of the row that gave it.
    settings: Vec<(Setting, f64, usize)>,
}

impl MasterDraft {
    pub(super) fn read(&mut self, cells: &Cells, options: &TraceOptions) -> Result<(), InputError> {
        let row = cells.row;
        if let Some(size) = cells.master_size(options)? {
            agree(row, "the master's size", &mut self.0.get_or_insert_default().size, Some(size))?;
        }
        let is_given = |&(index, _): &(usize, &str)| {
            row.cell(index).eq_ignore_ascii_case("none") || !says_nothing(row.cell(index))
        };
        if let Some((index, name)) = cells.filled(Column::Master).filter(is_given) {
            let choices = || {
                format!(
                    "give one of {}, or rename a column that means something else",
                    Kind::ALL.map(Kind::name).join(", ")
                )
            };
            let kind = Kind::named(row.cell(index)).ok_or_else(|| row.invalid(index, name, choices()))?;
            let said = self.0.get_or_insert_default();
            if said.kind.is_none() {
                said.offset = row.offset();
            }
            agree(row, name, &mut said.kind, Some(kind))?;
        }
        for (column, index, name) in cells.columns.iter() {
            if let Column::Setting(setting) = column
                && !says_nothing(row.cell(index))
            {
                let (said, value) = (self.0.get_or_insert_default(), setting.read(row, index)?);
                match said.get(setting) {
                    None => said.settings.push((setting, value, row.offset())),
                    mut earlier => agree(row, name, &mut earlier, Some(value))?,
                }
            }
        }
        Ok(())
    }

    /// Gives a job that has its stages its master.
    pub(super) fn apply(self, mut job: Job, source: &Source, options: &TraceOptions) -> Result<Job, InputError> {
        let said = self.0.map(|said| *said).unwrap_or_default();
        let kind = said.kind.unwrap_or(Kind::Stages);
        let refuse = |offset, cause: &str, remedy: &str| {
            source.error_at(offset, format_args!("the job {:?}: {cause}", excerpt(&job.name)), remedy)
        };
        for &(setting, _, offset) in &said.settings {
            if let Some(owner) = setting.owner().filter(|&owner| owner != kind).map(Kind::name) {
                let cause = format!("{} is a setting of {owner}, and its master is {}", setting.name(), kind.name());
                return Err(refuse(offset, &cause, &format!("leave the cell empty, or write {owner} under master")));
            }
        }
        let model = said.model(kind, &job);
        model.check(&job.stages).map_err(|(cause, remedy)| refuse(said.offset, cause, remedy))?;
        let time = |setting| said.get(setting).unwrap_or(0.0) as Millis;
        let overheads = Overheads::new(time(Setting::Startup), time(Setting::Linger), time(Setting::Launch));
        job.master = match (kind, said.size) {
            (Kind::Unmanaged, Some(Some(_))) => {
                return Err(refuse(said.offset, "its master is none, and yet has a size", "remove one of the two"));
            }
            (Kind::Unmanaged, _) => None,
            (_, size) => size.unwrap_or_else(|| Some(options.master.clone())),
        };
        // Setting either costs the job memory, even to the default.
        if model != MasterModel::default() {
            job = job.run_by(model);
        }
        if overheads != Overheads::default() {
            job = job.with_overheads(overheads);
        }
        Ok(job)
    }
}

impl Said {
    fn get(&self, wanted: Setting) -> Option<f64> {
        self.settings.iter().find(|&&(setting, ..)| setting == wanted).map(|&(_, value, _)| value)
    }

    fn model(&self, kind: Kind, job: &Job) -> MasterModel {
        match kind {
            Kind::Stages | Kind::Unmanaged => MasterModel::Stages,
            Kind::MapReduce => self
                .get(Setting::SlowStart)
                .map_or(MasterModel::MAP_REDUCE, |slow_start| MasterModel::MapReduce { slow_start }),
            Kind::Spark => MasterModel::Spark(self.spark(&job.stages)),
            Kind::Service => MasterModel::Service { until: self.get(Setting::Until).map(|until| until as Millis) },
            Kind::Rigid => MasterModel::Rigid,
        }
    }

    fn spark(&self, stages: &[Stage]) -> Spark {
        let usual = Spark::new(self.executor(stages));
        let count = |setting, usual| self.get(setting).map_or(usual, |count| count as u32);
        let time = |setting, usual| self.get(setting).map_or(usual, |time| time as Millis);
        Spark {
            min_executors: count(Setting::MinExecutors, usual.min_executors),
            initial_executors: count(Setting::InitialExecutors, usual.initial_executors),
            max_executors: count(Setting::MaxExecutors, usual.max_executors),
            backlog_timeout: time(Setting::BacklogTimeout, usual.backlog_timeout),
            idle_timeout: time(Setting::IdleTimeout, usual.idle_timeout),
            ..usual
        }
    }

    /// Unless its size is given, it has the vcores of one task, and room for all that it runs at once in any stage.
    fn executor(&self, stages: &[Stage]) -> Resources {
        let largest =
            |stage: &Stage| stage.tasks.iter().fold(Resources::new(0, 1), |most, tasks| most.max(&tasks.size));
        let of_one_task = stages.iter().map(|stage| largest(stage).vcores()).fold(1, i64::max);
        let vcores = self.get(Setting::ExecutorVcores).map_or(of_one_task, |vcores| vcores as i64);
        let full = stages.iter().map(largest).fold(Resources::ZERO, |most, task| {
            let at_once = vcores / task.vcores();
            most.max(&task.map(|amount| amount.saturating_mul(at_once).min(Resources::MAX_AMOUNT)))
        });
        let memory = self.get(Setting::ExecutorMemory).map_or(full.memory(), |memory| memory as i64);
        full.with(Resources::MEMORY, memory).with(Resources::VCORES, vcores)
    }
}
