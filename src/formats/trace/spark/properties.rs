//! What an application's Spark properties make it ask of YARN. The defaults are Spark's.

use std::collections::BTreeMap;

use crate::formats::number::{self, excerpt};
use crate::model::{Millis, Resources};
use crate::workload::Spark;
use crate::workload::limits::MAX_DURATION;

/// Each suffix of `JavaUtils.byteStringAs`, in MiB.
const SIZES: &[(&str, f64)] = &[
    ("b", 1.0 / 1_048_576.0),
    ("k", 1.0 / 1_024.0),
    ("kb", 1.0 / 1_024.0),
    ("m", 1.0),
    ("mb", 1.0),
    ("g", 1_024.0),
    ("gb", 1_024.0),
    ("t", 1_048_576.0),
    ("tb", 1_048_576.0),
];
/// Each suffix of `JavaUtils.timeStringAs`, in ms.
const TIMES: &[(&str, f64)] =
    &[("us", 1e-3), ("ms", 1.0), ("s", 1e3), ("m", 6e4), ("min", 6e4), ("h", 3.6e6), ("d", 8.64e7)];

#[derive(Clone, Debug)]
pub(super) struct Properties {
    pub(super) is_on_yarn: bool,
    pub(super) queue: Option<String>,
    pub(super) master: Option<Resources>,
    /// Its executor has only memory and vcores.
    pub(super) allocation: Spark,
    /// The rest of an executor, by YARN's names.
    pub(super) custom: Vec<(String, i64)>,
    /// The part of an executor that a task takes.
    pub(super) task: Resources,
    pub(super) has_allocation_ratio: bool,
}

struct Reader<'a>(&'a BTreeMap<String, String>);

impl Properties {
    /// `cores` are those that an executor was seen to have. The error is the cause.
    pub(super) fn read(properties: &BTreeMap<String, String>, cores: Option<u32>) -> Result<Self, String> {
        let reader = Reader(properties);
        let cores = reader.count("spark.executor.cores")?.or(cores).unwrap_or(1).max(1);
        let executor = Resources::new(reader.executor_memory()?, cores.into());
        let mut slots = (cores / reader.count("spark.task.cpus")?.unwrap_or(1).max(1)).max(1);
        let mut custom = Vec::new();
        for kind in ["gpu", "fpga"] {
            let Some(amount) = reader.count(&format!("spark.executor.resource.{kind}.amount"))? else { continue };
            custom.push((format!("yarn.io/{kind}"), amount.into()));
            if let Some(each) = reader.real(&format!("spark.task.resource.{kind}.amount"))?.filter(|&each| each > 0.0) {
                slots = slots.min((f64::from(amount) / each) as u32).max(1);
            }
        }
        for key in properties.keys() {
            if let Some(name) =
                key.strip_prefix("spark.yarn.executor.resource.").and_then(|key| key.strip_suffix(".amount"))
            {
                // An amount with a unit is of a resource that tasks are not counted by.
                custom.extend(reader.count(key).ok().flatten().map(|amount| (name.to_owned(), amount.into())));
            }
        }
        Ok(Self {
            is_on_yarn: reader.text("spark.master").is_none_or(|master| master.starts_with("yarn")),
            queue: reader.text("spark.yarn.queue").map(str::to_owned),
            master: reader.master()?,
            task: Resources::new(executor.memory() / i64::from(slots), (cores / slots).into()),
            allocation: reader.allocation(executor)?,
            custom,
            has_allocation_ratio: reader
                .real("spark.dynamicAllocation.executorAllocationRatio")?
                .is_some_and(|ratio| ratio < 1.0),
        })
    }
}

impl Reader<'_> {
    /// `ResourceProfile.getResourcesForClusterManager`.
    fn executor_memory(&self) -> Result<i64, String> {
        let mut memory = self.with_overhead("executor", 1_024)?;
        if self.is_on("spark.memory.offHeap.enabled") {
            memory += self.amount("spark.memory.offHeap.size", SIZES, "b")?.unwrap_or(0.0) as i64;
        }
        if self.is_on("spark.yarn.isPython") {
            memory += self.megabytes("spark.executor.pyspark.memory")?.unwrap_or(0);
        }
        Ok(memory.min(Resources::MAX_AMOUNT))
    }

    /// In cluster mode the driver runs in the master's container.
    fn master(&self) -> Result<Option<Resources>, String> {
        let is_cluster = self.text("spark.submit.deployMode") == Some("cluster")
            || self.text("spark.master") == Some("yarn-cluster");
        if !is_cluster && self.is_on("spark.yarn.unmanagedAM.enabled") {
            return Ok(None);
        }
        let (role, usual) = if is_cluster { ("driver", 1_024) } else { ("yarn.am", 512) };
        let cores = self.count(&format!("spark.{role}.cores"))?.unwrap_or(1);
        Ok(Some(Resources::new(self.with_overhead(role, usual)?.min(Resources::MAX_AMOUNT), cores.into())))
    }

    fn with_overhead(&self, role: &str, usual: i64) -> Result<i64, String> {
        let memory = self.megabytes(&format!("spark.{role}.memory"))?.unwrap_or(usual);
        let factor = self.real(&format!("spark.{role}.memoryOverheadFactor"))?.unwrap_or(0.1);
        let least = self.megabytes(&format!("spark.{role}.minMemoryOverhead"))?.unwrap_or(384);
        let given = self.megabytes(&format!("spark.{role}.memoryOverhead"))?;
        // Its name before Spark 2.3.
        let given = given.or(self.megabytes(&format!("spark.yarn.{role}.memoryOverhead"))?);
        Ok(memory + given.unwrap_or(((factor * memory as f64) as i64).clamp(least, Resources::MAX_AMOUNT)))
    }

    fn allocation(&self, executor: Resources) -> Result<Spark, String> {
        let mut spark = Spark::new(executor);
        let instances = self.count("spark.executor.instances")?;
        if !self.is_on("spark.dynamicAllocation.enabled") {
            let count = instances.unwrap_or(2).max(1);
            (spark.min_executors, spark.initial_executors, spark.max_executors) = (count, count, count);
            return Ok(spark);
        }
        let count = |name: &str| self.count(&format!("spark.dynamicAllocation.{name}Executors"));
        let timeout = |name: &str| {
            let time = self.amount(&format!("spark.dynamicAllocation.{name}Timeout"), TIMES, "s")?;
            Ok::<_, String>(time.map(|time| (time as Millis).min(MAX_DURATION)))
        };
        spark.min_executors = count("min")?.unwrap_or(0);
        spark.max_executors = count("max")?.unwrap_or(u32::MAX).max(spark.min_executors).max(1);
        spark.initial_executors = count("initial")?.max(instances).unwrap_or(0).max(spark.min_executors);
        spark.backlog_timeout = timeout("schedulerBacklog")?.unwrap_or(spark.backlog_timeout).max(1);
        spark.idle_timeout = timeout("executorIdle")?.unwrap_or(spark.idle_timeout);
        Ok(spark)
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn is_on(&self, key: &str) -> bool {
        self.text(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn parsed<T>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        self.text(key).map(|value| parse(value).ok_or_else(|| format!("{key} is {:?}", excerpt(value)))).transpose()
    }

    fn count(&self, key: &str) -> Result<Option<u32>, String> {
        self.parsed(key, |value| number::whole(value, 0..=i32::MAX.into()).ok())
    }

    fn real(&self, key: &str) -> Result<Option<f64>, String> {
        self.parsed(key, |value| number::real(value).filter(|&value| value >= 0.0))
    }

    fn megabytes(&self, key: &str) -> Result<Option<i64>, String> {
        Ok(self.amount(key, SIZES, "m")?.map(|amount| amount as i64))
    }

    /// A whole number with one of these suffixes, or with none for `usual`.
    fn amount(&self, key: &str, units: &[(&str, f64)], usual: &str) -> Result<Option<f64>, String> {
        self.parsed(key, |value| {
            let (digits, suffix) =
                value.split_at(value.find(|each: char| !each.is_ascii_digit()).unwrap_or(value.len()));
            let suffix = if suffix.is_empty() { usual } else { suffix };
            let (_, unit) = units.iter().find(|(known, _)| known.eq_ignore_ascii_case(suffix))?;
            Some((number::real(digits)? * unit).min(Resources::MAX_AMOUNT as f64))
        })
    }
}
