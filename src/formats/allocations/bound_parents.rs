//! Defaults that were meant for leaves, and that Hadoop also gives to parents and the root.

use std::collections::BTreeMap;

use super::amounts::{above, shown};
use super::audit::listed;
use super::cluster::{MAX_DEFAULT, limit_on};
use super::rewrites::NO_LIMIT;
use super::spans::Spans;
use crate::config::{Change, Config, Limit, QueueConfig, limited, names};
use crate::formats::finding::{Code, Finding, Findings, quoted};
use crate::formats::xml::markup::tagged;
use crate::model::Resources;

struct Binding<'a> {
    default: &'a str,
    /// The element by which a queue escapes it, and the value for no limit.
    own: [&'a str; 2],
    /// Such as `runs at most 5 at a time`.
    effect: String,
    has_own: &'a dyn Fn(&QueueConfig) -> bool,
    /// Whether the queue's own limit is at least as tight.
    is_tighter: &'a dyn Fn(&QueueConfig) -> bool,
}

pub(super) fn by_running_apps(config: &Config, spans: &Spans, findings: &mut Findings) {
    let Some(limit) = limited(config.allocations().default_max_running_apps) else { return };
    let binding = Binding {
        default: "queueMaxAppsDefault",
        own: ["maxRunningApps", NO_LIMIT],
        effect: format!("runs at most {limit} at a time"),
        has_own: &|queue| queue.max_running_apps.is_some(),
        is_tighter: &|queue| queue.max_running_apps.is_some_and(|own| own <= limit),
    };
    binding.note(config, spans, findings);
}

pub(super) fn by_resources(config: &Config, spans: &Spans, cluster: &Resources, findings: &mut Findings) {
    let (settings, default) = (config.settings(), &config.allocations().default_max_resources);
    let resolved = |limit: &Limit| limit.resolve(cluster, settings.resource_count());
    let most = resolved(default);
    let mut bound = above(cluster, &most, settings);
    // Zero of a further resource has a finding of its own.
    bound.retain(|&index| limit_on(default, index) && (index <= Resources::VCORES || most.get(index) > 0));
    let Some(&first) = bound.first() else { return };
    let amounts = match default {
        Limit::Fractions(parts) => {
            format!("{}% of the nodes' resources", (parts[first.min(parts.len() - 1)] * 100.0) as f32)
        }
        _ => shown(&most, bound.iter().copied(), settings),
    };
    let pair = format!("{NO_LIMIT} mb, {NO_LIMIT} vcores");
    let is_within = |own: Resources| bound.iter().all(|&index| own.get(index) <= most.get(index));
    let binding = Binding {
        default: MAX_DEFAULT,
        own: ["maxResources", if settings.release.has(Change::Percentages) { "100%" } else { &pair }],
        effect: format!("may use at most {amounts}"),
        has_own: &|queue| queue.max_resources.is_some(),
        is_tighter: &|queue| queue.max_resources.as_ref().map(resolved).is_some_and(is_within),
    };
    binding.note(config, spans, findings);
}

impl Binding<'_> {
    fn note(&self, config: &Config, spans: &Spans, findings: &mut Findings) {
        let (default, [element, no_limit]) = (self.default, self.own);
        let mut parents = self.bound_parents(config);
        let finding = |code, message, queues: &[&str], place: &str| {
            let remedy = format!(
                "write {}, which is no limit, in {}{place}; each leaf keeps the default until you raise or remove it",
                tagged(element, no_limit),
                listed(queues)
            );
            let finding = Finding::new(code, message, remedy).by(spans.set(queues, element, no_limit));
            finding.in_queue(queues[0]).about(default)
        };
        let Some(root) = config.allocations().queues.get(names::ROOT).filter(|root| (self.has_own)(root)) else {
            parents.insert(0, names::ROOT);
            let message = format!("<{default}> binds parents and the root too, so the whole cluster {}", self.effect);
            let finding = finding(Code::DefaultBindsRoot, message, &parents, spans.where_root_goes());
            return findings.add(finding.at(spans.top_level.get(default).cloned()));
        };
        if config.creates_parents() && !(self.is_tighter)(root) {
            let message = format!("<{default}> binds parents too, so each that a placement rule makes {}", self.effect);
            let remedy = format!(
                "declare those parents, with type=\"parent\" and {}, and give the inner rule create=\"false\"",
                tagged(element, no_limit)
            );
            let finding = Finding::new(Code::DefaultBindsParent, message, remedy).about(default);
            findings.add(finding.at(spans.top_level.get(default).cloned()));
        }
        for parent in parents {
            let message =
                format!("<{default}> binds parents too, so all of {} together {}", quoted(parent), self.effect);
            findings.add(finding(Code::DefaultBindsParent, message, &[parent], "").at(spans.of(parent, "", "")));
        }
    }

    /// Those below the root whose queues could together have more, were it not for the default.
    fn bound_parents<'c>(&self, config: &'c Config) -> Vec<&'c str> {
        let queues = &config.allocations().queues;
        // How many leaves under the default each parent holds the like of. Any other child counts as two.
        let mut holds: BTreeMap<&str, usize> = BTreeMap::new();
        for (parent, child) in queues.iter().filter_map(|(name, child)| Some((names::parent(name)?, child))) {
            let is_within = (self.is_tighter)(child) || !child.is_parent && !(self.has_own)(child);
            *holds.entry(parent).or_default() += if is_within { 1 } else { 2 };
        }
        let is_bound = |&(name, queue): &(&String, &QueueConfig)| {
            queue.is_parent
                && name != names::ROOT
                && !(self.has_own)(queue)
                && !names::ancestors(name).filter_map(|above| queues.get(above)).any(self.is_tighter)
                && (holds.get(name.as_str()) > Some(&1) || config.creates_queues_in(name))
        };
        queues.iter().filter(is_bound).map(|(name, _)| name.as_str()).collect()
    }
}
