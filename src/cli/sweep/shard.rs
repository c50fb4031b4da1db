//! The part of a sweep that one machine runs.

use std::str::FromStr;

/// One of several parts of a grid, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    /// Cases are dealt out in turn, since neighbours tend to cost the same.
    pub(super) fn cases(self, all: usize) -> Vec<usize> {
        (self.index..all).step_by(self.count).collect()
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
