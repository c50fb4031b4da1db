//! Tasks that have yet to run, for a master whose containers take any task.

use std::collections::VecDeque;

/// First in, first out. A task is known by its group: its index among the [`Tasks`](crate::workload::Tasks) of its stage.
#[derive(Clone, Debug, Default)]
pub(super) struct Pool {
    /// Groups, each with a count above zero.
    batches: VecDeque<(usize, u32)>,
    len: u32,
}

impl Pool {
    pub(super) fn len(&self) -> u32 {
        self.len
    }

    pub(super) fn push(&mut self, group: usize, count: u32) {
        self.batches.extend((count > 0).then_some((group, count)));
        self.len += count;
    }

    /// Takes at most so many tasks, all of one group. `most` is not zero.
    pub(super) fn take(&mut self, most: u32) -> Option<(usize, u32)> {
        let (group, left) = self.batches.front_mut()?;
        let taken = (*group, most.min(*left));
        *left -= taken.1;
        self.len -= taken.1;
        self.batches.pop_front_if(|(_, left)| *left == 0);
        Some(taken)
    }
}
