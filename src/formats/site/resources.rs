//! Resource types, their allocation limits, and the size of a node.

use super::Site;
use crate::config::{Change, ResourceType, Settings};
use crate::formats::finding::quoted;
use crate::formats::{InputError, java, units};
use crate::model::Resources;

pub(super) const TYPES: &str = "yarn.resource-types";

fn type_key(name: &str, part: &str) -> String {
    format!("{TYPES}.{name}.{part}")
}

impl Site {
    pub(super) fn resource_types(&self) -> Result<Vec<ResourceType>, InputError> {
        let mut types = Settings::default().resource_types;
        if !self.release.has(Change::ChildLimits) {
            types[Resources::VCORES].maximum = 32;
        }
        for (kind, suffix) in types.iter_mut().zip(["mb", "vcores"]) {
            self.read_older_limits(kind, suffix)?;
        }
        let listed = self.get(TYPES).unwrap_or_default();
        for name in listed.split(',').map(java::trim).filter(|name| !name.is_empty()) {
            let refuse =
                |fault: &str, remedy: &str| Err(self.error(TYPES, format_args!("{} {fault}", quoted(name)), remedy));
            if name == "memory" || types.iter().any(|known| known.name == name) {
                return refuse("is built in, or listed twice", "remove it from the list");
            } else if !is_resource_name(name) {
                return refuse(
                    "is not a resource name",
                    "use a letter, then letters, digits and _.-, after any domain/",
                );
            } else if types.len() == Resources::MAX_WIDTH {
                return refuse("is past the limit of 1024 resource types", "list fewer");
            }
            let units_key = type_key(name, "units");
            let units = self.get(&units_key).unwrap_or_default();
            units::check(&units).map_err(|fault| self.error(&units_key, fault, "use one of those, or none"))?;
            if !units.is_empty() && matches!(name, "yarn.io/gpu" | "yarn.io/fpga") {
                return Err(self.error(&units_key, "Hadoop counts these devices with no unit", "leave it empty"));
            }
            let kind_key = type_key(name, "type");
            if self.get(&kind_key).is_some_and(|kind| kind != "COUNTABLE") {
                return Err(self.error(&kind_key, "Hadoop has no such type", "write COUNTABLE"));
            }
            types.push(ResourceType { units, ..ResourceType::new(name) });
        }
        for (index, kind) in types.iter_mut().enumerate() {
            self.read_limits(kind, index <= Resources::VCORES)?;
        }
        Ok(types)
    }

    /// The keys for memory and vcores that are older than resource types.
    fn read_older_limits(&self, kind: &mut ResourceType, suffix: &str) -> Result<(), InputError> {
        let key = |limit: &str| format!("yarn.scheduler.{limit}-allocation-{suffix}");
        kind.minimum = self.int(&key("minimum"))?.map_or(kind.minimum, i64::from);
        kind.maximum = self.int(&key("maximum"))?.map_or(kind.maximum, i64::from);
        self.check_range(kind, &key("minimum"), &key("maximum"))?;
        if self.get(&type_key(&kind.name, "increment-allocation")).is_none() {
            kind.increment = self.long(&key("increment"))?.unwrap_or(kind.increment);
            self.check_increment(kind, &key("increment"), 1)?;
        }
        Ok(())
    }

    fn read_limits(&self, kind: &mut ResourceType, is_built_in: bool) -> Result<(), InputError> {
        let [minimum, maximum, increment] =
            ["minimum-allocation", "maximum-allocation", "increment-allocation"].map(|part| type_key(&kind.name, part));
        let given = |key: &str| Ok::<_, InputError>(self.long(key)?.filter(|&amount| amount != -1 || !is_built_in));
        kind.minimum = given(&minimum)?.unwrap_or(kind.minimum);
        kind.maximum = given(&maximum)?.unwrap_or(kind.maximum);
        self.check_range(kind, &minimum, &maximum)?;
        kind.increment = self.amount(&increment, kind)?.unwrap_or(kind.increment);
        self.check_increment(kind, &increment, i64::from(is_built_in))
    }

    fn check_range(&self, kind: &ResourceType, minimum_key: &str, maximum_key: &str) -> Result<(), InputError> {
        let ResourceType { name, minimum, maximum, .. } = kind;
        if (0..=Resources::MAX_AMOUNT.min(*maximum)).contains(minimum) {
            return Ok(());
        }
        let key = if self.get(minimum_key).is_some() { minimum_key } else { maximum_key };
        let fault = format!("the allocation limits of {name} run from {minimum} to {maximum}");
        Err(self.error(key, fault, "give a minimum from 0 to the maximum, and at most 2^46"))
    }

    fn check_increment(&self, kind: &ResourceType, key: &str, least: i64) -> Result<(), InputError> {
        if (least..=Resources::MAX_AMOUNT).contains(&kind.increment) {
            return Ok(());
        }
        Err(self.error(key, "asks cannot be rounded by this", "give 1 to 2^46"))
    }

    fn amount(&self, key: &str, kind: &ResourceType) -> Result<Option<i64>, InputError> {
        let refusal = |fault: String| self.error(key, fault, "write a whole number, with or without a unit such as Gi");
        self.get(key).map(|text| units::amount_in(&text, &kind.units).map_err(refusal)).transpose()
    }

    /// The size of a node: that of `yarn.sls.nm.*`, else that of the NodeManager's settings, else
    /// 10240 MB and 10 vcores. If the NodeManager has only one of memory and vcores set, the other
    /// is its default of 8192 MB or 8 vcores.
    ///
    /// # Errors
    /// If an amount is malformed or out of range.
    pub fn node_size(&self, settings: &Settings) -> Result<Resources, InputError> {
        let mut amounts = Vec::new();
        let mut has_manager_size = false;
        for (index, kind) in settings.resource_types.iter().enumerate() {
            let [simulated, plain, typed] = node_keys(index, &kind.name);
            let manager =
                self.node_amount(&typed, kind)?.filter(|&amount| amount > 0).or(self.node_amount(&plain, kind)?);
            has_manager_size |= manager.is_some() && index <= Resources::VCORES;
            amounts.push(self.node_amount(&simulated, kind)?.or(manager));
        }
        let default = if has_manager_size { Resources::new(8_192, 8) } else { Resources::new(10_240, 10) };
        Ok(amounts.into_iter().enumerate().map(|(index, amount)| amount.unwrap_or(default.get(index))).collect())
    }

    fn node_amount(&self, key: &str, kind: &ResourceType) -> Result<Option<i64>, InputError> {
        // -1 leaves the choice to the NodeManager.
        if self.get(key).is_some_and(|text| text == "-1") {
            return Ok(None);
        }
        match self.amount(key, kind)? {
            Some(amount) if amount > Resources::MAX_AMOUNT => {
                Err(self.error(key, "no node is this large", "give at most 2^46"))
            }
            amount => Ok(amount),
        }
    }
}

/// The properties that give a node's amount of one resource: SLS's, the NodeManager's usual one, and its one by type.
pub(super) fn node_keys(index: usize, name: &str) -> [String; 3] {
    let typed = format!("yarn.nodemanager.resource-type.{name}");
    let [simulated, plain] = match index {
        Resources::MEMORY => ["yarn.sls.nm.memory.mb", "yarn.nodemanager.resource.memory-mb"].map(str::to_owned),
        Resources::VCORES => ["yarn.sls.nm.vcores", "yarn.nodemanager.resource.cpu-vcores"].map(str::to_owned),
        _ => [format!("yarn.sls.nm.{name}"), typed.clone()],
    };
    [simulated, plain, typed]
}

fn is_resource_name(name: &str) -> bool {
    let made_of =
        |text: &str, others: &str| text.chars().all(|each| each.is_ascii_alphanumeric() || others.contains(each));
    let is_label =
        |label: &str| !label.is_empty() && made_of(label, "-") && !label.starts_with('-') && !label.ends_with('-');
    let (domain, last) = name.split_once('/').map_or((None, name), |(domain, last)| (Some(domain), last));
    name.len() <= 255
        && domain.is_none_or(|domain| domain.split('.').all(is_label))
        && last.starts_with(char::is_alphabetic)
        && last.chars().all(|each| each.is_alphanumeric() || "_.-".contains(each))
}
