//! Upper limits on resources.

use serde::{Deserialize, Serialize};

use super::{Change, Settings};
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

    /// As an allocation file of this release has it, in the oldest form that can hold it.
    pub(crate) fn spelt(&self, settings: &Settings) -> String {
        let can_name = settings.release.has(Change::AmountsByName);
        match self {
            Self::Amounts(_) => {
                let amounts = self.resolve(&Resources::ZERO, settings.resource_count());
                // The form that every release reads holds 32 bits, and none of a custom resource.
                let [memory, vcores] = [amounts.memory(), amounts.vcores()].map(|amount| amount.min(i32::MAX.into()));
                if !can_name || amounts == Resources::new(memory, vcores) {
                    return format!("{memory} mb, {vcores} vcores");
                }
            }
            Self::Fractions(parts) => match parts.as_slice() {
                [first, rest @ ..] if rest.iter().all(|part| part == first) => return percent(parts, 0),
                [_, _, custom @ ..] if !can_name || custom.iter().all(|&part| part == 0.0) => {
                    return format!("{} memory, {} cpu", percent(parts, 0), percent(parts, 1));
                }
                _ => {}
            },
        }
        self.spelt_by_name(settings)
    }

    /// Such as `memory-mb=4096, vcores=2`.
    pub(crate) fn spelt_by_name(&self, settings: &Settings) -> String {
        let amount = |index: usize| match self {
            Self::Fractions(parts) => Some(percent(parts, index)),
            Self::Amounts(amounts) => match amounts.get(index).copied().unwrap_or(i64::MAX) {
                // Hadoop allows no vcores where they are left out, and keeps them in 32 bits.
                amount if index == Resources::VCORES => Some(amount.min(i32::MAX.into()).to_string()),
                i64::MAX => None,
                amount => Some(amount.to_string()),
            },
        };
        let named = |(index, name): (usize, &str)| Some(format!("{name}={}", amount(index)?));
        settings.resource_names().enumerate().filter_map(named).collect::<Vec<_>>().join(", ")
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

fn percent(parts: &[f64], index: usize) -> String {
    format!("{}%", (parts.get(index).or(parts.last()).unwrap_or(&1.0) * 1e11).round() / 1e9)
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
