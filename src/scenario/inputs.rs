//! Where the jobs and the nodes come from, and what is read from there.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::window::Window;
use super::{Diagnostics, ScenarioError, Setup, SwimSettings};
use crate::config::Config;
use crate::explain::words::counted;
use crate::formats::allocations::{self, Strictness, amounts};
use crate::formats::site::Site;
use crate::formats::{Cluster, InputError, Source, TraceFormat, TraceOptions, Traces, read_cluster};
use crate::model::{Millis, NodeSpec, Resources};
use crate::workload::limits::MAX_NODES;
use crate::workload::{self, MasterModel, Workload, resize_cluster, uniform_cluster};

const DEFAULT_NODES: u32 = 100;
const NODES_PER_RACK: u32 = 40;
/// The range of `load` and `slack`.
pub(crate) const FACTORS: RangeInclusive<f64> = 0.001..=1_000.0;
const DEMO_SEED: u64 = 0;

/// Where the jobs and the nodes come from. One of `traces`, `demo` and `given` must be set.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WorkloadFiles {
    /// Files of jobs, gzipped or not, or folders of such. `-` is standard input. They are merged by application id.
    pub traces: Vec<PathBuf>,
    /// Texts that stand for the `traces` of their names, so that those need not be files.
    pub texts: Vec<Arc<Source>>,
    /// Their format. With none it is told from the content of each.
    pub format: Option<TraceFormat>,
    /// The built-in workload, which has queues and nodes of its own.
    pub demo: bool,
    /// A workload that you have made yourself.
    pub given: Option<Arc<Workload>>,
    /// A number of nodes, or a file of them. With neither they are the workload's own, or 100.
    pub nodes: Option<String>,
    /// The size of a task for which the trace gives none, such as `2048 mb, 1 vcores`.
    pub container_size: Option<String>,
    /// The same for a master.
    pub master_size: Option<String>,
    /// The factor for [`Workload::scale_load`].
    pub load: Option<f64>,
    /// The factor for [`Workload::set_deadlines`].
    pub slack: Option<f64>,
    /// The master of each job that has the default one.
    pub master_model: Option<MasterModel>,
    /// Where the window of [`Workload::cut`] begins: a time such as `2h`, or a clock time if the traces have dates.
    pub from: Option<String>,
    /// Where it ends.
    pub to: Option<String>,
    /// The [start-up](crate::workload::Overheads::startup) of every job, in place of its own.
    pub master_startup: Option<Millis>,
    /// The same for [lingering](crate::workload::Overheads::linger).
    pub master_linger: Option<Millis>,
    /// The same for the [launch](crate::workload::Overheads::launch) of a container.
    pub launch_time: Option<Millis>,
    /// What a SWIM trace leaves open.
    pub swim: SwimSettings,
}

/// The files behind [`WorkloadFiles`], read once. Any number of workloads can be built from them.
#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    files: WorkloadFiles,
    jobs: Jobs,
    nodes: Option<Nodes>,
    /// The number to which the file's nodes, or the workload's own, are scaled.
    scaled_to: Option<u32>,
    window: Window,
}

// Sweeps and comparisons build from one `Inputs` on many threads.
const _: fn(&Inputs) -> &(dyn Send + Sync) = |inputs| inputs;

#[derive(Clone, Debug)]
enum Jobs {
    Traces(Traces),
    Demo(Box<Config>),
    Given(Arc<Workload>),
}

/// A value of `--nodes`.
#[derive(Clone, Debug)]
pub(crate) enum Nodes {
    Count(u32),
    File(Arc<Source>),
}

impl WorkloadFiles {
    pub(crate) fn open(&self) -> Result<Inputs, ScenarioError> {
        if self.traces.iter().any(|path| path == Path::new("-")) && self.nodes.as_deref() == Some("-") {
            return Err(ScenarioError::usage(
                "--trace and --nodes cannot both be standard input",
                "save one as a file",
            ));
        }
        if usize::from(!self.traces.is_empty()) + usize::from(self.demo) + usize::from(self.given.is_some()) > 1 {
            return Err(ScenarioError::usage(
                "there are several workloads",
                "give only one of a trace, the demo and your own",
            ));
        }
        for (flag, factor) in [("--load", self.load), ("--slack", self.slack)] {
            if let Some(factor) = factor.filter(|factor| !FACTORS.contains(factor)) {
                let remedy = format!("give a factor from {} to {}", FACTORS.start(), FACTORS.end());
                return Err(InputError::new(flag, format_args!("it is {factor}"), remedy).into());
            }
        }
        let nodes = self.nodes.as_deref().map(Nodes::open).transpose()?;
        let window = Window::parse(self.from.as_deref(), self.to.as_deref())?;
        let jobs = match &self.given {
            Some(given) => Jobs::Given(Arc::clone(given)),
            None if self.demo => Jobs::Demo(Box::new(demo_config()?)),
            None if self.traces.is_empty() => {
                return Err(ScenarioError::usage("there is no workload", "give --trace FILE, or try --demo"));
            }
            None => Jobs::Traces(Traces::open(&self.traces, &self.texts, self.format)?),
        };
        if self.swim != SwimSettings::default()
            && !matches!(&jobs, Jobs::Traces(traces) if traces.has(TraceFormat::Swim))
        {
            return Err(ScenarioError::usage(
                "the flags of the SWIM model, such as --queues, apply only to a SWIM trace",
                "remove them",
            ));
        }
        Ok(Inputs { files: self.clone(), jobs, nodes, scaled_to: None, window })
    }

    fn set_masters(&self, workload: &mut Workload) {
        if let Some(model) = self.master_model.as_ref().filter(|&model| *model != MasterModel::Stages) {
            for job in workload.jobs.iter_mut().filter(|job| *job.master_model() == MasterModel::Stages) {
                job.extras_mut().master_model = model.clone();
            }
        }
        if [self.master_startup, self.master_linger, self.launch_time].iter().any(Option::is_some) {
            for overheads in workload.jobs.iter_mut().map(|job| &mut job.extras_mut().overheads) {
                overheads.startup = self.master_startup.unwrap_or(overheads.startup);
                overheads.linger = self.master_linger.unwrap_or(overheads.linger);
                overheads.launch = self.launch_time.unwrap_or(overheads.launch);
            }
        }
    }

    fn scale(&self, workload: &mut Workload) {
        if let Some(factor) = self.load {
            workload.scale_load(factor);
        }
        if let Some(slack) = self.slack {
            workload.set_deadlines(slack);
        }
    }

    fn trace_options<'a>(&self, setup: &'a Setup) -> Result<TraceOptions<'a>, InputError> {
        let settings = setup.config.settings();
        let mut options = TraceOptions::new(&setup.config);
        for (size, flag, given, [memory, vcores]) in [
            (
                &mut options.container,
                "--container-size",
                &self.container_size,
                ["yarn.sls.container.memory.mb", "yarn.sls.container.vcores"],
            ),
            (
                &mut options.master,
                "--master-size",
                &self.master_size,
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
        options.swim = self.swim.model(settings)?;
        Ok(options)
    }
}

impl Inputs {
    /// The same with another value of `--nodes`.
    pub(crate) fn with_nodes(self, nodes: Nodes) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// The same on so many nodes, of the sizes and racks that it has.
    pub(crate) fn with_node_count(self, count: u32) -> Self {
        match (&self.nodes, &self.jobs) {
            (Some(Nodes::Count(_)), _) | (None, Jobs::Demo(_)) => self.with_nodes(Nodes::Count(count)),
            _ => Self { scaled_to: Some(count), ..self },
        }
    }

    /// The same with another value of `--load`, which must be among the [`FACTORS`].
    pub(crate) fn with_load(mut self, factor: f64) -> Self {
        self.files.load = Some(factor);
        self
    }

    /// The jobs and the nodes. What the user should know is in the notes.
    pub(crate) fn build(&self, setup: &Setup, seed: Option<u64>) -> Result<Workload, ScenarioError> {
        self.clone().into_workload(setup, seed)
    }

    /// The same for one run, with no second copy of a large log's jobs.
    pub(crate) fn into_workload(self, setup: &Setup, seed: Option<u64>) -> Result<Workload, ScenarioError> {
        let cluster = self.nodes.as_ref().map(|nodes| nodes.build(setup)).transpose()?;
        let (mut workload, clock) = match self.jobs {
            Jobs::Demo(_) => {
                let mut demo = workload::demo(seed.unwrap_or(DEMO_SEED));
                demo.nodes.iter_mut().for_each(|node| node.capacity = setup.node_size.clone());
                (demo, None)
            }
            Jobs::Given(given) => (Arc::unwrap_or_clone(given), None),
            Jobs::Traces(traces) => {
                let mut options = self.files.trace_options(setup)?;
                (options.seed, options.has_nodes) = (seed, cluster.is_some());
                let sizes = cluster.iter().flat_map(|cluster| &cluster.nodes).map(|node| &node.capacity);
                if let Some(largest) = sizes.max_by_key(|size| (size.memory(), size.vcores())) {
                    options.node_size = largest.clone();
                }
                traces.into_workload(&options)?
            }
        };
        if let Some(cluster) = cluster {
            workload.nodes = cluster.nodes;
            workload.notes.extend(cluster.notes);
        }
        match (workload.nodes.len(), self.scaled_to) {
            (0, Some(count)) => workload.nodes = uniform_cluster(count, NODES_PER_RACK, &setup.node_size),
            (0, None) => {
                workload.nodes = uniform_cluster(DEFAULT_NODES, NODES_PER_RACK, &setup.node_size);
                workload.notes.push(format!(
                    "the trace names no nodes, so there are {DEFAULT_NODES} of {}; --nodes changes that",
                    amounts::shown_whole(&setup.node_size, setup.config.settings())
                ));
            }
            (own, Some(count)) => {
                workload.nodes = resize_cluster(&workload.nodes, count as usize);
                let cluster = counted(own, "node");
                workload.notes.push(format!("a number of nodes scales the cluster of {cluster}, keeping its mix"));
            }
            (_, None) => {}
        }
        self.files.set_masters(&mut workload);
        self.window.cut(&mut workload, clock)?;
        self.files.scale(&mut workload);
        Ok(workload)
    }

    /// The demo's own configuration, if the workload is the demo.
    pub(crate) fn demo_config(&self) -> Option<Config> {
        match &self.jobs {
            Jobs::Demo(config) => Some(Config::clone(config)),
            Jobs::Traces(_) | Jobs::Given(_) => None,
        }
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
    Ok(allocations::read(&demo_allocations(), &site.settings()?, Strictness::Hadoop)?.config)
}

pub(super) fn demo_allocations() -> Source {
    Source::new("the demo's fair-scheduler.xml", include_str!("../../fixtures/demo/fair-scheduler.xml"))
}

/// The nodes that an argument of `--nodes` stands for.
pub(crate) fn load_nodes(
    argument: &str,
    setup: &Setup,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<NodeSpec>, ScenarioError> {
    let cluster = Nodes::open(argument)?.build(setup)?;
    diagnostics.note(cluster.notes);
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
            Err(_) => Source::read(argument).map(|source| Self::File(Arc::new(source))),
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
