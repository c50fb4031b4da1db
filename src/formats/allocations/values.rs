//! The value of one element.

use super::amounts;
use super::rewrites::NO_LIMIT;
use crate::config::{Acl, Change, Limit, PolicyName, QueueConfig, Settings};
use crate::formats::finding::{Code, Finding, quoted};
use crate::formats::java;
use crate::model::{MAX_TIME, Millis, Resources};

/// The elements that set a field of a queue.
pub(super) const QUEUE_SETTINGS: [&str; 15] = [
    "weight",
    "minResources",
    "maxResources",
    "maxChildResources",
    "maxContainerAllocation",
    "maxRunningApps",
    "maxAMShare",
    "schedulingPolicy",
    "schedulingMode",
    "minSharePreemptionTimeout",
    "fairSharePreemptionTimeout",
    "fairSharePreemptionThreshold",
    "allowPreemptionFrom",
    "aclSubmitApps",
    "aclAdministerApps",
];

const POLICY_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.";

/// The warning for an element that the release is too old to read.
pub(super) fn too_new(element: &str, settings: &Settings) -> Option<Finding> {
    let change = match element {
        "maxChildResources" | "queueMaxResourcesDefault" => Change::ChildLimits,
        "allowPreemptionFrom" => Change::PreemptionByApp,
        "maxContainerAllocation" => Change::MaxContainerAllocation,
        _ => return None,
    };
    (!settings.release.has(change)).then(|| Finding::newer(&format!("<{element}>"), change, settings.release))
}

pub(super) enum Fault {
    /// Hadoop refuses the value.
    Refused(Box<Finding>),
    /// Hadoop takes it, and then has no sound behaviour to model.
    PastLimit(String),
}

pub(super) struct Value<'a> {
    element: &'a str,
    raw: &'a str,
    text: &'a str,
    settings: &'a Settings,
    /// What is surprising about a value that was accepted.
    pub(super) remark: Option<Finding>,
}

impl<'a> Value<'a> {
    pub(super) fn new(element: &'a str, raw: &'a str, settings: &'a Settings) -> Self {
        Self { element, raw, text: java::trim(raw), settings, remark: None }
    }

    pub(super) fn apply_to(&mut self, queue: &mut QueueConfig) -> Result<(), Fault> {
        match self.element {
            "weight" => queue.weight = self.weight()?,
            "minResources" => queue.min_resources = self.minimum()?,
            "maxResources" => queue.max_resources = Some(self.limit()?),
            "maxChildResources" => queue.max_child_resources = Some(self.limit()?),
            "maxContainerAllocation" => queue.max_container_allocation = Some(self.container_limit()?),
            "maxRunningApps" => queue.max_running_apps = Some(self.count()?),
            "maxAMShare" => queue.max_am_share = Some(self.master_share()?),
            "schedulingPolicy" | "schedulingMode" => queue.policy = Some(self.policy()?),
            "minSharePreemptionTimeout" => queue.min_share_preemption_timeout = Some(self.timeout()?),
            "fairSharePreemptionTimeout" => queue.fair_share_preemption_timeout = Some(self.timeout()?),
            "fairSharePreemptionThreshold" => queue.fair_share_preemption_threshold = Some(self.threshold()?),
            "allowPreemptionFrom" => queue.allow_preemption_from &= self.flag(),
            "aclSubmitApps" => queue.acl_submit = Some(self.acl()),
            "aclAdministerApps" => queue.acl_administer = Some(self.acl()),
            _ => {
                return Err(
                    self.refuse("but no queue has such a setting", format!("use one of {}", QUEUE_SETTINGS.join(", ")))
                );
            }
        }
        Ok(())
    }

    fn finding(&self, code: Code, fault: &str, fix: impl Into<String>) -> Finding {
        Finding::new(code, format!("<{}> is {}, {fault}", self.element, quoted(self.text)), fix).about(fault)
    }

    fn refuse(&self, fault: &str, fix: impl Into<String>) -> Fault {
        let has_odd_space = self.text.contains(|each: char| each.is_whitespace() && !each.is_ascii());
        let fix =
            if has_odd_space { "replace its no-break or wide spaces with plain ones".to_owned() } else { fix.into() };
        Fault::Refused(Box::new(self.finding(Code::BadValue, fault, fix)))
    }

    fn surprise(&mut self, effect: &str, fix: &str) {
        self.remark = Some(self.finding(Code::SurprisingValue, effect, fix));
    }

    fn float<T: std::str::FromStr>(&self) -> Result<T, Fault> {
        let fix = if self.text.contains(',') { "write a decimal point, and no comma" } else { "write one such as 0.5" };
        java::float(self.text).ok_or_else(|| self.refuse("which is not a number", fix))
    }

    fn finite(&self, number: f32) -> Result<f32, Fault> {
        let cause = || {
            format!("<{}> is {}, which Hadoop loads but cannot compute shares with", self.element, quoted(self.text))
        };
        if number.is_finite() { Ok(number) } else { Err(Fault::PastLimit(cause())) }
    }

    fn weight(&mut self) -> Result<f32, Fault> {
        let weight = self.finite(self.float::<f64>()? as f32)?;
        if weight < 0.0 {
            self.surprise("so the queue's share is its minimum and no more", "give 0 or more");
        }
        Ok(weight)
    }

    pub(super) fn master_share(&mut self) -> Result<f32, Fault> {
        let share: f32 = self.float()?;
        if share > 1.0 {
            self.surprise("which Hadoop takes as 1", "give a part from 0 to 1, or -1 for no limit");
            return Ok(1.0);
        }
        self.finite(share)
    }

    pub(super) fn threshold(&mut self) -> Result<f32, Fault> {
        let given: f32 = self.float()?;
        let threshold = self.finite(given.clamp(0.0, 1.0))?;
        if threshold != given {
            self.surprise(&format!("which Hadoop takes as {threshold}"), "give a part from 0 to 1");
        }
        Ok(threshold)
    }

    pub(super) fn count(&mut self) -> Result<u32, Fault> {
        let count: i32 = java::integer(self.text)
            .ok_or_else(|| self.refuse("which is not a whole number below 2^31", "write one such as 20"))?;
        if count < 0 {
            self.surprise("which lets nothing run", &format!("write {NO_LIMIT} for no limit"));
        }
        Ok(count.try_into().unwrap_or(0))
    }

    pub(super) fn timeout(&mut self) -> Result<Millis, Fault> {
        let seconds: i64 = java::integer(self.text)
            .ok_or_else(|| self.refuse("which is not a whole number", "write seconds, with no unit"))?;
        let millis = seconds.wrapping_mul(1_000);
        if millis < 0 {
            self.surprise(
                "which is negative in milliseconds, so preemption starts at once",
                "give a time in seconds, 0 or more",
            );
        }
        Ok(Millis::try_from(millis).unwrap_or(0).min(MAX_TIME))
    }

    fn flag(&mut self) -> bool {
        java::boolean(self.text).unwrap_or_else(|| {
            self.surprise("which Hadoop takes as false", "write true or false");
            false
        })
    }

    fn acl(&mut self) -> Acl {
        let (users, groups) = self.raw.split_once(' ').unwrap_or((self.raw, ""));
        if !self.text.is_empty()
            && self.text != "*"
            && (users.ends_with(',') && !groups.is_empty() || users.contains('\n') && java::trim(users).is_empty())
        {
            self.surprise(
                "where all that follows the first space names groups, not users",
                "write user,user group,group on one line",
            );
        }
        Acl::new(self.raw)
    }

    pub(super) fn policy(&mut self) -> Result<PolicyName, Fault> {
        let known = [
            ("fair", "FairSharePolicy", PolicyName::Fair),
            ("drf", "DominantResourceFairnessPolicy", PolicyName::Drf),
            ("fifo", "FifoPolicy", PolicyName::Fifo),
        ];
        let class = self.text.strip_prefix(POLICY_PACKAGE);
        if let Some(&(.., policy)) =
            known.iter().find(|(name, own, _)| self.text.eq_ignore_ascii_case(name) || class == Some(own))
        {
            return Ok(policy);
        }
        if !self.text.contains('.') {
            return Err(self.refuse("which is not a policy", "write fair, drf or fifo"));
        }
        let finding = self.finding(
            Code::CustomPolicy,
            "a class that Hadoop does not ship and that is not modelled",
            "unless the cluster has that class, remove it to take the default policy",
        );
        Err(Fault::Refused(Box::new(finding.read_as("the queue takes the default policy"))))
    }

    fn amounts(&self, omitted: i64) -> Result<Limit, Fault> {
        let limit = amounts::parse(self.text, self.settings, self.settings.release, omitted)
            .map_err(|(fault, fix)| self.refuse(&format!("but {fault}"), fix))?;
        if let Limit::Fractions(parts) = &limit {
            parts.iter().try_for_each(|&part| self.finite(part as f32).map(drop))?;
        }
        Ok(limit)
    }

    pub(super) fn limit(&mut self) -> Result<Limit, Fault> {
        let limit = self.amounts(i64::MAX)?;
        if self.settings.release.has(Change::AmountsByName) {
            self.remark_on_omitted();
        }
        self.remark_on_form();
        Ok(limit)
    }

    fn remark_on_omitted(&mut self) {
        let is_pair = !self.text.contains('=') && (!self.text.contains('%') || java::split(self.text, ',').count() > 1);
        if amounts::omits_vcores(self.text) {
            let fault = "and Hadoop takes a maximum that names no vcores to allow none";
            self.remark = Some(self.finding(Code::OmittedVcores, fault, "add vcores=N"));
        } else if is_pair && self.settings.resource_count() > 2 {
            let further: Vec<&str> = self.settings.resource_names().skip(2).take(5).collect();
            let fault = format!("a form that allows no {}, so what asks for any never gets it", further.join(" or "));
            self.remark = Some(self.finding(Code::OmittedResource, &fault, "write it as memory-mb=N, vcores=N"));
        }
    }

    fn container_limit(&mut self) -> Result<Limit, Fault> {
        let limit = self.limit()?;
        if matches!(limit, Limit::Fractions(_)) {
            self.surprise("but Hadoop ignores a percentage here", &format!("remove it, or give {}", self.example()));
        }
        Ok(limit)
    }

    fn minimum(&mut self) -> Result<Resources, Fault> {
        if let Limit::Amounts(amounts) = self.amounts(0)? {
            self.remark_on_form();
            return Ok(amounts.into());
        }
        self.remark = Some(self.finding(
            Code::PercentMinimum,
            "but to Hadoop a percentage here means zero",
            "give that part of the cluster as amounts, such as 8192 mb, 4 vcores",
        ));
        Ok(Resources::ZERO)
    }

    /// A maximum that has no finding.
    fn example(&self) -> &'static str {
        match self.settings.resource_count() {
            2 => "amounts, such as 8192 mb, 4 vcores",
            _ => "amounts, such as memory-mb=8192, vcores=4",
        }
    }

    /// The older form silently drops parts of what it is given.
    fn remark_on_form(&mut self) {
        if let Some(dropped) = amounts::dropped(self.text, self.settings.release) {
            self.surprise(dropped, "write whole numbers with no separators, such as 8192 mb, 4 vcores");
        }
    }
}

/// Sets one setting of a queue, as `<element>text</element>` in it would.
/// Returns a warning if the value has a surprising effect. An error is a cause and a remedy.
#[cfg(feature = "scenario")]
pub(crate) fn set_queue_setting(
    queue: &mut QueueConfig,
    settings: &Settings,
    element: &str,
    text: &str,
) -> Result<Option<Finding>, (String, String)> {
    if let Some(finding) = too_new(element, settings) {
        return Ok(Some(finding));
    }
    // In a file, one `false` outlasts any later `true`.
    queue.allow_preemption_from |= element == "allowPreemptionFrom";
    let mut value = Value::new(element, text, settings);
    value.apply_to(queue).map_err(|fault| match fault {
        Fault::Refused(finding) => (finding.message().to_owned(), finding.remedy().to_owned()),
        Fault::PastLimit(cause) => (cause, "give a finite number".to_owned()),
    })?;
    Ok(value.remark)
}
