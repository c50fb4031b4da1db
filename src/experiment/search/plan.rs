//! A set of edits, and the configuration that they give.

use std::collections::{BTreeMap, BTreeSet};

use super::parameter::{Parameter, Setting};
use super::proposals::Values;
use super::value::Value;
use crate::config::{Config, names};
use crate::experiment::{Edit, Scope};
use crate::formats::allocations::edit::{self, Owner};
use crate::formats::allocations::{self, Strictness};
use crate::queue::Limits;
use crate::scenario::Setup;

/// What differs from the scenario.
#[derive(Clone, Debug, Default)]
pub(in crate::experiment) struct Plan {
    pub(super) values: BTreeMap<Parameter, Value>,
    /// The size of the cluster, if it is not the scenario's.
    pub(in crate::experiment) nodes: Option<usize>,
}

impl Plan {
    /// A value that is the baseline's own needs no edit.
    pub(super) fn with(&self, values: Values, baseline: &Config) -> Self {
        let mut plan = self.clone();
        plan.values.extend(values);
        plan.values.retain(|parameter, value| parameter.value_in(baseline).as_ref() != Some(value));
        plan.without_idle(baseline)
    }

    pub(super) fn without(&self, parameter: &Parameter, baseline: &Config) -> Self {
        let mut plan = self.clone();
        plan.values.remove(parameter);
        plan.without_idle(baseline)
    }

    /// Drops the values whose switch is off, such as a timeout with no preemption.
    fn without_idle(mut self, baseline: &Config) -> Self {
        let is_idle = |parameter: &&Parameter| {
            let Some(switch) = parameter.setting.switch().map(|switch| switch.within(Scope::Site)) else {
                return false;
            };
            self.values.get(&switch).cloned().or_else(|| switch.value_in(baseline)) == Some(Value::Flag(false))
        };
        let idle: Vec<Parameter> = self.values.keys().filter(is_idle).cloned().collect();
        self.values.retain(|parameter, _| !idle.contains(parameter));
        self
    }

    pub(in crate::experiment) fn on(&self, nodes: usize) -> Self {
        Self { nodes: Some(nodes), ..self.clone() }
    }

    /// A queue that was made on demand loses its parent's `maxChildResources` by being declared, so it gets a copy.
    pub(super) fn edits(&self, baseline: &Config) -> Vec<Edit> {
        let mut values = self.values.clone();
        for parameter in self.values.keys() {
            let Scope::Queue(queue) = &parameter.scope else { continue };
            for queue in names::ancestors(queue).filter(|queue| !baseline.allocations().queues.contains_key(*queue)) {
                let Some(parent) = names::parent(queue) else { continue };
                let edited = self.values.get(&Setting::MaxChildResources.of(parent)).cloned();
                if let Some(maximum) = edited.or(Limits::of(baseline, parent).child_maximum.map(Value::Size)) {
                    values.entry(Setting::MaxResources.of(queue)).or_insert(maximum);
                }
            }
        }
        let spelt = |value: Value| value.spelt(baseline.settings());
        let edit = |(parameter, value): (Parameter, Value)| Edit {
            setting: parameter.name(),
            before: parameter.value_in(baseline).map(spelt),
            after: spelt(value),
            scope: parameter.scope,
        };
        values.into_iter().map(edit).collect()
    }
}

/// Makes the edits in the text of the files and reads those again, so that what is simulated is what is written.
/// There is none if they cannot be made. `parents` are the queues that have children.
pub(super) fn edited(setup: &Setup, edits: &[Edit], parents: &BTreeSet<String>) -> Option<Setup> {
    let (mut site, mut file) = (setup.site.clone(), setup.allocations_or_empty());
    for Edit { scope, setting, after, .. } in edits {
        let owner = match scope {
            Scope::Queue(name) => Owner::Queue { name, is_parent: parents.contains(name) },
            Scope::User(user) => Owner::User(user),
            Scope::Defaults => Owner::TopLevel,
            Scope::Site => {
                site.set(*setting, after);
                continue;
            }
        };
        file = edit::set(&file, owner, setting, after)?;
    }
    let loaded = allocations::read(&file, &site.settings().ok()?, Strictness::Lenient).ok()?;
    Some(Setup { config: loaded.config.clone(), site, loaded, allocation_text: Some(file.into()), ..setup.clone() })
}
