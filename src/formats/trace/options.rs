//! What a trace leaves to its surroundings.

use super::TraceFormat;
use crate::config::{Config, Limit, Profiles, names};
use crate::model::Resources;
use crate::workload::SwimModel;

/// What [`read_trace`](super::read_trace) needs to know beside the file. The defaults are SLS's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TraceOptions<'a> {
    /// Gives the resource types, the legal container sizes and the declared queues.
    pub config: &'a Config,
    /// The format, or `None` to tell it from the content.
    pub format: Option<TraceFormat>,
    /// The resource profiles that the trace may name.
    pub profiles: Option<&'a Profiles>,
    /// The size of a task that gives none: 1024 MB and 1 vcore.
    pub container: Resources,
    /// The size of a master that gives none: 1024 MB and 1 vcore.
    pub master: Resources,
    /// The size of the nodes that the trace names: 10240 MB and 10 vcores.
    /// No estimated task is larger.
    pub node_size: Resources,
    /// The seed of whatever is drawn. `None` is the trace's own, or else 0.
    pub seed: Option<u64>,
    /// How a SWIM trace becomes tasks.
    pub swim: SwimModel,
    /// Whether the nodes come from elsewhere, so that nothing need be said of the trace's own.
    pub(crate) has_nodes: bool,
}

impl<'a> TraceOptions<'a> {
    /// The defaults, for a trace that is to run under this configuration.
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            format: None,
            profiles: None,
            container: Resources::new(1_024, 1),
            master: Resources::new(1_024, 1),
            node_size: Resources::new(10_240, 10),
            seed: None,
            swim: SwimModel::default(),
            has_nodes: false,
        }
    }

    /// The largest container that the settings, the nodes and this queue allow. A larger ask is refused.
    pub(super) fn largest_container(&self, queue: &str) -> Resources {
        let (settings, queue) = (self.config.settings(), names::qualified(queue));
        let ancestors = names::ancestors(&queue).filter_map(|name| self.config.allocations().queues.get(name));
        let mut limits = ancestors.filter_map(|declared| declared.max_container_allocation.as_ref());
        let largest = settings.maximum_allocation().min(&self.node_size);
        match limits.find(|limit| matches!(limit, Limit::Amounts(_))) {
            Some(limit) => largest.min(&limit.resolve(&Resources::ZERO, settings.resource_count())),
            None => largest,
        }
    }

    /// The size of a container from its profile, or else from `usual`, and the amounts that the
    /// trace gives by component. The error is the remedy for a profile that is not known.
    pub(super) fn size(
        &self,
        profile: Option<&str>,
        given: &[(usize, i64)],
        usual: &Resources,
    ) -> Result<Resources, String> {
        let over = |base: Resources| given.iter().fold(base, |size, &(index, amount)| size.with(index, amount));
        if profile.is_none() {
            return Ok(over(usual.clone()));
        }
        let profiles =
            self.profiles.ok_or("no resource profiles are loaded: give resource-profiles.json with --profiles")?;
        profiles.resolve(profile, &over(Resources::ZERO)).map_err(|_| {
            let names: Vec<&str> = profiles.iter().map(|(name, _)| name).take(20).collect();
            format!("there is no such resource profile: give one of {}", names.join(", "))
        })
    }
}
