//! One row of `batch_task.csv`: a task, whose instances are what we call tasks.

use std::ops::RangeInclusive;

use super::layout::Layout;
use crate::formats::InputError;
use crate::formats::number::{COUNT, SPAN};
use crate::formats::table::Row;
use crate::model::{Millis, Resources};

/// `plan_mem` is a percentage of a machine whose size is not published. At this many MB for one
/// percent, the commonest values (0.2, 0.39, 0.59) come to 1, 2 and 3 GB or just under.
pub(super) const MB_PER_PERCENT: f64 = 5_120.0;
/// The published names are cut off at this many characters, even in the middle of a number.
const LONGEST_NAME: usize = 50;

pub(super) struct Task {
    pub(super) name: Box<str>,
    /// `None` if the row does not show that it ran.
    pub(super) run: Option<Run>,
}

pub(super) struct Run {
    pub(super) instances: u32,
    pub(super) start: Millis,
    pub(super) end: Millis,
    /// `None` where the plan is missing, or has one of the trace's marks for a bad value.
    memory: Option<i64>,
    vcores: Option<i64>,
}

impl Task {
    pub(super) fn read(row: &Row, layout: &Layout) -> Result<Self, InputError> {
        let filled = |column: usize| Some(column).filter(|&column| !row.cell(column).is_empty());
        let real = |column, name| filled(column).map(|column| row.real(column, name)).transpose();
        let time = |column, name| match real(column, name)? {
            Some(0.0..) => row.seconds(column, name, SPAN).map(Some),
            _ => Ok(None),
        };
        let plan = |column, name, valid: RangeInclusive<f64>| {
            real(column, name).map(|amount| amount.filter(|amount| valid.contains(amount)))
        };
        let instances = filled(layout.instances).map(|column| row.whole(column, "instance_num", 0..=*COUNT.end()));
        let instances = instances.transpose()?.filter(|&count: &u32| count > 0);
        let times = time(layout.start, "start_time")?.zip(time(layout.end, "end_time")?);
        // A task that had not ended has an end of 0.
        let times = times.filter(|&(start, end)| end > 0 && end >= start);
        let memory = plan(layout.memory, "plan_mem", 0.0..=100.0)?.map(|part| (part * MB_PER_PERCENT).round() as i64);
        let vcores = plan(layout.cpu, "plan_cpu", 0.0..=f64::MAX)?.map(|percent| (percent / 100.0).ceil() as i64);
        let run = instances.zip(times).map(|(instances, (start, end))| Run { instances, start, end, memory, vcores });
        Ok(Self { name: row.cell(layout.task).into(), run })
    }

    /// 3 for `J3_1_2`. A name such as `task_Nzg3` or `MergeTask` has none, and no part in the graph.
    pub(super) fn number(&self) -> Option<u32> {
        let own = self.name.split('_').next()?;
        own.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).parse().ok()
    }

    /// 1 and 2 for `J3_1_2`. Real names may have a part that is no number.
    pub(super) fn parents(&self) -> impl Iterator<Item = u32> {
        let is_in_graph = self.number().is_some();
        let mut parts = self.name.split('_');
        if self.is_cut() {
            parts.next_back();
        }
        parts.skip(1).filter(move |_| is_in_graph).filter_map(|part| part.parse().ok())
    }

    pub(super) fn is_cut(&self) -> bool {
        self.name.len() == LONGEST_NAME && self.number().is_some()
    }
}

impl Run {
    pub(super) fn has_plan(&self) -> bool {
        self.memory.is_some() && self.vcores.is_some()
    }

    pub(super) fn size(&self, usual: &Resources) -> Resources {
        Resources::new(self.memory.unwrap_or(usual.memory()).max(1), self.vcores.unwrap_or(usual.vcores()).max(1))
    }
}
