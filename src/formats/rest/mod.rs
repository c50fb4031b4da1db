//! Saved replies of the ResourceManager's and history servers' REST interfaces, as plain data.

mod apps;
#[cfg(feature = "cli")]
mod logs;
mod nodes;
#[cfg(feature = "cli")]
mod scheduler;
mod summary;
#[cfg(all(test, feature = "cli"))]
mod tests;

pub(crate) use apps::{App, read_apps};
pub(crate) use nodes::Node;
pub(super) use nodes::nodes_in;
pub(crate) use summary::parse_summary;
#[cfg(feature = "cli")]
pub(crate) use {
    logs::{ContainerLogs, LogFile, read_container_logs},
    nodes::read_nodes,
    scheduler::{Queue, read_scheduler},
};

use super::InputError;
use super::json::{Document, Object, Value};
use super::kind::Kind;
use super::number::AMOUNT;
use crate::config::Settings;
use crate::model::Resources;

/// The range of a figure that the ResourceManager sets to -1 or 0 where it has none.
const FIGURE: std::ops::RangeInclusive<i64> = i64::MIN..=i64::MAX;

/// Amounts as a reply gives them, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Amounts {
    pub(crate) memory_mb: i64,
    pub(crate) vcores: i64,
    /// The custom resources that are not zero, in the ResourceManager's units.
    pub(crate) custom: Vec<(String, i64)>,
}

impl Amounts {
    /// The vector under these settings, without the resources that they do not declare.
    pub(crate) fn resources(&self, settings: &Settings) -> Resources {
        let declared = self.custom.iter().filter_map(|(name, amount)| Some((settings.resource_index(name)?, *amount)));
        declared.fold(Resources::new(self.memory_mb, self.vcores), |size, (index, amount)| size.with(index, amount))
    }

    /// Reads Hadoop's `ResourceInfo`. What is free on a node that has shrunk is negative.
    fn read(value: Value) -> Result<Self, InputError> {
        let object = value.object()?;
        let mut custom = Vec::new();
        for_each_in(&object, "resourceInformations", "resourceInformation", |entry| {
            let (name, amount) = (entry.require("name")?.text()?, signed_amount(entry, "value")?.unwrap_or(0));
            if amount != 0 && name != "memory-mb" && name != "vcores" && custom.len() < Resources::MAX_WIDTH {
                custom.push((name.into_owned(), amount));
            }
            Ok(())
        })?;
        let amount = |key| signed_amount(&object, key).map(Option::unwrap_or_default);
        // Before Hadoop 3, a request calls its vcores `virtualCores`.
        let vcores = amount(if object.has("vCores") { "vCores" } else { "virtualCores" })?;
        Ok(Self { memory_mb: amount("memory")?, vcores, custom })
    }
}

fn signed_amount(object: &Object, key: &str) -> Result<Option<i64>, InputError> {
    object.whole(key, -AMOUNT.end()..=*AMOUNT.end())
}

/// Visits the list `{plural: {singular: [...]}}`, either level of which may be left out.
fn for_each_in(
    holder: &Object,
    plural: &str,
    singular: &str,
    mut visit: impl FnMut(&Object) -> Result<(), InputError>,
) -> Result<(), InputError> {
    for entry in holder.list(plural)?.chain(holder.list(singular)?) {
        let entry = entry?;
        if entry.has(singular) {
            entry.list(singular)?.try_for_each(|inner| visit(&inner?))?;
        } else {
            visit(&entry)?;
        }
    }
    Ok(())
}

/// Visits the entries of each reply in a file, or the bare entries that `jq` leaves of one.
fn for_each_entry(
    document: &Document,
    kind: Kind,
    (plural, singular): (&str, &str),
    mut visit: impl FnMut(&Object) -> Result<(), InputError>,
) -> Result<(), InputError> {
    document.objects().try_for_each(|reply| {
        let reply = reply?;
        Kind::expect(&reply, kind)?;
        if reply.has(plural) || reply.has(singular) {
            for_each_in(&reply, plural, singular, &mut visit)
        } else {
            visit(&reply)
        }
    })
}

/// Refuses one more entry in a list that has `most` already.
fn check_room<T>(list: &[T], most: u64, entry: &Object, what: &str) -> Result<(), InputError> {
    if (list.len() as u64) < most {
        return Ok(());
    }
    Err(entry.error(format_args!("there are more than {most} {what}"), "ask the server for fewer"))
}
