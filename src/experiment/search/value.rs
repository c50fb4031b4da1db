//! The values that a search gives to settings: how they are spelt, and what lies between two.

use crate::config::{Limit, PolicyName, Settings};
use crate::model::Resources;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::experiment) enum Value {
    Flag(bool),
    Policy(PolicyName),
    Whole(u64),
    Decimal(f32),
    Size(Limit),
}

impl Value {
    pub(super) fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(whole) => Some(whole as f64),
            Self::Decimal(decimal) => Some(decimal.into()),
            Self::Flag(_) | Self::Policy(_) | Self::Size(_) => None,
        }
    }

    /// In a form that this release of Hadoop reads.
    pub(super) fn spelt(&self, settings: &Settings) -> String {
        match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Policy(policy) => policy.to_string(),
            Self::Whole(whole) => whole.to_string(),
            Self::Decimal(decimal) => decimal.to_string(),
            Self::Size(limit) => limit.spelt(settings),
        }
    }

    /// A round value this part of the way from `start` to itself, by ratio where neither is zero.
    pub(super) fn part_way_from(&self, start: &Self, part: f64) -> Option<Self> {
        let between = |from: f64, to: f64| match from > 0.0 && to > 0.0 {
            _ if from == to => to,
            true => round(from * (to / from).powf(part)),
            false => round(from + (to - from) * part),
        };
        Some(match (start, self) {
            (&Self::Whole(from), &Self::Whole(to)) => Self::Whole(between(from as f64, to as f64).round() as u64),
            (&Self::Decimal(from), &Self::Decimal(to)) if from >= 0.0 && to >= 0.0 => {
                Self::Decimal(between(from.into(), to.into()) as f32)
            }
            (Self::Size(Limit::Fractions(from)), Self::Size(Limit::Fractions(to))) => {
                let start = |index: usize| from.get(index).or(from.last()).copied().unwrap_or(1.0);
                let parts = to.iter().enumerate().map(|(index, &to)| between(start(index), to));
                Self::Size(Limit::Fractions(parts.collect()))
            }
            (Self::Size(Limit::Amounts(from)), Self::Size(Limit::Amounts(to))) => {
                let amounts = from.iter().zip(to).enumerate().map(|(index, (&from, &to))| {
                    let amount = round_amount(index, between(from as f64, to as f64));
                    // A maximum that cut only some of its resources would hold only for containers of today's shape.
                    Some(amount.clamp(from.min(to), from.max(to))).filter(|&amount| amount != from || to >= from)
                });
                Self::Size(Limit::Amounts(amounts.collect::<Option<_>>()?))
            }
            _ => return None,
        })
    }
}

/// To two significant figures, as a person would write it.
pub(super) fn round(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// An amount of this resource, rounded up to two significant figures. Memory is counted in GB.
pub(super) fn round_amount(resource: usize, amount: f64) -> i64 {
    let unit = if resource == Resources::MEMORY { 1_024.0 } else { 1.0 };
    let step = unit * 10_f64.powi((amount / unit).max(10.0).log10() as i32 - 1);
    ((amount / step).ceil() * step) as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{QueueConfig, ResourceType};
    use crate::formats::allocations::set_queue_setting;

    #[test]
    fn a_size_reads_back_as_what_was_spelt() {
        let mut with_gpus = Settings::default();
        with_gpus.resource_types.push(ResourceType::new("yarn.io/gpu"));
        let amounts = [vec![4_096, 2, 0], vec![4_096, 2, 3], vec![4_096, 2, i64::MAX], vec![1 << 40, 2, 0]];
        let fractions = [vec![0.07], vec![0.5, 0.25, 0.0], vec![0.5, 0.25, 0.75]];
        let cluster = Resources::new(100_000, 1_000).with(2, 100);
        for limit in amounts.map(Limit::Amounts).into_iter().chain(fractions.map(Limit::Fractions)) {
            let (text, mut queue) = (limit.spelt(&with_gpus), QueueConfig::default());
            set_queue_setting(&mut queue, &with_gpus, "maxResources", &text).unwrap();
            assert_eq!(queue.max_resources.unwrap().resolve(&cluster, 3), limit.resolve(&cluster, 3), "{text}");
        }
    }

    #[test]
    fn a_value_between_two_is_round_and_leaves_alone_what_does_not_change() {
        let size = |memory, vcores| Value::Size(Limit::Amounts(vec![memory, vcores]));
        assert_eq!(size(4_000_001, 6_400).part_way_from(&size(4_000_001, 900), 0.5), Some(size(4_000_001, 2_400)));
        assert_eq!(Value::Decimal(1.0).part_way_from(&Value::Decimal(0.1), 0.5), Some(Value::Decimal(0.32)));
        assert_eq!(size(39_936, 36).part_way_from(&size(40_960, 40), 0.5), None);
        assert_eq!(Value::Whole(40).part_way_from(&Value::Whole(0), 0.25), Some(Value::Whole(10)));
    }
}
