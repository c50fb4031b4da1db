//! The figures of goals, for people.

use super::units::{count, duration};
use crate::experiment::{Goal, GoalResult};

impl Goal {
    pub(super) fn show(&self, value: Option<u64>) -> String {
        match value {
            Some(value) if self.is_time() => duration(value),
            Some(value) => count(value),
            None => "never".to_owned(),
        }
    }
}

impl GoalResult {
    /// How many of these values miss it.
    pub(super) fn misses(&self, values: &[Option<u64>]) -> usize {
        values.iter().filter(|&&value| !self.goal.is_met_by(value)).count()
    }

    /// The highest of these values, or `None` if one is missing.
    pub(super) fn worst(values: &[Option<u64>]) -> Option<u64> {
        values.iter().try_fold(0, |worst, &value| Some(value?.max(worst)))
    }
}
