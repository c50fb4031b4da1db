//! Lays the values of each case over the base of a sweep.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::grid::MAX_CASES;
use super::{Axis, Grid, Knob};
use crate::config::{Config, names};
use crate::formats::allocations::{amounts, set_queue_setting};
use crate::formats::finding::{Code, nearest, quoted};
use crate::formats::{InputError, Severity};
use crate::policy::AppPolicy;
use crate::scenario::{Diagnostics, Inputs, Scenario, ScenarioError, Setup, Trial, check_policy, load_nodes};
use crate::sim::Options;
use crate::workload::Workload;
use crate::workload::limits::MAX_NODES;

/// All the inputs of a sweep, in memory, so that a file that changes on the way changes nothing.
#[derive(Debug)]
pub(super) struct Trials<'a> {
    pub(super) grid: &'a Grid,
    pub(super) scenario: &'a Scenario,
    inputs: Inputs,
    /// The ancestors of the queues that jobs ask for.
    parents: BTreeSet<String>,
    /// By the values of the site and node-size axes. Each has the queues of the base.
    setups: BTreeMap<Vec<&'a str>, (Setup, Options)>,
}

impl<'a> Trials<'a> {
    /// Reads the files and tries the settings of every case, so that none fails hours later.
    pub(super) fn prepare(
        scenario: &'a Scenario,
        grid: &'a Grid,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, ScenarioError> {
        if !(1..=MAX_CASES).contains(&grid.cases()) {
            return Err(format!("the grid has {} cases; give it 1 to {MAX_CASES}", grid.cases()).into());
        }
        let mut files = scenario.workload.clone();
        // Each case brings its own nodes, so neither a file of them nor a note on their absence applies.
        if grid.axes.iter().any(|axis| axis.knob == Knob::Nodes) {
            files.nodes = Some("1".to_owned());
        }
        let inputs = files.open()?;
        let base = scenario.config.load_for(&inputs, diagnostics)?;
        let workload = inputs.build(&base, scenario.run.seed)?;
        let asked: BTreeSet<String> = workload.jobs.iter().map(|job| names::qualified(&job.queue)).collect();
        let parents = asked.iter().flat_map(|name| names::ancestors(name).skip(1)).map(str::to_owned).collect();
        let mut trials = Self { grid, scenario, inputs, parents, setups: BTreeMap::new() };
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
        let first = trials.of(0)?;
        first.workload.notes.iter().for_each(|note| diagnostics.note(note.clone()));
        first.start().map_err(|cause| cause.in_run(grid.describe(0)))?;
        Ok(trials)
    }

    pub(super) fn of(&self, case: usize) -> Result<Trial, ScenarioError> {
        let (setup, options) = &self.setups[&self.setup_key(case)];
        let value = |knob| self.grid.values(case).find(|(axis, _)| axis.knob == knob).map(|(_, value)| value);
        let seed = value(Knob::Seed).and_then(|seed| seed.parse().ok()).or(self.scenario.run.seed);
        // From the queues of the base, so that a queue's settings never change the jobs.
        let mut workload = self.inputs.build(setup, seed)?;
        if let Some(count) = value(Knob::Nodes) {
            workload.nodes = load_nodes(count, setup, &mut Diagnostics::default())?;
        }
        let mut options = options.clone();
        options.seed = seed.unwrap_or(options.seed);
        if let Some(policy) = value(Knob::Policy).and_then(policy_named) {
            options.policy = Some(Arc::new(policy));
        }
        Ok(Trial {
            config: self.config(case, setup, &mut Diagnostics::default())?,
            workload: Arc::new(workload),
            options,
        })
    }

    fn setup_key(&self, case: usize) -> Vec<&'a str> {
        let values = self.grid.values(case);
        values.filter(|(axis, _)| matches!(axis.knob, Knob::Site(_) | Knob::NodeSize)).map(|(_, value)| value).collect()
    }

    fn setup(
        &self,
        case: usize,
        base: &Setup,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Setup, Options), ScenarioError> {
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
                _ => diagnostics.add(Severity::Warning, finding.to_string(), Some(finding)),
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
                .map_err(|fault| format!("{}: {fault}", axis.place()))?;
            remark.into_iter().for_each(|remark| diagnostics.warn(format!("{}: {remark}", axis.place())));
        }
        Config::new(settings.clone(), allocations)
            .map_err(|cause| ScenarioError::from(cause).in_run(self.grid.describe(case)))
    }

    /// Refuses an axis that would vary nothing, or has a value that no reader will look at.
    fn check(&self, axis: &Axis, config: &Config, workload: &Workload) -> Result<(), InputError> {
        let refuse = |cause: String, remedy: &str| Err(axis.error(cause, remedy));
        let whole_numbers = |least: u64, most: u64| {
            let is_bad = |value: &&String| !value.parse().is_ok_and(|number| (least..=most).contains(&number));
            axis.values.iter().find(is_bad).map_or(Ok(()), |bad| {
                refuse(
                    format!("{} is {}", axis.title(), quoted(bad)),
                    &format!("give whole numbers, {least} to {most}"),
                )
            })
        };
        match &axis.knob {
            knob if self.grid.axes.iter().filter(|other| other.knob == *knob).count() > 1 => {
                refuse(format!("{} is varied twice", axis.title()), "put all its values in one axis")
            }
            Knob::Policy if let Some(bad) = axis.values.iter().find(|name| policy_named(name).is_none()) => {
                let names: Vec<&str> = AppPolicy::ALL.iter().map(|policy| policy.name()).collect();
                refuse(format!("policy is {}", quoted(bad)), &format!("give {}", names.join(", ")))
            }
            Knob::Nodes => whole_numbers(1, MAX_NODES),
            Knob::Seed => whole_numbers(0, u64::MAX),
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

fn policy_named(name: &str) -> Option<AppPolicy> {
    AppPolicy::ALL.iter().copied().find(|policy| policy.name().eq_ignore_ascii_case(name))
}

fn decides_how_files_are_read(key: &str) -> bool {
    matches!(key, "yarn.resource-types" | "yarn.scheduler.fair.allocation.file")
        || key.starts_with("yarn.resource-types.") && key.ends_with(".units")
        || key.starts_with("yarn.resourcemanager.resource-profiles.")
}
