//! Findings about the site's settings beside the sizes of the nodes.

use super::Site;
use super::settings::fair;
use crate::config::{Assignment, Change, Settings};
use crate::formats::allocations::amounts::{above, held_by, shown, shown_whole};
use crate::formats::finding::{Code, Finding};
use crate::model::{NodeSpec, Resources};

impl Site {
    /// Whether it is the ResourceManager's own, so that what it leaves out has Hadoop's default.
    pub(crate) fn has_scheduler_settings(&self) -> bool {
        ["yarn.scheduler.", "yarn.resourcemanager."].iter().any(|prefix| self.keys_under(prefix).next().is_some())
    }

    /// Allocation limits that these nodes cannot meet.
    pub(crate) fn node_findings(&self, settings: &Settings, nodes: &[NodeSpec]) -> Vec<Finding> {
        let (minimum, maximum) = (settings.minimum_allocation(), settings.maximum_allocation());
        let (least, mut findings) = (Resources::new(minimum.memory(), minimum.vcores()), Vec::new());
        let too_small: Vec<&NodeSpec> =
            nodes.iter().filter(|node| !node.capacity.is_zero() && !least.fits_in(&node.capacity)).collect();
        if let Some(node) = too_small.first() {
            let short = above(&least, &node.capacity, settings);
            let (key, has) = (self.limit_key("minimum", short[0], settings), shown(&node.capacity, short, settings));
            let message = format!(
                "the minimum allocation of {least} is more than {} of the {} nodes have, such as one of {has}, and a \
                 ResourceManager turns those away",
                too_small.len(),
                nodes.len()
            );
            findings.push(self.at(
                &key,
                Finding::new(Code::NodeBelowMinimum, message, format!("lower {key}, or give those nodes more")),
            ));
        }
        let largest = nodes.iter().fold(Resources::ZERO, |most, node| most.max(&node.capacity));
        for index in above(&maximum, &largest, settings) {
            let key = self.limit_key("maximum", index, settings);
            if self.get(&key).is_some() && largest.get(index) >= minimum.get(index).max(1) {
                let [limit, most] = [&maximum, &largest].map(|amounts| shown(amounts, [index], settings));
                let message = format!("{key} is {limit}, and is never reached: the largest node has {most}");
                let finding = Finding::new(
                    Code::LimitNeverReached,
                    message,
                    format!("lower it to {most}, unless larger nodes will come"),
                );
                findings.push(self.at(&key, finding));
            }
        }
        findings
    }

    /// That one heartbeat may fill a node, if nothing holds it to a part of one. `example` names some tasks, and has
    /// their size and number.
    pub(crate) fn one_node_takes_all<'a, Name: FnOnce() -> String>(
        &self,
        settings: &Settings,
        nodes: &[NodeSpec],
        examples: impl Iterator<Item = (Name, &'a Resources, u32)>,
    ) -> Option<Finding> {
        let node = nodes.iter().map(|node| &node.capacity).max_by_key(|size| (size.memory(), size.vcores()))?;
        let smallest = settings.minimum_allocation().max(&Resources::new(1, 0));
        let (most, cause) = match settings.assignment {
            Assignment::Unlimited => (u64::MAX, "no limit".to_owned()),
            // Hadoop's own limit is half of what is free.
            Assignment::AtMost(most) if u64::from(most) * 2 > held_by(node, &smallest) => {
                (most.into(), format!("a max.assign of {most}"))
            }
            _ => return None,
        };
        let increments: Resources = settings.resource_types.iter().map(|kind| kind.increment).collect();
        let round_up =
            |amount: i64, step: i64| amount.cast_unsigned().next_multiple_of(step.max(1).cast_unsigned()).cast_signed();
        let rounded = |size: &Resources| size.max(&smallest).zip(&increments, round_up);
        let on_one = |size: &Resources, count: u32| held_by(node, &rounded(size)).min(count.into()).min(most);
        let (name, size, count) = examples.min_by_key(|(_, size, count)| std::cmp::Reverse(on_one(size, *count)))?;
        let taken = Some(on_one(size, count)).filter(|&taken| taken > 1)?;
        let message = format!(
            "assignmultiple has {cause}, so one heartbeat can put {taken} {} ({} each) on one node while \
             others are idle",
            name(),
            shown_whole(&rounded(size), settings)
        );
        let remedy = match settings.release.has(Change::ChildLimits) {
            true => format!(
                "to spread them, set {} to a few, or {} to true",
                fair("max.assign"),
                fair("dynamic.max.assign")
            ),
            false => format!("to spread them, set {} to a few", fair("max.assign")),
        };
        Some(self.at(&fair("assignmultiple"), Finding::new(Code::OneNodeTakesAll, message, remedy)))
    }

    /// The property that gives an allocation limit.
    fn limit_key(&self, limit: &str, index: usize, settings: &Settings) -> String {
        let typed = format!("yarn.resource-types.{}.{limit}-allocation", settings.resource_types[index].name);
        let older = ["mb", "vcores"].get(index).filter(|_| self.get(&typed).is_none());
        older.map_or(typed, |suffix| format!("yarn.scheduler.{limit}-allocation-{suffix}"))
    }

    fn at(&self, key: &str, finding: Finding) -> Finding {
        finding.about(key).at(self.properties.get(key).map(|property| property.span.clone()))
    }
}
