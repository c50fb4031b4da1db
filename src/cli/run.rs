//! The flags that say how a simulation is run, shared by every command that runs one.

use clap::Args;

use super::outcome::{Failure, say};
use super::setup::Setup;
use super::values::{self, parse_timed};
use crate::formats::InputError;
use crate::formats::site::Site;
use crate::model::{MAX_TIME, Millis};
use crate::reference::Engine;
use crate::report::units::{count, counted, duration};
use crate::sim::{Backlog, BacklogLog, Intervention, Options, Results};

const NODE_HEARTBEAT_KEYS: [&str; 2] =
    ["yarn.sls.nm.heartbeat.interval.ms", "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms"];
const MASTER_HEARTBEAT_KEY: &str = "yarn.sls.am.heartbeat.interval.ms";
const BACKLOG_KEY: &str = "yarn.dispatcher.print-events-info.threshold";
const DEFAULT_BACKLOG_THRESHOLD: u64 = 5_000;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Run")]
pub(super) struct RunArgs {
    /// Which engine decides; the results are the same
    #[arg(long, value_parser = values::engine(), default_value = "indexed")]
    pub(super) engine: Engine,
    /// Chooses the nodes' heartbeat phases and all that a generated workload leaves to chance
    /// [default: the trace's own, else 0]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// A node leaves for good, such as node3@15m; may be repeated
    #[arg(long, value_name = "NAME@TIME", value_parser = parse_timed)]
    fail_node: Vec<(String, Millis)>,
    /// Another allocation file takes over, such as night.xml@1h; may be repeated
    #[arg(long, value_name = "FILE@TIME", value_parser = parse_timed)]
    reload: Vec<(String, Millis)>,
    /// Log the event backlog by kind, at multiples of yarn.dispatcher.print-events-info.threshold
    #[arg(long, short)]
    verbose: bool,
}

impl RunArgs {
    /// Reads the files to be reloaded now, so that a bad one is found before the run.
    pub(super) fn options(&self, setup: &Setup) -> Result<Options, Failure> {
        let mut options = Options { engine: self.engine, seed: self.seed.unwrap_or(0), ..Options::default() };
        options.node_heartbeat = positive(&setup.site, &NODE_HEARTBEAT_KEYS)?.unwrap_or(options.node_heartbeat);
        options.master_latency = positive(&setup.site, &[MASTER_HEARTBEAT_KEY])?.unwrap_or(options.master_latency);
        options.changes.extend(self.fail_node.iter().map(|(name, time)| (*time, Intervention::FailNode(name.clone()))));
        for (file, time) in &self.reload {
            let allocations = setup.with_allocations(file)?.config.allocations().clone();
            options.changes.push((*time, Intervention::Reload(Box::new(allocations))));
        }
        if self.verbose {
            let threshold = positive(&setup.site, &[BACKLOG_KEY])?.unwrap_or(DEFAULT_BACKLOG_THRESHOLD);
            options.backlog_log = Some(BacklogLog::new(threshold.try_into().unwrap_or(usize::MAX), log_backlog));
        }
        Ok(options)
    }

    /// What a reader of these results should know about the run.
    pub(super) fn notes(&self, results: &Results) -> Vec<String> {
        let mut notes = Vec::new();
        for (flag, changes) in [("--fail-node", &self.fail_node), ("--reload", &self.reload)] {
            for (name, time) in changes.iter().filter(|(_, time)| results.ending.is_some() && *time > results.simulated)
            {
                notes.push(format!("{flag} {name} had no effect: the run ended before {}", duration(*time)));
            }
        }
        let mut cut_down = results.jobs.iter().filter(|job| job.was_cut_down);
        if let Some(first) = cut_down.next() {
            notes.push(format!(
                "tasks of {} (first {:?}) got smaller containers than they asked for: \
                 see yarn.scheduler.maximum-allocation-mb and -vcores, maxContainerAllocation and the node size",
                counted(1 + cut_down.count(), "job"),
                first.name
            ));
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

fn log_backlog(backlog: &Backlog) {
    let kinds = backlog.counts.iter().filter(|(_, waiting)| *waiting > 0);
    let kinds: Vec<String> = kinds.map(|(kind, waiting)| format!("{kind}={waiting}")).collect();
    say("backlog", format_args!("{} events at {}: {}", count(backlog.len), duration(backlog.time), kinds.join(" ")));
}
