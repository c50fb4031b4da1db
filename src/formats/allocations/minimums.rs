//! Minimums that cannot be met.

use std::collections::BTreeMap;

use super::amounts::{above, shown, shown_whole, written};
use super::cluster::MAX_DEFAULT;
use super::spans::Spans;
use crate::config::{Config, Limit, names};
use crate::formats::finding::{Code, Finding, Findings, quoted};
use crate::formats::xml::markup::tagged;
use crate::model::Resources;

const MINIMUM: &str = "minResources";

pub(super) struct Minimums<'a> {
    config: &'a Config,
    spans: &'a Spans,
    findings: &'a mut Findings,
    /// For each parent, the sum of its children's minimums, each raised to the sum beneath it.
    promised: BTreeMap<&'a str, Resources>,
}

impl<'a> Minimums<'a> {
    pub(super) fn new(config: &'a Config, spans: &'a Spans, findings: &'a mut Findings) -> Self {
        let mut promised: BTreeMap<&str, Resources> = BTreeMap::new();
        // A name sorts after its parent's, so children come first.
        for (name, queue) in config.allocations().queues.iter().rev() {
            let Some(parent) = names::parent(name) else { continue };
            let own = queue.min_resources.max(promised.get(name.as_str()).unwrap_or(&Resources::ZERO));
            let sum = promised.entry(parent).or_default();
            *sum = sum.zip(&own, i64::saturating_add);
        }
        Self { config, spans, findings, promised }
    }

    /// Against fixed maxima, and the minimums of parents.
    pub(super) fn in_any_cluster(&mut self) {
        for (name, minimum, limit) in self.queues() {
            let is_too_much =
                matches!(limit, Limit::Amounts(_)) && self.exceed(name, &minimum, limit, &Resources::ZERO);
            if !is_too_much && name != names::ROOT {
                self.exceed_minimum(name, &minimum);
            }
        }
    }

    /// Against percentages, and the cluster itself.
    pub(super) fn in_cluster(&mut self, cluster: &Resources) {
        let settings = self.config.settings();
        for (name, minimum, limit) in self.queues().filter(|(.., limit)| matches!(limit, Limit::Fractions(_))) {
            self.exceed(name, &minimum, limit, cluster);
        }
        if let Some(total) = self.promised.get(names::ROOT).filter(|total| !total.fits_in(cluster)) {
            let children = self.queues().filter(|&(name, ..)| name != names::ROOT);
            let largest = children.max_by_key(|(_, minimum, _)| (minimum.memory(), minimum.vcores()));
            let [total, cluster] = [total, cluster].map(|amounts| shown_whole(amounts, settings));
            let message = format!("the minimums add up to {total}, and the cluster has {cluster}");
            let remedy = "lower them, or give the real cluster with --nodes and --node-size";
            let finding = Finding::new(Code::MinsExceedCluster, message, remedy).about(MINIMUM);
            self.findings.add(finding.at(largest.and_then(|(name, ..)| self.spans.of(name, MINIMUM, ""))));
        }
    }

    /// Each with its minimum and maximum. The root has the default maximum even if it is not declared.
    fn queues(&self) -> impl Iterator<Item = (&'a str, Resources, &'a Limit)> + use<'a> {
        let allocations = self.config.allocations();
        let default = &allocations.default_max_resources;
        let root = (!allocations.queues.contains_key(names::ROOT)).then_some((names::ROOT, Resources::ZERO, default));
        root.into_iter().chain(allocations.queues.iter().map(move |(name, queue)| {
            (name.as_str(), queue.min_resources.clone(), queue.max_resources.as_ref().unwrap_or(default))
        }))
    }

    /// Holds a queue's minimum, and its children's, to its maximum. Returns whether theirs exceed it.
    fn exceed(&mut self, name: &str, minimum: &Resources, limit: &Limit, cluster: &Resources) -> bool {
        let settings = self.config.settings();
        let maximum = limit.resolve(cluster, settings.resource_count());
        let ceiling = maximum.max(minimum);
        let excess = |amounts, limit| shown(&(amounts - limit), above(amounts, limit, settings), settings);
        if !minimum.fits_in(&maximum) {
            let message = format!(
                "the minimum of {} is {}, which exceeds its maximum by {}, and the minimum wins",
                quoted(name),
                shown_whole(minimum, settings),
                excess(minimum, &maximum)
            );
            let value = written(&ceiling, settings);
            let finding = match limit {
                Limit::Amounts(_) => {
                    let setting = tagged("maxResources", &value);
                    let remedy = format!("give it {setting}, which is what Hadoop uses now, or lower the minimum");
                    Finding::new(Code::MinAboveMax, message, remedy).by(self.spans.set(&[name], "maxResources", &value))
                }
                _ => Finding::new(Code::MinAboveMax, message, "lower the minimum by that much, or raise the maximum"),
            };
            self.findings.add(finding.in_queue(name).about(MINIMUM).at(self.spans.of(name, MINIMUM, "")));
        }
        let Some(sum) = self.promised.get(name).filter(|sum| !sum.fits_in(&ceiling)) else { return false };
        let message = format!(
            "the minimums in {} add up to {}, which exceeds its maximum by {}",
            quoted(name),
            shown_whole(sum, settings),
            excess(sum, &ceiling)
        );
        let own = if name == names::ROOT || sum.fits_in(minimum) { "" } else { ", and its minimum to their sum" };
        let finding = Finding::new(
            Code::MinsExceedParent,
            message,
            format!("raise its maximum by that much{own}; or lower them"),
        );
        self.findings.add(finding.in_queue(name).about("maxResources").at(self.spans.of(
            name,
            "maxResources",
            MAX_DEFAULT,
        )));
        true
    }

    fn exceed_minimum(&mut self, name: &str, minimum: &Resources) {
        let settings = self.config.settings();
        let Some(sum) = self.promised.get(name).filter(|sum| !sum.fits_in(minimum)) else { return };
        let message = format!(
            "the minimums in {} add up to {}, but its own is {}, so its siblings can take what they need",
            quoted(name),
            shown_whole(sum, settings),
            shown_whole(minimum, settings)
        );
        let value = written(&sum.max(minimum), settings);
        let finding = Finding::new(Code::MinsExceedParent, message, format!("give it {}", tagged(MINIMUM, &value)))
            .by(self.spans.set(&[name], MINIMUM, &value));
        self.findings.add(finding.in_queue(name).about(MINIMUM).at(self.spans.of(name, MINIMUM, "")));
    }
}
