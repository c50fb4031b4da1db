//! The cases of a sweep: every combination of some values.

use std::fmt;
use std::path::PathBuf;

use crate::formats::{Diagnostic, Finding, InputError, Severity};

pub(crate) const MAX_CASES: usize = 100_000;

/// What an axis varies. Its values are text, as in a sweep file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Knob {
    /// A file of nodes, or a number to which the scenario's cluster is [scaled](crate::workload::resize_cluster).
    Nodes,
    /// Their size, such as `65536 mb, 16 vcores`.
    NodeSize,
    /// The seed.
    Seed,
    /// The [name](crate::policy::AppPolicy::name) of the policy of every leaf.
    Policy,
    /// A site property, by its key.
    Site(String),
    /// An element of the allocation file.
    Queue {
        /// The queue's full name.
        queue: String,
        /// Such as `weight`.
        element: String,
    },
    /// The factor for [`Workload::scale_load`](crate::workload::Workload::scale_load).
    Load,
    /// The [release](crate::config::Release) of Hadoop to follow, such as `3.3`.
    Hadoop,
}

/// One thing that is varied, and its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub(crate) knob: Knob,
    pub(crate) values: Vec<String>,
    /// The file and line that it was read from.
    pub(crate) origin: Option<(String, usize)>,
    /// Where the paths among its values start from.
    pub(crate) folder: PathBuf,
}

impl Axis {
    /// What it varies.
    pub fn knob(&self) -> &Knob {
        &self.knob
    }

    /// An error at the place where it was given.
    pub(super) fn error(&self, cause: impl fmt::Display, remedy: &str) -> InputError {
        match &self.origin {
            Some((file, line)) => InputError::new(file, cause, remedy).at_line(*line),
            None => InputError::new(self.title(), cause, remedy),
        }
    }

    /// A warning at that place.
    pub(super) fn warning(&self, finding: &Finding) -> Diagnostic {
        let InputError { file, line, .. } = self.error("", "");
        Diagnostic { severity: Severity::Warning, file: Some(file), line, ..finding.into() }
    }

    /// That place, for a reader that takes only a name.
    pub(super) fn place(&self) -> String {
        self.origin.as_ref().map_or_else(|| self.title(), |(file, line)| format!("{file}:{line}"))
    }

    /// The title of its column.
    pub fn title(&self) -> String {
        match &self.knob {
            Knob::Nodes => "nodes".to_owned(),
            Knob::NodeSize => "node_size".to_owned(),
            Knob::Seed => "seed".to_owned(),
            Knob::Policy => "policy".to_owned(),
            Knob::Load => "load".to_owned(),
            Knob::Hadoop => "hadoop".to_owned(),
            Knob::Site(key) => key.clone(),
            Knob::Queue { queue, element } => format!("{queue}.{element}"),
        }
    }
}

/// Cases count from 0, and the last axis varies fastest. With no axis there is one case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    pub(crate) axes: Vec<Axis>,
}

impl Grid {
    /// Adds an axis after those so far.
    #[must_use]
    pub fn vary(mut self, knob: Knob, values: impl IntoIterator<Item = impl ToString>) -> Self {
        let values = values.into_iter().map(|value| value.to_string()).collect();
        self.axes.push(Axis { knob, values, origin: None, folder: PathBuf::new() });
        self
    }

    /// In the order in which they were added.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// How many cases there are.
    pub fn cases(&self) -> usize {
        self.axes.iter().fold(1, |cases, axis| cases.saturating_mul(axis.values.len()))
    }

    /// Each axis, with its value in this case. Nothing if there is no such case.
    pub fn values(&self, case: usize) -> impl Iterator<Item = (&Axis, &str)> {
        self.axes.iter().filter(move |_| case < self.cases()).scan(self.cases(), move |stride, axis| {
            *stride = (*stride / axis.values.len()).max(1);
            Some((axis, axis.values[case / *stride % axis.values.len()].as_str()))
        })
    }

    pub(super) fn axis(&self, knob: &Knob) -> Option<&Axis> {
        self.axes.iter().find(|axis| axis.knob == *knob)
    }

    pub(super) fn value(&self, case: usize, knob: &Knob) -> Option<&str> {
        self.values(case).find(|(axis, _)| axis.knob == *knob).map(|(_, value)| value)
    }

    /// Such as `case 3 (nodes = 40, seed = 1)`.
    pub fn describe(&self, case: usize) -> String {
        let values: Vec<String> =
            self.values(case).map(|(axis, value)| format!("{} = {value}", axis.title())).collect();
        format!("case {} ({})", case.saturating_add(1), values.join(", "))
    }

    /// The same for the first of so many cases.
    pub(crate) fn describe_some(&self, first: usize, count: usize) -> String {
        match count {
            0 | 1 => self.describe(first),
            _ => format!("{} and {} more", self.describe(first), count - 1),
        }
    }
}
