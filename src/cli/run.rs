//! The flags that say how a simulation is run, shared by every command that runs one.

use std::io::{self, IsTerminal};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::inputs::{Inputs, WorkloadArgs};
use super::outcome::{Failure, say};
use super::setup::{ConfigArgs, Setup};
use crate::formats::InputError;
use crate::formats::site::Site;
use crate::model::{MAX_TIME, Millis};
use crate::reference::Engine;
use crate::report::units::{count, counted, duration};
use crate::sim::{Backlog, BacklogLog, Change, Options, Results, SimError, Simulation};

const NODE_HEARTBEAT_KEYS: [&str; 2] =
    ["yarn.sls.nm.heartbeat.interval.ms", "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms"];
const MASTER_HEARTBEAT_KEY: &str = "yarn.sls.am.heartbeat.interval.ms";
const PREEMPTION_KEY: &str = "yarn.scheduler.fair.preemption";
const BACKLOG_KEY: &str = "yarn.dispatcher.print-events-info.threshold";
const DEFAULT_BACKLOG_THRESHOLD: u64 = 5_000;
const STEPS_BETWEEN_REDRAWS: u32 = 10_000;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Run")]
pub(super) struct RunArgs {
    /// Which engine decides; the results are the same
    #[arg(long, value_enum, default_value = "indexed")]
    pub(super) engine: Engine,
    /// Chooses the nodes' heartbeat phases and all that a generated workload leaves to chance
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
        options.changes.extend(self.fail_node.iter().map(|(name, time)| (*time, Change::FailNode(name.clone()))));
        for (file, time) in &self.reload {
            let allocations = setup.read_allocations(file)?.allocations().clone();
            options.changes.push((*time, Change::Reload(Box::new(allocations))));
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
            for (name, time) in changes.iter().filter(|(_, time)| *time > results.simulated) {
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

/// All the flags that describe one simulation.
#[derive(Args, Clone, Debug)]
#[group(skip)]
pub(super) struct SimulationArgs {
    #[command(flatten)]
    pub(super) workload: WorkloadArgs,
    #[command(flatten)]
    pub(super) config: ConfigArgs,
    #[command(flatten)]
    pub(super) run: RunArgs,
}

impl SimulationArgs {
    /// Reads every input and prints the warnings. The simulation is at time 0.
    pub(super) fn start(&self) -> Result<Simulation, Failure> {
        self.start_with_details(false)
    }

    /// The same, and says whether to gather what a report needs.
    pub(super) fn start_with_details(&self, details: bool) -> Result<Simulation, Failure> {
        let inputs = self.workload.open()?;
        let setup = load_setup(&self.config, &inputs)?;
        let workload = inputs.build(&setup, self.run.seed)?;
        setup.warn_about_cluster(&workload.nodes);
        let options = Options { details, ..self.run.options(&setup)? };
        let some_nodes: Vec<String> = workload.nodes.iter().take(3).map(|node| format!("{:?}", node.name)).collect();
        Simulation::new(setup.config, workload, options).map_err(|error| match error {
            SimError::UnknownNode(_) => format!("--fail-node: {error}, such as {}", some_nodes.join(", ")).into(),
            other => other.into(),
        })
    }
}

/// The configuration for these inputs. The demo's own lies under the flags, and a folder replaces it.
pub(super) fn load_setup(flags: &ConfigArgs, inputs: &Inputs) -> Result<Setup, Failure> {
    let Some(demo) = inputs.demo_config().filter(|_| flags.conf_dir.is_none()) else { return flags.load() };
    let mut flags = flags.clone();
    if flags.load_site()?.site.get(PREEMPTION_KEY).is_none() {
        flags.set.push(format!("{PREEMPTION_KEY}={}", demo.settings().preemption.is_some()));
    }
    flags.load_or(demo.allocations())
}

/// Runs to the end, with a progress bar if standard error is a terminal.
pub(super) fn run_with_progress(simulation: &mut Simulation) -> Result<Results, Failure> {
    if io::stderr().is_terminal() {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} jobs, {msg} simulated")?;
        let bar = ProgressBar::new(simulation.workload().jobs.len() as u64).with_style(style);
        while simulation.ending().is_none() {
            simulation.run_steps(STEPS_BETWEEN_REDRAWS)?;
            bar.set_position(simulation.ended_jobs() as u64);
            bar.set_message(duration(simulation.now()));
        }
        bar.finish_and_clear();
    }
    Ok(simulation.run()?)
}

/// A time such as `90s`, `15m` or `1h30m`.
pub(super) fn parse_time(text: &str) -> Result<Millis, String> {
    let time = humantime::parse_duration(text)
        .map_err(|_| format!("{text:?} is not a time: write a number and a unit, such as 90s, 15m or 2h"))?;
    let millis = Millis::try_from(time.as_millis()).ok().filter(|&millis| millis <= MAX_TIME);
    millis.ok_or_else(|| format!("{text:?} is too late: give at most {MAX_TIME}ms"))
}

fn parse_timed(text: &str) -> Result<(String, Millis), String> {
    let parts = text.rsplit_once('@').filter(|(name, _)| !name.is_empty());
    let (name, time) = parts.ok_or("write a name, then @ and a time, such as @15m")?;
    Ok((name.to_owned(), parse_time(time)?))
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
