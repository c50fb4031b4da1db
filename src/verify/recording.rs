//! Cases in the line protocol, so that Hadoop or any other model can be given them.

use std::fmt::Display;

use serde_json::{Map, Value, json};

use super::call::{Call, Step};
use super::generator::{Feature, Generator};
use super::script;
use crate::config::{Acl, Allocations, Assignment, Limit, PlacementRule, RuleKind, Settings, names};
use crate::model::Resources;

/// A seeded script for [`Driver`](crate::formats::recording::Driver): a `configure` line, then some
/// hundreds of operations, without answers. It needs the feature `formats` as well.
///
/// It is drawn as a [`Case`](super::Case) is, without what the protocol or Hadoop does not support:
/// custom policies, forks, attributes, counts for single places, bad calls, `serve_reservation` and `advance_to`.
#[doc(hidden)]
pub fn scenario(seed: u64) -> Vec<String> {
    let mut random = Generator::new(seed);
    let unsupported = [
        Feature::CustomPolicies,
        Feature::PlaceCounts,
        Feature::Clock,
        Feature::BadCalls,
        Feature::Attributes,
        Feature::ServedReservations,
    ];
    random.features.retain(|feature| !unsupported.contains(feature));
    let length = random.within(150..=600);
    let (config, steps) = script::draw(random, length);
    let encoder = Encoder(config.settings());
    let first =
        json!({ "op": "configure", "allocations": encoder.allocations(config.allocations()), "site": encoder.site() });
    [first].into_iter().chain(steps.iter().filter_map(|step| encoder.line(step))).map(|line| line.to_string()).collect()
}

struct Encoder<'a>(&'a Settings);

impl Encoder<'_> {
    fn line(&self, Step { time, call }: &Step) -> Option<Value> {
        let (name, fields) = match call {
            Call::AddNode(spec) => {
                ("add_node", self.sized(json!({ "node": spec.name, "rack": spec.rack }), &spec.capacity))
            }
            Call::ResizeNode(node, capacity) => ("resize_node", self.sized(json!({ "node": node }), capacity)),
            Call::RemoveNode(node) => ("remove_node", json!({ "node": node })),
            Call::Heartbeat(node) | Call::OptionalHeartbeat(node) => ("heartbeat", json!({ "node": node })),
            Call::Offer(node, app) => ("offer", json!({ "app": app, "node": node })),
            Call::Submit(spec) => {
                let master = spec.master.as_ref().map(|size| self.sized(json!({}), size));
                ("submit", json!({ "app": spec.number, "queue": spec.queue, "user": spec.user, "am": master }))
            }
            Call::Ask(app, ask) => {
                let mut fields = json!({ "app": app, "priority": ask.key.priority, "count": ask.count });
                for (key, places) in [("nodes", &ask.nodes), ("racks", &ask.racks)] {
                    if !places.is_empty() {
                        fields[key] = places.iter().map(|(name, _)| name.as_str()).collect();
                    }
                }
                if ask.key.allocation_id != 0 {
                    fields["allocation_id"] = ask.key.allocation_id.into();
                }
                if ask.strict {
                    fields["relax_locality"] = false.into();
                }
                ("ask", self.sized(fields, &ask.size))
            }
            Call::Blacklist { app, add, remove } => ("blacklist", json!({ "app": app, "add": add, "remove": remove })),
            Call::Release { app, container } => ("release", json!({ "app": app, "container": container })),
            Call::Move(app, queue) => ("move", json!({ "app": app, "queue": queue })),
            Call::NewAttempt(app) => ("new_attempt", json!({ "app": app })),
            Call::Finish(app) => ("finish", json!({ "app": app })),
            Call::Update => ("update", json!({})),
            Call::Preempt => ("preempt", json!({})),
            Call::KillDue => ("kill_due", json!({})),
            Call::RemoveEmptyQueues => ("remove_empty_queues", json!({})),
            Call::Reload(allocations) => ("reload", json!({ "allocations": self.allocations(allocations) })),
            Call::Advance | Call::SetPolicy(..) | Call::Read | Call::Fork => return None,
            Call::ServeReservation(_) | Call::SetAttribute(..) => return None,
        };
        let mut line = json!({ "op": name, "t": time });
        line.as_object_mut()?.extend(fields.as_object()?.clone());
        Some(line)
    }

    fn sized(&self, mut fields: Value, size: &Resources) -> Value {
        (fields["memory"], fields["vcores"]) = (size.memory().into(), size.vcores().into());
        for (index, name) in self.0.resource_names().enumerate().skip(2) {
            fields["resources"][name] = size.get(index).into();
        }
        fields
    }

    fn site(&self) -> Map<String, Value> {
        let (settings, mut site) = (self.0, Map::new());
        let mut set = |key: &str, value: &dyn Display| site.insert(key.to_owned(), value.to_string().into());
        set("yarn.resource-types", &joined(settings.resource_names().skip(2), ","));
        for kind in &settings.resource_types {
            set(&format!("yarn.resource-types.{}.increment-allocation", kind.name), &kind.increment);
        }
        set("yarn.scheduler.minimum-allocation-mb", &settings.minimum_allocation().memory());
        set("yarn.scheduler.minimum-allocation-vcores", &settings.minimum_allocation().vcores());
        set("yarn.scheduler.reservation-threshold.increment-multiple", &settings.reservation_threshold);
        set("yarn.acl.enable", &settings.acl_enabled);
        let groups = settings.user_groups.iter().map(|(user, groups)| format!("{user}={}", groups.join(",")));
        set("hadoop.user.group.static.mapping.overrides", &joined(groups, ";"));

        let mut set = |key: &str, value: &dyn Display| set(&format!("yarn.scheduler.fair.{key}"), value);
        set("assignmultiple", &(settings.assignment != Assignment::Single));
        set("dynamic.max.assign", &(settings.assignment == Assignment::Dynamic));
        if let Assignment::AtMost(most) = settings.assignment {
            set("max.assign", &most);
        }
        set("sizebasedweight", &settings.size_based_weight);
        set("reservable-nodes", &settings.reservable_nodes);
        set("allow-undeclared-pools", &settings.allow_undeclared_pools);
        set("user-as-default-queue", &settings.user_as_default_queue);
        if let Some(delay) = settings.locality_delay {
            set("locality.threshold.node", &delay.node);
            set("locality.threshold.rack", &delay.rack);
        }
        if let Some(preemption) = &settings.preemption {
            set("preemption", &true);
            set("preemption.cluster-utilization-threshold", &preemption.utilization_threshold);
            set("waitTimeBeforeKill", &preemption.wait_before_kill);
            set("waitTimeBeforeNextStarvationCheck", &preemption.wait_before_next_check);
            set("am.preemption", &preemption.masters);
            for (queue, masters) in &preemption.masters_by_queue {
                set(&format!("am.preemption.{queue}"), masters);
            }
        }
        site
    }

    /// One tag or whole element a line, so that a shrinker can take out lines.
    fn allocations(&self, all: &Allocations) -> String {
        let users = all.user_max_apps.iter();
        let users =
            users.map(|(user, limit)| format!("<user name='{user}'><maxRunningApps>{limit}</maxRunningApps></user>\n"));
        let rules =
            (!all.placement.is_empty()).then(|| format!("\n{}\n", joined(all.placement.iter().map(rule), "\n")));
        let parts = [
            self.queue(all, names::ROOT),
            users.collect(),
            element("defaultQueueSchedulingPolicy", Some(all.default_policy)),
            element("queueMaxResourcesDefault", self.limit(Some(&all.default_max_resources))),
            element("queueMaxAppsDefault", all.default_max_running_apps),
            element("queueMaxAMShareDefault", Some(all.default_max_am_share)),
            element("userMaxAppsDefault", all.default_user_max_apps),
            element("defaultMinSharePreemptionTimeout", seconds(all.default_min_share_preemption_timeout)),
            element("defaultFairSharePreemptionTimeout", seconds(all.default_fair_share_preemption_timeout)),
            element("defaultFairSharePreemptionThreshold", Some(all.default_fair_share_preemption_threshold)),
            element("queuePlacementPolicy", rules),
        ];
        format!("<allocations>\n{}</allocations>", parts.concat())
    }

    fn queue(&self, all: &Allocations, name: &str) -> String {
        let children = all.queues.keys().filter(|child| names::parent(child) == Some(name));
        let children: String = children.map(|child| self.queue(all, child)).collect();
        let Some(queue) = all.queues.get(name) else { return children };
        let minimum = (!queue.min_resources.is_zero()).then(|| Limit::from(queue.min_resources.clone()));
        let parts = [
            element("weight", Some(queue.weight).filter(|&weight| weight != 1.0)),
            element("minResources", self.limit(minimum.as_ref())),
            element("maxResources", self.limit(queue.max_resources.as_ref())),
            element("maxChildResources", self.limit(queue.max_child_resources.as_ref())),
            element("maxContainerAllocation", self.limit(queue.max_container_allocation.as_ref())),
            element("maxRunningApps", queue.max_running_apps),
            element("maxAMShare", queue.max_am_share),
            element("schedulingPolicy", queue.policy),
            element("minSharePreemptionTimeout", seconds(queue.min_share_preemption_timeout)),
            element("fairSharePreemptionTimeout", seconds(queue.fair_share_preemption_timeout)),
            element("fairSharePreemptionThreshold", queue.fair_share_preemption_threshold),
            element("allowPreemptionFrom", (!queue.allow_preemption_from).then_some(false)),
            element("aclSubmitApps", queue.acl_submit.as_ref().map(Acl::as_str)),
            element("aclAdministerApps", queue.acl_administer.as_ref().map(Acl::as_str)),
        ];
        let (part, kind) =
            (name.rsplit('.').next().unwrap_or(name), if queue.is_parent { " type='parent'" } else { "" });
        format!("<queue name='{part}'{kind}>\n{}{children}</queue>\n", parts.concat())
    }

    fn limit(&self, limit: Option<&Limit>) -> Option<String> {
        let values: Vec<String> = match limit? {
            Limit::Amounts(amounts) => amounts.iter().map(i64::to_string).collect(),
            Limit::Fractions(parts) => parts.iter().map(|part| format!("{}%", part * 100.0)).collect(),
        };
        match &values[..] {
            [] => None,
            [percent] => Some(percent.clone()),
            _ => Some(joined(self.0.resource_names().zip(values).map(|(name, value)| format!("{name}={value}")), ", ")),
        }
    }
}

fn rule(PlacementRule { kind, create, parent }: &PlacementRule) -> String {
    let name = match kind {
        RuleKind::Specified => "specified",
        RuleKind::User if parent.is_some() => "nestedUserQueue",
        RuleKind::User => "user",
        RuleKind::PrimaryGroup => "primaryGroup",
        RuleKind::SecondaryGroupExistingQueue => "secondaryGroupExistingQueue",
        RuleKind::Default(queue) => &format!("default' queue='{queue}"),
        RuleKind::Reject => "reject",
    };
    format!("<rule name='{name}' create='{create}'>{}</rule>", parent.as_deref().map(rule).unwrap_or_default())
}

fn element(tag: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("<{tag}>{value}</{tag}>\n")).unwrap_or_default()
}

fn seconds(time: Option<u64>) -> Option<u64> {
    time.map(|time| time / 1_000)
}

fn joined(parts: impl Iterator<Item = impl Display>, separator: &str) -> String {
    parts.map(|part| part.to_string()).collect::<Vec<String>>().join(separator)
}
