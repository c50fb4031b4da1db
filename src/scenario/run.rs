//! How a simulation is run.

use std::path::PathBuf;
use std::sync::Arc;

use super::words::duration;
use super::{Diagnostics, ScenarioError, Setup};
use crate::explain::words::counted;
use crate::formats::site::Site;
use crate::formats::{Diagnostic, InputError};
use crate::model::{MAX_TIME, Millis};
use crate::policy::AppPolicy;
use crate::reference::Engine;
use crate::sim::{Backlog, BacklogLog, Intervention, JobState, Options, Results};
use crate::workload::Workload;

const NODE_HEARTBEAT_KEYS: [&str; 2] =
    ["yarn.sls.nm.heartbeat.interval.ms", "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms"];
const MASTER_HEARTBEAT_KEY: &str = "yarn.sls.am.heartbeat.interval.ms";
const BACKLOG_KEY: &str = "yarn.dispatcher.print-events-info.threshold";
const DEFAULT_BACKLOG_THRESHOLD: u64 = 5_000;

/// How a simulation is run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunSettings {
    /// Which engine decides. The results are the same.
    pub engine: Engine,
    /// Chooses the nodes' heartbeat phases and all that a generated workload leaves to chance. With none
    /// it is the trace's own, or 0.
    pub seed: Option<u64>,
    /// Orders the applications of every leaf. For a policy of your own, set that of the trial's options.
    pub policy: Option<AppPolicy>,
    /// Nodes that leave for good, by name, and when.
    pub fail_node: Vec<(String, Millis)>,
    /// Allocation files that take over, and when.
    pub reload: Vec<(PathBuf, Millis)>,
    /// Is told of the event backlog, at multiples of `yarn.dispatcher.print-events-info.threshold`.
    pub on_backlog: Option<fn(&Backlog)>,
}

impl RunSettings {
    /// Reads the files to be reloaded now, so that a bad one is found before the run.
    pub(crate) fn options(&self, setup: &Setup, diagnostics: &mut Diagnostics) -> Result<Options, ScenarioError> {
        let mut options = Options { engine: self.engine, seed: self.seed.unwrap_or(0), ..Options::default() };
        options.policy = self.policy.map(|policy| Arc::new(policy) as _);
        options.node_heartbeat = positive(&setup.site, &NODE_HEARTBEAT_KEYS)?.unwrap_or(options.node_heartbeat);
        options.master_latency = positive(&setup.site, &[MASTER_HEARTBEAT_KEY])?.unwrap_or(options.master_latency);
        options.changes.extend(self.fail_node.iter().map(|(name, time)| (*time, Intervention::FailNode(name.clone()))));
        for (file, time) in &self.reload {
            let allocations = setup.with_allocations(file, diagnostics)?.config.allocations().clone();
            options.changes.push((*time, Intervention::Reload(Box::new(allocations))));
        }
        if let Some(log) = self.on_backlog {
            let threshold = positive(&setup.site, &[BACKLOG_KEY])?.unwrap_or(DEFAULT_BACKLOG_THRESHOLD);
            options.backlog_log = Some(BacklogLog::new(threshold.try_into().unwrap_or(usize::MAX), log));
        }
        Ok(options)
    }

    /// What a reader of these results should know about the run.
    pub fn notes(&self, results: &Results) -> Vec<String> {
        let failures = self.fail_node.iter().map(|(name, time)| (format!("--fail-node {name}"), *time));
        let reloads = self.reload.iter().map(|(file, time)| (format!("--reload {}", file.display()), *time));
        let too_late =
            failures.chain(reloads).filter(|(_, time)| results.ending.is_some() && *time > results.simulated);
        let mut notes: Vec<String> = too_late
            .map(|(change, time)| format!("{change} had no effect: the run ended before {}", duration(time)))
            .collect();
        let mut rejected = results.jobs.iter().filter(|job| job.state == JobState::Rejected);
        if let Some(first) = rejected.next() {
            let (jobs, reason) = (counted(1 + rejected.count(), "job"), first.reason.as_deref().unwrap_or_default());
            notes.push(format!("{jobs} ended as rejected, first {:?}: {reason}", first.name));
        }
        notes
    }
}

/// The value of the first of these properties that is set.
fn positive(site: &Site, keys: &[&str]) -> Result<Option<u64>, InputError> {
    for key in keys {
        if let Some(value) = site.long(key)? {
            let valid = u64::try_from(value).ok().filter(|value| (1..=MAX_TIME).contains(value));
            let remedy = format!("give 1 to {MAX_TIME}");
            return valid.map(Some).ok_or_else(|| site.error(key, "this is out of range", &remedy));
        }
    }
    Ok(None)
}

/// Warns of a policy that has nothing to go by.
pub(crate) fn check_policy(policy: Option<AppPolicy>, workload: &Workload, diagnostics: &mut Diagnostics) {
    if policy == Some(AppPolicy::Edf) && workload.jobs.iter().all(|job| job.deadline().is_none()) {
        let warning = Diagnostic::warning("no job has a deadline, so edf orders as fifo does");
        diagnostics.add(warning.remedied("give deadline_s or --slack"));
    }
}
