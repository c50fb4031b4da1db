//! Tasks that have yet to run, for a master whose containers take any task.

use std::collections::VecDeque;

/// First in, first out. A task is known by its group, which is one [`Tasks`](crate::workload::Tasks).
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

    /// The group of the next task.
    pub(super) fn first(&self) -> Option<usize> {
        self.batches.front().map(|&(group, _)| group)
    }

    /// Takes at most so many tasks of the [first](Self::first) group, and returns how many.
    pub(super) fn take(&mut self, most: u32) -> u32 {
        let Some((_, left)) = self.batches.front_mut() else { return 0 };
        let taken = most.min(*left);
        *left -= taken;
        self.len -= taken;
        self.batches.pop_front_if(|(_, left)| *left == 0);
        taken
    }
}
