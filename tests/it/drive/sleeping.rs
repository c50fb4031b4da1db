//! A client that sleeps, against one that sends every heartbeat.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use yarn_fair::reference::Engine;

use super::{Client, list, plain};

const NODES: [u64; 4] = [4, 8, 3, 6];
/// The nodes report in turn, this far apart.
const STEP: u64 = 250;
const END: u64 = 150_000;
const QUEUES: &str = "<queue name='a'/><queue name='b'><weight>3</weight></queue>
    <defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout>
    <defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>";

pub(super) struct Run {
    pub(super) client: Client,
    /// When, whether it was `allocated`, `marked` or `killed`, and the container.
    decisions: Vec<(u64, &'static str, Value)>,
}

/// One queue fills the cluster, and another preempts it. Tasks are released by the numbers that they were granted with.
pub(super) fn run(engine: Engine, seed: u64, sleeps: bool) -> Run {
    let site = json!({
        "yarn.scheduler.fair.preemption": "true",
        "yarn.scheduler.fair.preemption.cluster-utilization-threshold": "0.5",
        "yarn.scheduler.fair.waitTimeBeforeKill": "3000",
        "yarn.scheduler.fair.assignmultiple": (seed % 2 == 1).to_string(),
    });
    let (mut client, mut random) =
        (Client::start(engine, QUEUES, site).with_nodes(&NODES), fastrand::Rng::with_seed(seed));
    let mut agenda: BTreeMap<u64, Vec<Value>> = BTreeMap::new();
    for (app, queue, start, size) in [(1, "a", 0, 1), (2, "b", 20, 1), (3, "b", 40, 3), (4, "a", 60, 2)] {
        let count = if app == 1 { 30 } else { random.u32(4..10) };
        agenda.entry(start * 1000 + random.u64(0..8) * STEP).or_default().extend([
            json!({"op": "submit", "app": app, "queue": queue}),
            json!({"op": "ask", "app": app, "priority": 1, "memory": size * 1024, "vcores": 1, "count": count}),
        ]);
    }
    let node_at = |time: u64| format!("n{}", time / STEP % 4);
    let (mut now, mut decisions, mut killed) = (0, Vec::new(), BTreeSet::new());
    let name = |entry: &Value| (entry["app"].as_u64(), entry["container"].as_u64());
    while now < END {
        let answer = client.send(json!({"op": "advance", "t": now}));
        for key in ["marked", "killed"] {
            decisions.extend(list(&answer, key).iter().map(|victim| (now, key, victim.clone())));
        }
        killed.extend(list(&answer, "killed").iter().map(name));
        for line in agenda.remove(&now).into_iter().flatten().filter(|line| !killed.contains(&name(line))) {
            client.send(line);
        }
        if !sleeps || client.send(json!({"op": "wants_heartbeat", "node": node_at(now)}))["wants_heartbeat"] == true {
            for granted in list(&client.send(json!({"op": "heartbeat", "node": node_at(now)})), "allocated") {
                let release = json!({"op": "release", "app": granted["app"], "container": granted["container"]});
                agenda.entry(now + random.u64(160..240) * STEP).or_default().push(release);
                decisions.push((now, "allocated", granted.clone()));
            }
        }
        now += STEP;
        if sleeps {
            let deadline = client.send(json!({"op": "next_deadline"}))["t"].as_u64();
            let next = client.send(json!({"op": "nodes_wanting_heartbeat", "from": node_at(now), "limit": 1}));
            let beat = (0..4).map(|turn| now + turn * STEP).find(|&time| next["nodes"][0] == node_at(time));
            let wakes = [deadline, beat, agenda.keys().next().copied()];
            now = wakes.into_iter().flatten().min().unwrap_or(END).next_multiple_of(STEP).max(now);
        }
    }
    Run { client, decisions }
}

#[test]
fn a_client_that_sleeps_gets_the_same_decisions() {
    let count = |run: &Run, op: &str| run.client.recording.iter().filter(|line| line["op"] == op).count();
    for seed in 0..4 {
        let (awake, asleep) = (run(Engine::Indexed, seed, false), run(Engine::Indexed, seed, true));
        assert!(awake.decisions.iter().any(|&(_, kind, _)| kind == "killed"), "seed {seed}");
        assert_eq!(asleep.decisions, awake.decisions, "seed {seed}");
        assert_eq!(run(Engine::Naive, seed, true).decisions, awake.decisions, "seed {seed}");
        for op in ["heartbeat", "advance"] {
            assert!(count(&asleep, op) < count(&awake, op), "{op}, seed {seed}");
        }
    }
}

#[test]
fn only_nodes_with_room_are_awake() {
    let mut client = plain().with_nodes(&[8, 0, 1]);
    client.send(json!({"op": "submit", "app": 1}));
    client.send(json!({"op": "advance", "t": 20_000}));
    assert_eq!(client.send(json!({"op": "next_deadline"})), json!({"t": null}));
    assert_eq!(client.send(json!({"op": "appetite"})), json!({"appetite": "nothing"}));

    client.ask(1, 1, 1);
    assert_eq!(client.send(json!({"op": "next_deadline", "t": 99_000})), json!({"t": 20_500}));
    client.send(json!({"op": "advance", "t": 20_500}));
    assert_eq!(
        client.send(json!({"op": "appetite"})),
        json!({"appetite": "room", "room": {"memory": 1024, "vcores": 1}})
    );
    assert_eq!(client.send(json!({"op": "wants_heartbeat", "node": "n1"})), json!({"wants_heartbeat": false}));
    assert_eq!(client.send(json!({"op": "nodes_wanting_heartbeat"})), json!({"nodes": ["n0", "n2"]}));
    assert_eq!(client.send(json!({"op": "nodes_wanting_heartbeat", "from": "n1"})), json!({"nodes": ["n2", "n0"]}));

    client.send(json!({"op": "record_activities", "app": 1, "max_time_ms": 1000}));
    assert_eq!(client.send(json!({"op": "appetite"})), json!({"appetite": "any_node"}));
}
