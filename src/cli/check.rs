//! `check`: the queue tree of an allocation file, and what is wrong with it.

use std::path::PathBuf;

use clap::Args;

use super::config_args::ConfigArgs;
use super::outcome::{Answer, Failure, diagnosing, print, say};
use crate::formats::allocations::{self, amounts};
use crate::formats::{Finding, Source, json_out};
use crate::model::{AppSpec, Resources};
use crate::report::check::CheckReport;
use crate::scenario::load_nodes;
use crate::scheduler::FairScheduler;

#[derive(Args)]
pub(super) struct CheckArgs {
    /// The allocation file, or - for standard input [default: that of --conf-dir]
    #[arg(conflicts_with = "allocations", required_unless_present_any = ["allocations", "conf_dir"])]
    file: Option<PathBuf>,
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
    json: bool,
    #[command(flatten)]
    config: ConfigArgs,
}

pub(super) fn run(arguments: &CheckArgs) -> Result<Answer, Failure> {
    let files = arguments.config.files();
    let setup = files.load_site()?;
    let path = match &arguments.file {
        Some(path) => path.clone(),
        None => files
            .allocation_file(&setup.site)?
            .ok_or("the folder has no fair-scheduler.xml; give the allocation file as an argument")?,
    };
    let settings = setup.config.settings();
    let master = arguments
        .master_size
        .as_ref()
        .map_or(Ok(Resources::ZERO), |size| amounts::size("--master-size", size, settings))?;
    let loaded = allocations::inspect(&Source::read_xml(path)?, settings)?;

    let nodes = diagnosing(|diagnostics| load_nodes(arguments.nodes.as_deref().unwrap_or("1"), &setup, diagnostics))?;

    let mut findings = loaded.findings.clone();
    // What is left of a file with no plain meaning would only mislead.
    if !findings.iter().any(Finding::is_fatal) {
        if arguments.nodes.is_some() || files.node_size.is_some() {
            findings.extend(loaded.cluster_findings(&nodes, &master));
        } else {
            say(
                "note",
                "no --nodes was given, so the shares are those of one node, and findings that depend on the cluster's size are skipped",
            );
            findings.extend(loaded.findings_in_any_cluster(&master));
        }
        findings.sort_by_key(|finding| finding.line().unwrap_or(usize::MAX));
        findings.extend(setup.site.findings(&loaded.config));
    }
    let mut scheduler = FairScheduler::new(loaded.config);
    for node in nodes {
        scheduler.add_node(0, node)?;
    }
    let report = CheckReport::new(&scheduler, &findings, arguments.submission().as_ref());
    print(|out| if arguments.json { json_out::write(out, &report) } else { report.write_text(out) })?;
    Ok(report.hadoop_loads.into())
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
