//! Time by cause.

use smallvec::SmallVec;

use crate::model::Millis;
use crate::scheduler::cause::WaitCause;

/// Each cause that has cost some time, in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Times(SmallVec<[(WaitCause, Millis); 2]>);

impl Times {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (WaitCause, Millis)> + '_ {
        self.0.iter().copied()
    }

    pub(super) fn of(&self, cause: WaitCause) -> Millis {
        self.iter().find(|&(other, _)| other == cause).map_or(0, |(_, time)| time)
    }

    pub(super) fn add(&mut self, cause: WaitCause, time: Millis) {
        match self.0.iter_mut().find(|(other, _)| *other == cause) {
            Some((_, sum)) => *sum += time,
            None if time > 0 => self.0.push((cause, time)),
            None => {}
        }
    }

    /// By cause, for an order that does not depend on when the time was added.
    pub(super) fn sort(&mut self) {
        self.0.sort_unstable();
    }
}
