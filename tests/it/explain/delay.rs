//! A try waits for delay scheduling, which counts only the nodes that a request is offered.

use yarn_fair::config::{Allocations, LocalityDelay, QueueConfig, Settings};
use yarn_fair::explain::Cause;
use yarn_fair::{AppId, AppSpec, Ask, Config, FairScheduler, NodeSpec, Resources};

const TASK: Resources = Resources::new(2_048, 1);

/// One node of 4 GB, `open`, and `others` of so many MB. The application's queue may run nothing, and it asks
/// for a task on a node that is not there.
fn held(others: usize, memory: i64) -> (FairScheduler, AppId) {
    let mut settings = Settings::default();
    (settings.locality_delay, settings.reservable_nodes) = (Some(LocalityDelay::new(1.0, 1.0)), 1.0);
    let allocations = Allocations::default().queue("a", QueueConfig::default().max_running_apps(0));
    let mut yarn = FairScheduler::new(Config::new(settings, allocations).unwrap());
    yarn.add_node(0, NodeSpec::new("open", Resources::new(4_096, 4))).unwrap();
    for number in 0..others {
        yarn.add_node(0, NodeSpec::new(format!("n{number}"), Resources::new(memory, 4)).rack("/others")).unwrap();
    }
    let app = yarn.submit(0, AppSpec::new("etl").queue("a")).unwrap();
    yarn.ask(0, app, Ask::new(TASK).node("gone").rack("/gone")).unwrap();
    yarn.update(0).unwrap();
    (yarn, app)
}

/// Among ten nodes a request passes up ten offers at each of two levels, and relaxes at the eleventh.
#[track_caller]
fn assert_starts_at_the_22nd_heartbeat(yarn: &FairScheduler, app: AppId) {
    let tried = yarn.try_changes(app).unwrap().unwrap();
    let changes: Vec<String> = tried.changes.iter().map(ToString::to_string).collect();
    assert_eq!(changes, ["set maxRunningApps of root.a to 1"], "{tried:?}");
    assert_eq!((tried.before.containers, tried.after.containers, tried.after.heartbeats), (0, 1, 22));
}

#[test]
fn where_the_other_nodes_are_too_small() {
    let (yarn, app) = held(9, 1_024);
    assert_starts_at_the_22nd_heartbeat(&yarn, app);
}

#[test]
fn where_the_other_nodes_are_blacklisted() {
    let (mut yarn, app) = held(9, 8_192);
    yarn.blacklist(0, app, &["/others"], &[]).unwrap();
    assert_starts_at_the_22nd_heartbeat(&yarn, app);
}

#[test]
fn where_the_other_nodes_are_reserved() {
    let (mut yarn, app) = held(9, 8_192);
    let nodes: Vec<_> = yarn.nodes().filter(|node| node.name() != "open").map(|node| node.id()).collect();
    for (queue, memory) in [("running", 5_120), ("reserving", 8_192)] {
        let other = yarn.submit(0, AppSpec::new(queue).queue(queue)).unwrap();
        yarn.ask(0, other, Ask::new(Resources::new(memory, 1)).count(9)).unwrap();
        yarn.update(0).unwrap();
        nodes.iter().for_each(|&node| yarn.heartbeat(0, node).unwrap());
    }
    assert_eq!(yarn.nodes().filter(|node| node.reserved_for().is_some()).count(), 9);
    assert_starts_at_the_22nd_heartbeat(&yarn, app);
}

#[test]
fn a_delay_that_outlasts_the_try_is_named_as_what_holds_it_then() {
    let (yarn, app) = held(300, 1_024);
    let tried = yarn.try_changes(app).unwrap().unwrap();
    assert_eq!((tried.changes.len(), tried.in_vain.len(), tried.after.containers), (0, 1, 0));
    assert_eq!(tried.then.unwrap().cause(), Cause::DelayScheduling);
}
