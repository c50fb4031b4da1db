//! Counts the odd records of a public trace, which has too many of them to refuse or to list.

use std::collections::BTreeMap;

/// How often each remark applied.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    pub(super) fn add(&mut self, remark: &'static str, count: usize) {
        if count > 0 {
            *self.0.entry(remark).or_default() += count;
        }
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(remark, count)| format!("{remark}: {count}"))
    }
}
