//! Lays the values of each case over the base of a sweep.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::grid::MAX_CASES;
use super::{Axis, Grid, Knob};
use crate::config::{Config, Release, names};
use crate::formats::allocations::{amounts, set_queue_setting};
use crate::formats::finding::{Code, nearest, quoted};
use crate::formats::{InputError, Severity, Source};
use crate::policy::AppPolicy;
use crate::scenario::{
    ConfigFiles, Diagnostics, FACTORS, Inputs, Nodes, Scenario, ScenarioError, Setup, Trial, check_policy,
};
use crate::sim::Options;
use crate::workload::Workload;
use crate::workload::limits::MAX_NODES;

/// All the inputs of a sweep, in memory, so that a file that changes on the way changes nothing.
#[derive(Debug)]
pub(super) struct Trials<'a> {
    pub(super) grid: &'a Grid,
    pub(super) scenario: &'a Scenario,
    inputs: Inputs,
    /// By the value of the nodes axis.
    nodes: BTreeMap<&'a str, Nodes>,
    /// The ancestors of the queues that jobs ask for.
    parents: BTreeSet<String>,
    /// By the values of the site, node-size and hadoop axes. Each has the queues of the base.
    setups: BTreeMap<Vec<&'a str>, (Setup, Options)>,
    /// The [sources](Self::source_of_nodes) that give each node its size, and leave nothing to the node-size axis.
    with_own_sizes: BTreeSet<Option<&'a str>>,
}

impl<'a> Trials<'a> {
    /// Reads the files and tries the settings of every case, so that none fails hours later.
    pub(super) fn prepare(
        scenario: &'a Scenario,
        grid: &'a Grid,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, ScenarioError> {
        if !(1..=MAX_CASES).contains(&grid.cases()) {
            let cause = format!("the grid has {} cases", grid.cases());
            return Err(ScenarioError::usage(cause, format!("give it 1 to {MAX_CASES}")));
        }
        let inputs = scenario.workload.open()?;
        let base = scenario.config.load_for(&inputs, diagnostics)?;
        let workload = inputs.build(&base, scenario.run.seed)?;
        let asked: BTreeSet<String> = workload.jobs.iter().map(|job| names::qualified(&job.queue)).collect();
        let parents = asked.iter().flat_map(|name| names::ancestors(name).skip(1)).map(str::to_owned).collect();
        let nodes = grid.axis(&Knob::Nodes).map(open_nodes).transpose()?.unwrap_or_default();
        let mut trials =
            Self { grid, scenario, inputs, nodes, parents, setups: BTreeMap::new(), with_own_sizes: BTreeSet::new() };
        grid.axes.iter().try_for_each(|axis| trials.check(axis, &base.config, &workload))?;

        let mut setups = BTreeMap::new();
        for case in 0..grid.cases() {
            let (setup, _) = match setups.entry(trials.setup_key(case)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(trials.setup(case, &base, diagnostics)?),
            };
            trials.config(case, setup, diagnostics)?;
        }
        trials.setups = setups;
        let policies = grid.axes.iter().filter(|axis| axis.knob == Knob::Policy).flat_map(|axis| &axis.values);
        for policy in policies.filter_map(|name| policy_named(name)).chain(scenario.run.policy) {
            check_policy(Some(policy), &workload, diagnostics);
        }
        let mut tried = BTreeSet::new();
        for case in 0..grid.cases() {
            let source = trials.source_of_nodes(case);
            if !tried.insert(source) {
                continue;
            }
            let trial = trials.of(case)?;
            diagnostics.note(&trial.workload.notes);
            if grid.axis(&Knob::NodeSize).is_some() && !trials.follows_node_size(case, &trial.workload) {
                trials.with_own_sizes.insert(source);
                let nodes = source.unwrap_or("the base");
                diagnostics.note([format!(
                    "the nodes of {nodes} have sizes of their own, so node-size does not apply to them and its \
                     column is empty there; it applies to a number in grid.nodes"
                )]);
            }
            trial.start().map_err(|cause| cause.in_run(grid.describe(case)))?;
        }
        Ok(trials)
    }

    /// The file that the nodes axis names. `None` is a number, or with no such axis the nodes of the base.
    fn source_of_nodes(&self, case: usize) -> Option<&'a str> {
        self.grid.value(case, &Knob::Nodes).filter(|&value| matches!(self.nodes[value], Nodes::File(_)))
    }

    /// Whether another node size gives other nodes or jobs. A file or a trace takes from it only what it leaves out.
    fn follows_node_size(&self, case: usize, workload: &Workload) -> bool {
        let mut setup = self.setups[&self.setup_key(case)].0.clone();
        setup.node_size = setup.node_size.times(2);
        !self.workload(case, &setup).is_ok_and(|other| other.nodes == workload.nodes && other.jobs == workload.jobs)
    }

    pub(super) fn ignores_node_size(&self, case: usize) -> bool {
        self.with_own_sizes.contains(&self.source_of_nodes(case))
    }

    fn seed(&self, case: usize) -> Option<u64> {
        self.grid.value(case, &Knob::Seed).and_then(|seed| seed.parse().ok()).or(self.scenario.run.seed)
    }

    fn workload(&self, case: usize, setup: &Setup) -> Result<Workload, ScenarioError> {
        let value = |knob| self.grid.value(case, &knob);
        let mut inputs = match value(Knob::Nodes).map(|value| &self.nodes[value]) {
            // A grid that gives both the number and the size of the nodes leaves nothing to the base.
            Some(&Nodes::Count(count)) if value(Knob::NodeSize).is_none() => self.inputs.clone().with_node_count(count),
            Some(nodes) => self.inputs.clone().with_nodes(nodes.clone()),
            None => self.inputs.clone(),
        };
        if let Some(factor) = value(Knob::Load).and_then(load_factor) {
            inputs = inputs.with_load(factor);
        }
        inputs.into_workload(setup, self.seed(case))
    }

    pub(super) fn of(&self, case: usize) -> Result<Trial, ScenarioError> {
        let (setup, options) = &self.setups[&self.setup_key(case)];
        // From the queues of the base, so that a queue's settings never change the jobs.
        let workload = self.workload(case, setup)?;
        let mut options = options.clone();
        options.seed = self.seed(case).unwrap_or(options.seed);
        options.entitlement = true;
        if let Some(policy) = self.grid.value(case, &Knob::Policy).and_then(policy_named) {
            options.policy = Some(Arc::new(policy));
        }
        Ok(Trial {
            config: self.config(case, setup, &mut Diagnostics::default())?,
            workload: Arc::new(workload),
            options,
        })
    }

    fn setup_key(&self, case: usize) -> Vec<&'a str> {
        let is_of_setup = |axis: &Axis| matches!(axis.knob, Knob::Site(_) | Knob::NodeSize | Knob::Hadoop);
        self.grid.values(case).filter(|(axis, _)| is_of_setup(axis)).map(|(_, value)| value).collect()
    }

    fn setup(
        &self,
        case: usize,
        base: &Setup,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Setup, Options), ScenarioError> {
        let base = match self.grid.value(case, &Knob::Hadoop).and_then(|release| release.parse().ok()) {
            // Releases differ in how they read the files.
            Some(hadoop) => {
                &ConfigFiles { hadoop, ..self.scenario.config.clone() }.load_for(&self.inputs, diagnostics)?
            }
            None => base,
        };
        let mut setup = base.clone();
        let mut node_size = self.scenario.config.node_size.as_deref().map(|size| ("node-size".to_owned(), size));
        for (axis, value) in self.grid.values(case) {
            match &axis.knob {
                Knob::Site(key) => setup.site.set_from(&axis.place(), key, value.to_owned()),
                Knob::NodeSize => node_size = Some((axis.place(), value)),
                _ => {}
            }
        }
        let settings = setup.site.settings()?;
        setup.node_size = match node_size {
            Some((place, size)) => amounts::size(&place, size, &settings)?,
            None => setup.site.node_size(&settings)?,
        };
        setup.config = Config::new(settings, base.config.allocations().clone())?;
        let known = base.site.findings(&base.config);
        for finding in setup.site.findings(&setup.config).iter().filter(|&finding| !known.contains(finding)) {
            match finding.severity() {
                _ if finding.code == Code::UnknownProperty => return Err(finding.to_error().into()),
                Severity::Note => {}
                _ => diagnostics.add_finding(Severity::Warning, finding),
            }
        }
        let options = self.scenario.run.options(&setup, diagnostics)?;
        Ok((setup, options))
    }

    fn config(&self, case: usize, setup: &Setup, diagnostics: &mut Diagnostics) -> Result<Config, ScenarioError> {
        let (settings, mut allocations) = (setup.config.settings(), setup.config.allocations().clone());
        let values = self.grid.values(case).filter_map(|(axis, value)| match &axis.knob {
            Knob::Queue { queue, element } => Some((queue, element, axis, value)),
            _ => None,
        });
        let mut values: Vec<_> = values.collect();
        // Parents first: a queue takes its parent's `maxChildResources` as it is declared.
        values.sort_by_key(|&(queue, ..)| queue);
        for (queue, element, axis, value) in values {
            let queue = allocations.declare(queue, self.parents.contains(queue));
            let remark = set_queue_setting(queue, settings, element, value)
                .map_err(|(cause, remedy)| axis.error(cause, &remedy))?;
            diagnostics.extend(remark.map(|remark| axis.warning(&remark)));
        }
        Config::new(settings.clone(), allocations)
            .map_err(|cause| ScenarioError::from(cause).in_run(self.grid.describe(case)))
    }

    /// Refuses an axis that would vary nothing, or has a value that no reader will look at.
    fn check(&self, axis: &Axis, config: &Config, workload: &Workload) -> Result<(), InputError> {
        let refuse = |cause: String, remedy: &str| Err(axis.error(cause, remedy));
        let expect_all =
            |is_good: fn(&str) -> bool, remedy: String| match axis.values.iter().find(|value| !is_good(value)) {
                Some(bad) => refuse(format!("{} is {}", axis.title(), quoted(bad)), &remedy),
                None => Ok(()),
            };
        match &axis.knob {
            knob if self.grid.axes.iter().filter(|other| other.knob == *knob).count() > 1 => {
                refuse(format!("{} is varied twice", axis.title()), "put all its values in one axis")
            }
            Knob::Policy => {
                let names: Vec<&str> = AppPolicy::ALL.iter().map(|policy| policy.name()).collect();
                expect_all(|name| policy_named(name).is_some(), format!("give {}", names.join(", ")))
            }
            Knob::Seed => {
                expect_all(|seed| seed.parse::<u64>().is_ok(), format!("give whole numbers, 0 to {}", u64::MAX))
            }
            Knob::Load => expect_all(
                |factor| load_factor(factor).is_some(),
                format!("give factors from {} to {}", FACTORS.start(), FACTORS.end()),
            ),
            Knob::Hadoop if let Some(fault) = axis.values.iter().find_map(|name| name.parse::<Release>().err()) => {
                refuse(fault.to_string(), "give releases such as \"3.3\"")
            }
            Knob::Site(key) if decides_how_files_are_read(key) => refuse(
                format!("{} decides how the other files are read, and cannot vary", quoted(key)),
                "make one sweep for each value",
            ),
            Knob::Queue { queue, .. } => {
                let asked = workload.jobs.iter().flat_map(|job| [&job.queue, &job.user]);
                let asked: BTreeSet<String> = asked.map(|name| names::qualified(name)).collect();
                let all = config.allocations().queues.keys().chain(&asked);
                let all: BTreeSet<&str> = all.flat_map(|name| names::ancestors(name)).collect();
                if all.contains(queue.as_str()) {
                    return Ok(());
                }
                let likely = nearest(queue, all).map(|likely| format!("write {likely}"));
                let cause = format!("the queue {} is not declared, and no job asks for it", quoted(queue));
                refuse(cause, likely.as_deref().unwrap_or("declare it in the allocation file"))
            }
            _ => Ok(()),
        }
    }
}

/// As for `--nodes`, whatever reads as a number is one.
fn open_nodes(axis: &Axis) -> Result<BTreeMap<&str, Nodes>, InputError> {
    let open = |value: &str| match value.parse::<u32>() {
        Ok(count) if (1..=MAX_NODES).contains(&count.into()) => Ok(Nodes::Count(count)),
        _ if value.trim().parse::<f64>().is_err() => Ok(Nodes::File(Source::read(axis.folder.join(value))?.into())),
        _ => {
            let remedy = format!("give whole numbers, 1 to {MAX_NODES}, or files of nodes");
            Err(axis.error(format_args!("nodes is {}", quoted(value)), &remedy))
        }
    };
    axis.values.iter().map(|value| Ok((value.as_str(), open(value)?))).collect()
}

fn load_factor(text: &str) -> Option<f64> {
    text.parse().ok().filter(|factor| FACTORS.contains(factor))
}

fn policy_named(name: &str) -> Option<AppPolicy> {
    AppPolicy::ALL.iter().copied().find(|policy| policy.name().eq_ignore_ascii_case(name))
}

fn decides_how_files_are_read(key: &str) -> bool {
    matches!(key, "yarn.resource-types" | "yarn.scheduler.fair.allocation.file")
        || key.starts_with("yarn.resource-types.") && key.ends_with(".units")
        || key.starts_with("yarn.resourcemanager.resource-profiles.")
}
