//! The operations to which Hadoop has no sound answer. `docs/differential.md` describes each.

use serde_json::Value;
use yarn_fair::formats::Source;
use yarn_fair::formats::allocations::{self, Strictness};
use yarn_fair::formats::recording::Driver;
use yarn_fair::scheduler::{AppView, NodeView};
use yarn_fair::{Config, Event, FairScheduler};

use crate::{drf_ties, fork};

pub const REMOVES_ROOT: &str = "empty queues are removed after a reload dropped the root's declaration";
pub const RESERVES_TWICE: &str = "an application reserves a node that it has already reserved";
const NO_WEIGHT: &str = "a container has no memory under sizebasedweight";

/// Why this operation is left out in the present state, if it is.
pub fn reason(driver: &Driver, earlier: &[Value], line: &Value) -> Option<&'static str> {
    let yarn = driver.scheduler()?;
    let app = || yarn.apps().find(|app| line["app"] == app.number());
    match line["op"].as_str()? {
        "reload" => drops_missing_queue(yarn, line["allocations"].as_str()?)?
            .then_some("a reload drops a declared queue that does not exist"),
        "move" => (!app()?.is_runnable() && has_user_limit(yarn, app()?))
            .then_some("a waiting application moves under a user limit"),
        "offer" => (!app()?.is_runnable()
            || earlier.iter().any(|op| op["op"] == "blacklist" && op["app"] == line["app"]))
        .then_some("an offer goes to an application that waits or has a blacklist"),
        "new_attempt" => {
            let submission = earlier.iter().rfind(|op| op["op"] == "submit" && op["app"] == line["app"])?;
            needs_what_queue_lacks(yarn, app()?, &submission["am"])
                .then_some("a new attempt's master needs a resource of which its queue may have none")
        }
        "release" => (app()?.containers().any(|held| held.is_master && line["container"] == held.number))
            .then_some("a master is released"),
        "remove_empty_queues" => would_remove_root(yarn, earlier).then_some(REMOVES_ROOT),
        "heartbeat" => {
            let node = yarn.nodes().find(|node| line["node"] == node.name())?;
            drf_ties::in_heartbeat(yarn, node).or_else(|| reserves_twice(yarn, node).then_some(RESERVES_TWICE))
        }
        "update" => drf_ties::in_update(yarn),
        "submit" if line["queue"].as_str()?.contains("..") => Some("a queue name has an empty part"),
        "submit" if has_no_weight(yarn, &line["am"]) => Some(NO_WEIGHT),
        "ask" if has_no_weight(yarn, line) => Some(NO_WEIGHT),
        "submit" => is_empty(yarn, &line["am"]).then_some("a container holds nothing"),
        "ask" => is_empty(yarn, line).then_some("a container holds nothing"),
        _ => None,
    }
}

fn read_config(yarn: &FairScheduler, text: &str) -> Option<Config> {
    let source = Source::new("allocations", text.to_owned());
    Some(allocations::read(&source, yarn.config().settings(), Strictness::Hadoop).ok()?.config)
}

/// It may be the reload itself that removes the queue, to turn its parent into a leaf.
fn drops_missing_queue(yarn: &FairScheduler, text: &str) -> Option<bool> {
    let new = read_config(yarn, text)?;
    let mut after = yarn.clone();
    after.reload(yarn.now(), new.allocations().clone()).ok()?;
    let mut declared = yarn.config().allocations().queues.keys();
    Some(declared.any(|name| !new.allocations().queues.contains_key(name) && after.queue(name).is_err()))
}

/// Hadoop takes a root that is no longer declared for a dynamic queue, which is removed once it is empty.
fn would_remove_root(yarn: &FairScheduler, earlier: &[Value]) -> bool {
    let declares_root = |config: &Config| config.allocations().queues.contains_key("root");
    let mut configs = earlier.iter().filter_map(|op| read_config(yarn, op["allocations"].as_str()?));
    yarn.apps().next().is_none() && !declares_root(yarn.config()) && configs.any(|config| declares_root(&config))
}

/// Whether an application is granted the room that was preempted for it, and then replaces its reservation.
fn reserves_twice(yarn: &FairScheduler, node: NodeView<'_>) -> bool {
    if node.reserved_for().is_none() || !node.has_claims() {
        return false;
    }
    fork::events_of_heartbeat(yarn, node).windows(3).any(|events| {
        matches!(events, [Event::Allocated(granted), Event::Unreserved { .. }, Event::Reserved { app, .. }]
            if granted.app == *app && node.reserved_for() == Some(*app))
    })
}

fn has_user_limit(yarn: &FairScheduler, app: AppView<'_>) -> bool {
    yarn.config().allocations().max_apps_of_user(app.user()).is_some()
}

fn needs_what_queue_lacks(yarn: &FairScheduler, app: AppView<'_>, master: &Value) -> bool {
    let mut kinds = yarn.config().settings().resource_types.iter().enumerate();
    !master.is_null()
        && kinds.any(|(index, kind)| {
            let amount = ["memory", "vcores"].get(index).map_or(&master["resources"][&kind.name], |key| &master[key]);
            app.queue().max_resources().get(index) == 0 && (kind.minimum > 0 || amount != 0)
        })
}

/// An application that wants only such containers has the weight 0, and under drf the share 0/0.
fn has_no_weight(yarn: &FairScheduler, size: &Value) -> bool {
    let settings = yarn.config().settings();
    settings.size_based_weight && size["memory"] == 0 && settings.minimum_allocation().memory() == 0
}

fn is_empty(yarn: &FairScheduler, size: &Value) -> bool {
    size["memory"] == 0 && size["vcores"] == 0 && yarn.config().settings().minimum_allocation().is_zero()
}
