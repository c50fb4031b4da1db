//! The flags that name a workload and a cluster, and what is read from them.

use std::path::{Path, PathBuf};

use clap::Args;

use super::outcome::{Failure, say};
use super::setup::Setup;
use super::swim_args::SwimArgs;
use super::values;
use crate::config::Config;
use crate::formats::allocations::{self, Strictness, amounts};
use crate::formats::site::Site;
use crate::formats::{Cluster, InputError, Source, TraceFormat, TraceOptions, read_cluster, read_trace};
use crate::model::{NodeSpec, Resources};
use crate::workload::limits::MAX_NODES;
use crate::workload::{self, Workload, uniform_cluster};

const DEFAULT_NODES: u32 = 100;
const NODES_PER_RACK: u32 = 40;
const DEMO_SEED: u64 = 0;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Workload")]
pub(super) struct WorkloadArgs {
    /// The jobs: SWIM, SLS JSON, Rumen, SYNTH, CSV or a saved /ws/v1/cluster/apps, gzipped or not; - is standard input
    #[arg(long, value_name = "FILE")]
    pub(super) trace: Option<PathBuf>,
    /// The trace's format [default: told from its content]
    #[arg(long, value_parser = values::trace_format(), ignore_case = true, requires = "trace", conflicts_with = "demo")]
    pub(super) format: Option<TraceFormat>,
    /// A built-in workload with queues and nodes of its own, in place of a trace
    #[arg(long, conflicts_with = "trace")]
    pub(super) demo: bool,
    /// A number of nodes, an SLS nodes file or a saved /ws/v1/cluster/nodes [default: the trace's own, else 100]
    #[arg(long, value_name = "COUNT|FILE")]
    pub(super) nodes: Option<String>,
    /// The size of a task for which the trace gives none [default: from sls-runner.xml, else 1024 mb, 1 vcores]
    #[arg(long, value_name = "SIZE", conflicts_with = "demo")]
    container_size: Option<String>,
    /// The size of a master for which the trace gives none [default: from sls-runner.xml, else 1024 mb, 1 vcores]
    #[arg(long, value_name = "SIZE", conflicts_with = "demo")]
    pub(super) master_size: Option<String>,
    #[command(flatten)]
    swim: SwimArgs,
}

/// The files behind [`WorkloadArgs`], read once. Any number of workloads can be built from them.
#[derive(Debug)]
pub(super) struct Inputs {
    arguments: WorkloadArgs,
    jobs: Jobs,
    nodes: Option<Nodes>,
}

// Sweeps and comparisons build from one `Inputs` on many threads.
const _: fn(&Inputs) -> &(dyn Send + Sync) = |inputs| inputs;

#[derive(Debug)]
enum Jobs {
    Trace(Source, TraceFormat),
    Demo(Box<Config>),
}

#[derive(Debug)]
enum Nodes {
    Count(u32),
    File(Source),
}

impl WorkloadArgs {
    pub(super) fn open(&self) -> Result<Inputs, Failure> {
        if self.trace.as_deref() == Some(Path::new("-")) && self.nodes.as_deref() == Some("-") {
            return Err("--trace and --nodes cannot both be standard input; save one as a file".into());
        }
        let nodes = self.nodes.as_deref().map(Nodes::open).transpose()?;
        let jobs = match &self.trace {
            Some(path) => {
                let source = Source::read(path)?;
                let format = self.format.map_or_else(|| TraceFormat::detect(&source), Ok)?;
                Jobs::Trace(source, format)
            }
            None if self.demo => Jobs::Demo(Box::new(demo_config()?)),
            None => return Err("there is no workload; give --trace FILE, or try --demo".into()),
        };
        if self.swim != SwimArgs::default() && !matches!(jobs, Jobs::Trace(_, TraceFormat::Swim)) {
            return Err("the flags of the SWIM model, such as --queues, apply only to a SWIM trace; remove them".into());
        }
        Ok(Inputs { arguments: self.clone(), jobs, nodes })
    }
}

impl Inputs {
    /// The jobs and the nodes. It prints nothing: what the user should know is in the notes.
    pub(super) fn build(&self, setup: &Setup, seed: Option<u64>) -> Result<Workload, Failure> {
        let cluster = self.nodes.as_ref().map(|nodes| nodes.build(setup)).transpose()?;
        let mut workload = match &self.jobs {
            Jobs::Demo(_) => {
                let mut demo = workload::demo(seed.unwrap_or(DEMO_SEED));
                demo.nodes.iter_mut().for_each(|node| node.capacity = setup.node_size.clone());
                demo
            }
            Jobs::Trace(source, format) => {
                let mut options = self.trace_options(setup)?;
                (options.format, options.seed) = (Some(*format), seed);
                let sizes = cluster.iter().flat_map(|cluster| &cluster.nodes).map(|node| &node.capacity);
                if let Some(largest) = sizes.max_by_key(|size| (size.memory(), size.vcores())) {
                    options.node_size = largest.clone();
                }
                read_trace(source, &options)?
            }
        };
        if let Some(cluster) = cluster {
            workload.nodes = cluster.nodes;
            workload.notes.extend(cluster.notes);
        } else if workload.nodes.is_empty() {
            workload.nodes = uniform_cluster(DEFAULT_NODES, NODES_PER_RACK, &setup.node_size);
            workload.notes.push(format!(
                "the trace names no nodes, so there are {DEFAULT_NODES} of {}; --nodes changes that",
                setup.node_size
            ));
        }
        Ok(workload)
    }

    /// The demo's own configuration, if the workload is the demo.
    pub(super) fn demo_config(&self) -> Option<Config> {
        match &self.jobs {
            Jobs::Demo(config) => Some(Config::clone(config)),
            Jobs::Trace(..) => None,
        }
    }

    fn trace_options<'a>(&self, setup: &'a Setup) -> Result<TraceOptions<'a>, InputError> {
        let settings = setup.config.settings();
        let mut options = TraceOptions::new(&setup.config);
        for (size, flag, given, [memory, vcores]) in [
            (
                &mut options.container,
                "--container-size",
                &self.arguments.container_size,
                ["yarn.sls.container.memory.mb", "yarn.sls.container.vcores"],
            ),
            (
                &mut options.master,
                "--master-size",
                &self.arguments.master_size,
                ["yarn.sls.am.container.memory", "yarn.sls.am.container.vcores"],
            ),
        ] {
            *size = match given {
                Some(text) => amounts::size(flag, text, settings)?,
                None => Resources::new(
                    site_amount(&setup.site, memory)?.unwrap_or(size.memory()),
                    site_amount(&setup.site, vcores)?.unwrap_or(size.vcores()),
                ),
            };
        }
        options.profiles = setup.profiles.as_ref();
        options.node_size = setup.node_size.clone();
        options.swim = self.arguments.swim.model(settings)?;
        Ok(options)
    }
}

fn site_amount(site: &Site, key: &str) -> Result<Option<i64>, InputError> {
    match site.long(key)? {
        Some(amount) if !(0..=Resources::MAX_AMOUNT).contains(&amount) => {
            Err(site.error(key, "no container is of that size", &format!("give 0 to {}", Resources::MAX_AMOUNT)))
        }
        amount => Ok(amount),
    }
}

fn demo_config() -> Result<Config, InputError> {
    let mut site = Site::default();
    site.read(&Source::new("the demo's yarn-site.xml", include_str!("../../fixtures/demo/yarn-site.xml")))?;
    let file = Source::new("the demo's fair-scheduler.xml", include_str!("../../fixtures/demo/fair-scheduler.xml"));
    Ok(allocations::read(&file, &site.settings()?, Strictness::Hadoop)?.config)
}

/// The nodes that an argument of `--nodes` stands for. Prints what was left out.
pub(super) fn load_nodes(argument: &str, setup: &Setup) -> Result<Vec<NodeSpec>, Failure> {
    let cluster = Nodes::open(argument)?.build(setup)?;
    cluster.notes.iter().for_each(|note| say("note", note));
    Ok(cluster.nodes)
}

impl Nodes {
    /// Whatever reads as a number is one. A file of such a name can be given as `./600`.
    fn open(argument: &str) -> Result<Self, InputError> {
        match argument.trim().parse::<f64>() {
            Ok(count) if count.fract() == 0.0 && (1.0..=MAX_NODES as f64).contains(&count) => {
                Ok(Self::Count(count as u32))
            }
            Ok(_) => {
                let remedy = format!("give a whole number from 1 to {MAX_NODES}, or a file");
                Err(InputError::new("--nodes", format_args!("it is {argument:?}"), remedy))
            }
            Err(_) => Source::read(argument).map(Self::File),
        }
    }

    fn build(&self, setup: &Setup) -> Result<Cluster, InputError> {
        match self {
            Self::Count(count) => {
                Ok(Cluster { nodes: uniform_cluster(*count, NODES_PER_RACK, &setup.node_size), notes: Vec::new() })
            }
            Self::File(source) => read_cluster(source, setup.config.settings(), &setup.node_size),
        }
    }
}
