//! The operations to which Hadoop has no sound answer. `docs/verification.md` describes each.

use serde_json::Value;
use yarn_fair::FairScheduler;
use yarn_fair::formats::Source;
use yarn_fair::formats::allocations::{self, Strictness};
use yarn_fair::formats::recording::Driver;
use yarn_fair::scheduler::AppView;

/// Why this operation is left out in the present state, if it is.
pub fn reason(driver: &Driver, earlier: &[Value], line: &Value) -> Option<&'static str> {
    let yarn = driver.scheduler()?;
    let app = || yarn.apps().find(|app| line["app"] == app.number());
    match line["op"].as_str()? {
        "reload" => drops_missing_queue(yarn, line["allocations"].as_str()?)
            .then_some("a reload drops a declared queue that does not exist"),
        "move" => (!app()?.is_runnable() && has_user_limit(yarn, app()?))
            .then_some("a waiting application moves under a user limit"),
        "offer" => (!app()?.is_runnable()
            || earlier.iter().any(|op| op["op"] == "blacklist" && op["app"] == line["app"]))
        .then_some("an offer goes to an application that waits or has a blacklist"),
        "release" => (app()?.containers().any(|held| held.is_master && line["container"] == held.number))
            .then_some("a master is released"),
        "submit" => is_empty(yarn, &line["am"]).then_some("a container holds nothing"),
        "ask" => is_empty(yarn, line).then_some("a container holds nothing"),
        _ => None,
    }
}

fn drops_missing_queue(yarn: &FairScheduler, text: &str) -> bool {
    let new = allocations::read(&Source::new("reload", text.to_owned()), yarn.config().settings(), Strictness::Hadoop);
    let mut declared = yarn.config().allocations().queues.keys();
    new.is_ok_and(|new| {
        declared.any(|name| !new.config.allocations().queues.contains_key(name) && yarn.queue(name).is_err())
    })
}

fn has_user_limit(yarn: &FairScheduler, app: AppView<'_>) -> bool {
    yarn.config().allocations().max_apps_of_user(app.user()).is_some()
}

fn is_empty(yarn: &FairScheduler, size: &Value) -> bool {
    size["memory"] == 0 && size["vcores"] == 0 && yarn.config().settings().minimum_allocation().is_zero()
}
