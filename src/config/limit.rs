//! Upper limits on resources.

use serde::{Deserialize, Serialize};

use crate::model::Resources;

/// An upper limit on each resource, fixed or following the size of the cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// An amount for each resource in turn. Those past the end, or at `i64::MAX`, have no limit.
    Amounts(Vec<i64>),
    /// A part of the cluster for each resource in turn, 1.0 being all of it. Those past the end
    /// take the last part given.
    Fractions(Vec<f64>),
}

impl Limit {
    /// The same percentage of every resource of the cluster.
    pub fn percent(percent: f64) -> Self {
        Self::Fractions(vec![percent / 100.0])
    }

    /// The limit in a cluster of this size that has `resource_count` kinds of resource.
    pub fn resolve(&self, cluster: &Resources, resource_count: usize) -> Resources {
        let amount = |index: usize| match self {
            Self::Amounts(amounts) => amounts.get(index).copied().unwrap_or(i64::MAX),
            Self::Fractions(parts) => {
                (cluster.get(index) as f64 * parts.get(index).or(parts.last()).unwrap_or(&1.0)) as i64
            }
        };
        (0..resource_count.min(Resources::MAX_WIDTH)).map(amount).collect()
    }

    pub(super) fn is_valid(&self, resource_count: usize) -> bool {
        match self {
            Self::Amounts(amounts) => amounts.len() <= resource_count && amounts.iter().all(|&amount| amount >= 0),
            Self::Fractions(parts) => {
                parts.len() <= resource_count && parts.iter().all(|part| part.is_finite() && *part >= 0.0)
            }
        }
    }
}

/// No limit on anything.
impl Default for Limit {
    fn default() -> Self {
        Self::Amounts(Vec::new())
    }
}

/// Limits the components up to the last that is not zero, and at least memory and vcores.
impl From<Resources> for Limit {
    fn from(amounts: Resources) -> Self {
        Self::Amounts(amounts.into())
    }
}

/// A limit of running applications, unless it is Hadoop's number for none.
#[cfg(feature = "config-files")]
pub(crate) fn limited(apps: Option<u32>) -> Option<u32> {
    apps.filter(|&limit| limit < i32::MAX.unsigned_abs())
}
