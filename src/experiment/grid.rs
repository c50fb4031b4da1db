//! The cases of a sweep: every combination of some values.

use std::str::FromStr;

/// What an axis varies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Knob {
    Nodes,
    NodeSize,
    Seed,
    Site(String),
    /// An element of the queue with this full name.
    Queue {
        queue: String,
        element: String,
    },
}

#[derive(Debug)]
pub(crate) struct Axis {
    pub(crate) knob: Knob,
    /// At least one, and no two alike.
    pub(crate) values: Vec<String>,
    /// Where it starts in the sweep file.
    pub(crate) offset: usize,
}

impl Axis {
    /// The title of its column.
    pub(crate) fn title(&self) -> String {
        match &self.knob {
            Knob::Nodes => "nodes".to_owned(),
            Knob::NodeSize => "node_size".to_owned(),
            Knob::Seed => "seed".to_owned(),
            Knob::Site(key) => key.clone(),
            Knob::Queue { queue, element } => format!("{queue}.{element}"),
        }
    }
}

/// Cases count from 0, and the last axis varies fastest. With no axis there is one case.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub(crate) axes: Vec<Axis>,
}

impl Grid {
    pub(crate) fn cases(&self) -> usize {
        self.axes.iter().fold(1, |cases, axis| cases.saturating_mul(axis.values.len()))
    }

    /// Each axis, with its value in this case.
    pub(crate) fn values(&self, case: usize) -> impl Iterator<Item = (&Axis, &str)> {
        self.axes.iter().scan(self.cases(), move |stride, axis| {
            *stride /= axis.values.len();
            Some((axis, axis.values[case / *stride % axis.values.len()].as_str()))
        })
    }

    /// Such as `case 3 (nodes = 40, seed = 1)`.
    pub(crate) fn describe(&self, case: usize) -> String {
        let values: Vec<String> =
            self.values(case).map(|(axis, value)| format!("{} = {value}", axis.title())).collect();
        format!("case {} ({})", case + 1, values.join(", "))
    }
}

/// One of several parts of a grid, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };

    /// Cases are dealt out in turn, since neighbours tend to cost the same.
    pub(crate) fn cases(self, grid: &Grid) -> Vec<usize> {
        (self.index..grid.cases()).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(one, all)| one.parse::<usize>().ok().zip(all.parse().ok()));
        let shard = numbers.filter(|&(one, all)| (1..=all).contains(&one));
        shard.map(|(one, count)| Self { index: one - 1, count }).ok_or("write I/N with I from 1 to N, such as 2/8")
    }
}
