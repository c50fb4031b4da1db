//! Lays the values of each case over the base of a sweep.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::cli::inputs::{Inputs, load_nodes};
use crate::cli::outcome::{Failure, say};
use crate::cli::setup::Setup;
use crate::cli::simulation_args::{SimulationArgs, load_setup};
use crate::config::{Config, names};
use crate::experiment::Trial;
use crate::experiment::grid::{Axis, Knob};
use crate::experiment::sweep_file::SweepFile;
use crate::formats::allocations::{amounts, set_queue_setting};
use crate::formats::finding::{Code, nearest, quoted};
use crate::formats::{InputError, Severity};
use crate::sim::{Options, Results, Simulation};
use crate::workload::Workload;
use crate::workload::limits::MAX_NODES;

/// All the inputs of a sweep, in memory, so that a file that changes on the way changes nothing.
pub(super) struct Trials<'a> {
    file: &'a SweepFile,
    flags: SimulationArgs,
    inputs: Inputs,
    /// The ancestors of the queues that jobs ask for.
    parents: BTreeSet<String>,
    /// By the values of the site and node-size axes. Each has the queues of the base.
    setups: BTreeMap<Vec<&'a str>, (Setup, Options)>,
}

impl<'a> Trials<'a> {
    /// Reads the files and tries the settings of every case, so that none fails hours later.
    pub(super) fn prepare(file: &'a SweepFile, flags: SimulationArgs) -> Result<Self, Failure> {
        let inputs = flags.workload.open()?;
        let base = load_setup(&flags.config, &inputs)?;
        let workload = inputs.build(&base, flags.run.seed)?;
        let asked: BTreeSet<String> = workload.jobs.iter().map(|job| names::qualified(&job.queue)).collect();
        let parents = asked.iter().flat_map(|name| names::ancestors(name).skip(1)).map(str::to_owned).collect();
        let mut trials = Self { file, flags, inputs, parents, setups: BTreeMap::new() };
        file.grid.axes.iter().try_for_each(|axis| trials.check(axis, &base.config, &workload))?;

        let (mut setups, mut warnings) = (BTreeMap::new(), BTreeSet::new());
        for case in 0..file.grid.cases() {
            let (setup, _) = match setups.entry(trials.setup_key(case)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(trials.setup(case, &base, &mut warnings)?),
            };
            trials.config(case, setup, &mut warnings)?;
        }
        trials.setups = setups;
        let Trial { config, workload, options } = trials.of(0)?;
        warnings.iter().for_each(|warning| say("warning", warning));
        workload.notes.iter().for_each(|note| say("note", note));
        Simulation::new(config, workload, options).map_err(|cause| format!("{}: {cause}", file.grid.describe(0)))?;
        Ok(trials)
    }

    pub(super) fn of(&self, case: usize) -> Result<Trial, Failure> {
        let (setup, options) = &self.setups[&self.setup_key(case)];
        let value = |knob| self.file.grid.values(case).find(|(axis, _)| axis.knob == knob).map(|(_, value)| value);
        let seed = value(Knob::Seed).map(str::parse).transpose()?.or(self.flags.run.seed);
        // From the queues of the base, so that a queue's settings never change the jobs.
        let mut workload = self.inputs.build(setup, seed)?;
        if let Some(count) = value(Knob::Nodes) {
            workload.nodes = load_nodes(count, setup)?;
        }
        let mut options = options.clone();
        options.seed = seed.unwrap_or(options.seed);
        Ok(Trial { config: self.config(case, setup, &mut BTreeSet::new())?, workload: Arc::new(workload), options })
    }

    pub(super) fn notes(&self, results: &Results) -> Vec<String> {
        self.flags.run.notes(results)
    }

    fn setup_key(&self, case: usize) -> Vec<&'a str> {
        let values = self.file.grid.values(case);
        values.filter(|(axis, _)| matches!(axis.knob, Knob::Site(_) | Knob::NodeSize)).map(|(_, value)| value).collect()
    }

    fn setup(&self, case: usize, base: &Setup, warnings: &mut BTreeSet<String>) -> Result<(Setup, Options), Failure> {
        let mut setup = base.clone();
        let mut node_size = self.flags.config.node_size.as_deref().map(|size| ("node-size".to_owned(), size));
        for (axis, value) in self.file.grid.values(case) {
            match &axis.knob {
                Knob::Site(key) => setup.site.set_from(&self.place(axis), key, value.to_owned()),
                Knob::NodeSize => node_size = Some((self.place(axis), value)),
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
                _ => drop(warnings.insert(finding.to_string())),
            }
        }
        let options = self.flags.run.options(&setup)?;
        Ok((setup, options))
    }

    fn config(&self, case: usize, setup: &Setup, warnings: &mut BTreeSet<String>) -> Result<Config, Failure> {
        let (settings, mut allocations) = (setup.config.settings(), setup.config.allocations().clone());
        let values = self.file.grid.values(case).filter_map(|(axis, value)| match &axis.knob {
            Knob::Queue { queue, element } => Some((queue, element, axis, value)),
            _ => None,
        });
        let mut values: Vec<_> = values.collect();
        // Parents first: a queue takes its parent's `maxChildResources` as it is declared.
        values.sort_by_key(|&(queue, ..)| queue);
        for (queue, element, axis, value) in values {
            let queue = allocations.declare(queue, self.parents.contains(queue));
            let remark = set_queue_setting(queue, settings, element, value)
                .map_err(|fault| format!("{}: {fault}", self.place(axis)))?;
            warnings.extend(remark.map(|remark| format!("{}: {remark}", self.place(axis))));
        }
        let named = |cause| format!("{}: {}: {cause}", self.file.source.name(), self.file.grid.describe(case)).into();
        Config::new(settings.clone(), allocations).map_err(named)
    }

    /// Refuses an axis that would vary nothing, or has a value that no reader will look at.
    fn check(&self, axis: &Axis, config: &Config, workload: &Workload) -> Result<(), InputError> {
        let refuse = |cause: String, remedy: &str| Err(self.file.source.error_at(axis.offset, cause, remedy));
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

    /// The file and line of an axis.
    fn place(&self, axis: &Axis) -> String {
        let InputError { file, line, .. } = self.file.source.error_at(axis.offset, "", "");
        format!("{file}:{}", line.unwrap_or(1))
    }
}

fn decides_how_files_are_read(key: &str) -> bool {
    matches!(key, "yarn.resource-types" | "yarn.scheduler.fair.allocation.file")
        || key.starts_with("yarn.resource-types.") && key.ends_with(".units")
        || key.starts_with("yarn.resourcemanager.resource-profiles.")
}
