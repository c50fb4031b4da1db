//! `check`: the queue tree of an allocation file, and what is wrong with it.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;

use super::inputs::load_nodes;
use super::outcome::{Answer, Failure};
use super::setup::ConfigArgs;
use crate::formats::allocations::{self, amounts};
use crate::formats::{Finding, Source};
use crate::model::{AppSpec, Resources};
use crate::report::check::CheckReport;
use crate::scheduler::FairScheduler;

#[derive(Args)]
pub(super) struct CheckArgs {
    /// The allocation file, or - for standard input [default: that of --conf-dir]
    #[arg(conflicts_with = "allocations", required_unless_present_any = ["allocations", "conf_dir"])]
    file: Option<PathBuf>,
    /// The cluster: a number of nodes, an SLS nodes file, or a saved reply of /ws/v1/cluster/nodes
    #[arg(long, value_name = "COUNT|FILE", default_value = "1")]
    nodes: String,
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
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    config: ConfigArgs,
}

pub(super) fn run(arguments: &CheckArgs) -> Result<Answer, Failure> {
    let setup = arguments.config.load_site()?;
    let path = match &arguments.file {
        Some(path) => path.clone(),
        None => arguments
            .config
            .allocation_file(&setup.site)?
            .ok_or("the folder has no fair-scheduler.xml; give the allocation file as an argument")?,
    };
    let settings = setup.config.settings();
    let master = arguments
        .master_size
        .as_ref()
        .map_or(Ok(Resources::ZERO), |size| amounts::size("--master-size", size, settings))?;
    let loaded = allocations::inspect(&Source::read_xml(path)?, settings)?;

    let nodes = load_nodes(&arguments.nodes, &setup)?;

    let mut findings = loaded.findings.clone();
    // What is left of a file with no plain meaning would only mislead.
    if !findings.iter().any(Finding::is_fatal) {
        findings.extend(loaded.cluster_findings(&nodes, &master));
        findings.sort_by_key(|finding| finding.line().unwrap_or(usize::MAX));
        findings.extend(setup.site.findings(&loaded.config));
    }
    let mut scheduler = FairScheduler::new(loaded.config);
    for node in nodes {
        scheduler.add_node(0, node)?;
    }
    let report = CheckReport::new(&scheduler, &findings, arguments.submission().as_ref());
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.json {
        serde_json::to_writer_pretty(&mut out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        report.write_text(&mut out)?;
    }
    out.flush()?;
    Ok(if report.hadoop_loads { Answer::Yes } else { Answer::No })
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
