//! `check`: the queue tree of an allocation file, what is wrong with it, and what it changes.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::config_args::ConfigArgs;
use super::context::Context;
use super::{Document, Documents};
use crate::formats::{Severity, json_out};
use crate::model::AppSpec;
use crate::report::check::CheckReport;
use crate::scenario::{Check, ScenarioError};

#[derive(Clone, Copy, ValueEnum)]
enum Denied {
    Warnings,
}

#[derive(Args)]
pub(super) struct CheckArgs {
    /// The allocation file, or - for standard input [default: that of --conf-dir]
    #[arg(conflicts_with = "allocations", required_unless_present_any = ["allocations", "conf_dir"])]
    file: Option<PathBuf>,
    /// An earlier allocation file: show what changes for each queue, and which findings are new
    #[arg(long, value_name = "OLD.xml")]
    against: Option<PathBuf>,
    /// Exit 1 on a warning or, with --against, on a new one
    #[arg(long, value_name = "WHAT")]
    deny: Option<Denied>,
    /// The cluster: a number of nodes, an SLS nodes file, or a saved reply of /ws/v1/cluster/nodes
    /// [default: shares are shown for one node, and no finding depends on the size]
    #[arg(long, value_name = "COUNT|FILE")]
    nodes: Option<String>,
    /// The master that every queue should hold, such as "2048 mb, 1 vcores" [default: the smallest container]
    #[arg(long, value_name = "SIZE")]
    master_size: Option<String>,
    /// Show where a submission by this user lands, and by which rule
    #[arg(long)]
    user: Option<String>,
    /// That user's groups, primary first [default: from hadoop.user.group.static.mapping.overrides]
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',')]
    groups: Option<Vec<String>>,
    /// The queue that the submission names [default: none]
    #[arg(long)]
    queue: Option<String>,
    /// Print the report as JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    config: ConfigArgs,
}

pub(super) fn run(arguments: &CheckArgs, context: Context<'_>) -> Result<Documents, ScenarioError> {
    let mut config = arguments.config.files();
    config.allocations = arguments.file.clone().or(config.allocations);
    let check = Check {
        config,
        nodes: arguments.nodes.clone(),
        master_size: arguments.master_size.clone(),
        against: arguments.against.clone(),
        submission: arguments.submission(),
    };
    let checked = context.diagnosing(|diagnostics| check.run(diagnostics))?;
    let denied = arguments.deny.map_or(Severity::Error, |Denied::Warnings| Severity::Warning);
    Ok(Documents::new(checked.passes(denied), move |document, _, out| {
        let report = CheckReport::new(&checked, check.submission.as_ref(), denied);
        match document {
            Document::Text => report.write_text(out),
            Document::Json => json_out::write(out, &report),
            other => other.refuse(),
        }
    }))
}

impl CheckArgs {
    fn submission(&self) -> Option<AppSpec> {
        if self.user.is_none() && self.groups.is_none() && self.queue.is_none() {
            return None;
        }
        let mut app = AppSpec::new("check");
        app.user = self.user.clone().unwrap_or(app.user);
        app.queue = self.queue.clone().unwrap_or(app.queue);
        app.groups = self.groups.as_ref().map(|groups| {
            groups.iter().map(|group| group.trim().to_owned()).filter(|group| !group.is_empty()).collect()
        });
        Some(app)
    }
}
