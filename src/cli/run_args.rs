//! The flags that say how a simulation is run.

use clap::Args;

use super::outcome::say;
use super::values::{self, parse_timed};
use crate::model::Millis;
use crate::policy::AppPolicy;
use crate::reference::Engine;
use crate::report::units::{count, duration};
use crate::scenario::RunSettings;
use crate::sim::Backlog;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Run")]
pub(super) struct RunArgs {
    /// Which engine decides; the results are the same
    #[arg(long, value_parser = values::engine(), default_value = "indexed")]
    engine: Engine,
    /// Chooses the nodes' heartbeat phases and all that a generated workload leaves to chance
    /// [default: the trace's own, else 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Orders the applications of every leaf; compare takes several, such as fair,srpt [default: as configured]
    #[arg(long, value_parser = values::policy(), ignore_case = true, value_delimiter = ',')]
    pub(super) policy: Vec<AppPolicy>,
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
    /// With the first of the policies.
    pub(super) fn settings(&self) -> RunSettings {
        let Self { engine, seed, policy, fail_node, reload, verbose } = self.clone();
        let reload = reload.into_iter().map(|(file, time)| (file.into(), time)).collect();
        let on_backlog = verbose.then_some(log_backlog as fn(&Backlog));
        RunSettings { engine, seed, policy: policy.first().copied(), fail_node, reload, on_backlog }
    }
}

fn log_backlog(backlog: &Backlog) {
    let kinds = backlog.counts.iter().filter(|(_, waiting)| *waiting > 0);
    let kinds: Vec<String> = kinds.map(|(kind, waiting)| format!("{kind}={waiting}")).collect();
    say("backlog", format_args!("{} events at {}: {}", count(backlog.len), duration(backlog.time), kinds.join(" ")));
}
