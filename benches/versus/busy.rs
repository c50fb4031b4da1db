//! Simulates a full cluster, and has both schedulers repeat the simulator's calls.

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use yarn_fair::formats::allocations::{self, Strictness};
use yarn_fair::formats::site::Site;
use yarn_fair::formats::{Source, TraceOptions, read_trace};
use yarn_fair::reference::{Call, CallLog, Record, Reply};
use yarn_fair::sim::{Options, Simulation};
use yarn_fair::{Config, Event, FairScheduler, Millis, NodeSpec, Resources};

use crate::hadoop::{Hadoop, Orders};
use crate::sampling::{Sampler, nanoseconds_a_step};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/load");
const PREEMPTION: &str = "yarn.scheduler.fair.preemption";
const SCHEDULER_KEYS: [&str; 3] =
    [PREEMPTION, "yarn.scheduler.maximum-allocation-mb", "yarn.scheduler.maximum-allocation-vcores"];
/// Hadoop's defaults. Kills are due a multiple of a tick after their marks, so all timed work falls on ticks.
const TICK: Millis = 500;
const SWEEP: Millis = 10_000;

#[derive(Clone, Copy)]
pub struct Run {
    pub name: &'static str,
    allocations: &'static str,
    preempts: bool,
}

pub const RUNS: [Run; 4] = [
    Run { name: "busy", allocations: "fair.xml", preempts: false },
    Run { name: "preempt", allocations: "fair-timeout.xml", preempts: true },
    Run { name: "preempt-drf", allocations: "drf-timeout.xml", preempts: true },
    Run { name: "per-user", allocations: "per-user.xml", preempts: false },
];

pub struct Outcome {
    pub name: &'static str,
    pub nodes: usize,
    pub containers: u64,
    pub reservations: u64,
    pub kills: u64,
    /// Nanoseconds for all the calls.
    pub hadoop: f64,
    pub indexed: f64,
}

impl Run {
    pub fn measure(self, scale: usize, collector: &str) -> Result<Outcome, Box<dyn Error>> {
        let mut site = Site::default();
        site.read(&Source::read(format!("{FOLDER}/site.xml"))?)?;
        site.set(PREEMPTION, self.preempts.to_string());
        let settings = site.settings()?;
        let text = fs::read_to_string(format!("{FOLDER}/{}", self.allocations))?;
        let config = allocations::read(&Source::new(self.allocations, &text), &settings, Strictness::Hadoop)?.config;
        let pairs = Value::from_iter(SCHEDULER_KEYS.map(|key| (key, site.get(key))));
        let configure = json!({ "op": "configure", "allocations": text, "site": pairs });

        let jobs = Command::new("python3").arg(format!("{FOLDER}/jobs.py")).arg(scale.to_string()).output()?;
        let mut workload = read_trace(&Source::from_bytes("jobs.py", jobs.stdout)?, &TraceOptions::new(&config))?;
        let (nodes, size) = (25 * scale, site.node_size(&settings)?);
        workload.nodes = (0..nodes).map(|node| NodeSpec::new(format!("n{node}"), size.clone())).collect();

        let (sender, receiver) = mpsc::channel();
        let mut options = Options::default();
        options.call_log = Some(CallLog::new(move |record| sender.send(record.clone()).unwrap()));
        let results = Simulation::new(config.clone(), workload, options)?.run()?;
        let records: Vec<Record> = receiver.try_iter().collect();

        // Other victims would give another schedule, so with preemption Hadoop must follow our orders.
        let mut hadoop = Hadoop::start(collector, if self.preempts { Orders::Defined } else { Orders::Native })?;
        let script = self.script(&records);
        let costs = nanoseconds_a_step(vec![
            Sampler::new(1, 100, |runs| (0..runs).map(|_| hadoop.run(&configure, &script)).sum()),
            Sampler::new(1, 100, |runs| (0..runs).map(|_| repeat(&config, &records)).sum()),
        ]);
        Ok(Outcome {
            name: self.name,
            nodes,
            containers: results.total.used.containers,
            reservations: results.reservations,
            kills: results.total.preempted.containers,
            hadoop: costs[0],
            indexed: costs[1],
        })
    }

    /// The calls as timed lines of the `drive` protocol. The harness has no `advance`, so its work is spelt out.
    fn script(self, records: &[Record]) -> Vec<(Value, bool)> {
        let (mut nodes, mut apps, mut containers) = (HashMap::new(), HashMap::new(), HashMap::new());
        let (mut script, mut next_tick) = (Vec::new(), 0);
        for Record { time, call, result, events, .. } in records {
            let mut line = match (call, result) {
                (Call::AdvanceTo, Ok(_)) => {
                    while next_tick <= *time {
                        script.extend(self.tick(next_tick).map(|line| (line, true)));
                        next_tick += TICK;
                    }
                    continue;
                }
                (Call::AddNode(NodeSpec { name, rack, capacity, .. }), Ok(Reply::Node(node))) => {
                    nodes.insert(node, name);
                    sized(json!({ "op": "add_node", "node": name, "rack": rack }), capacity)
                }
                (Call::Submit(spec), Ok(Reply::App { app, .. })) => {
                    apps.insert(app, apps.len() + 1);
                    let master = spec.master.as_ref().map(|size| sized(json!({}), size));
                    json!({ "op": "submit", "app": apps[app], "queue": spec.queue, "user": spec.user, "am": master })
                }
                (Call::Ask { app, ask }, Ok(_)) => {
                    let (key, count) = (ask.key(), ask.container_count());
                    let line = json!({ "op": "ask", "app": apps[app], "priority": key.priority, "allocation_id": key.allocation_id, "count": count });
                    sized(line, ask.size())
                }
                (Call::Heartbeat(node), Ok(_)) => json!({ "op": "heartbeat", "node": nodes[node] }),
                (Call::Release(container), Ok(_)) => {
                    let (app, number) = containers[container];
                    json!({ "op": "release", "app": app, "container": number })
                }
                (Call::NewAttempt(app), Ok(_)) => json!({ "op": "new_attempt", "app": apps[app] }),
                (Call::Finish(app), Ok(_)) => json!({ "op": "finish", "app": apps[app] }),
                other => panic!("no busy run should have {other:?}"),
            };
            for event in events {
                if let Event::Allocated(container) = event {
                    containers.insert(&container.id, (apps[&container.app], container.number));
                }
            }
            line["t"] = (*time).into();
            script.push((line, true));
        }
        script
    }

    fn tick(self, time: Millis) -> impl Iterator<Item = Value> {
        let work = [
            ("update", true),
            ("preempt", self.preempts),
            ("kill_due", self.preempts),
            ("remove_empty_queues", time.is_multiple_of(SWEEP)),
        ];
        work.into_iter().filter(|&(_, is_due)| is_due).map(move |(name, _)| json!({ "op": name, "t": time }))
    }
}

fn sized(mut line: Value, size: &Resources) -> Value {
    (line["memory"], line["vcores"]) = (size.memory().into(), size.vcores().into());
    line
}

/// Makes the calls on a fresh scheduler, whose handles are those of the first.
fn repeat(config: &Config, records: &[Record]) -> Duration {
    let mut yarn = FairScheduler::new(config.clone());
    let calls: Vec<(Millis, Call)> = records.iter().map(|record| (record.time, record.call.clone())).collect();
    let start = Instant::now();
    let events: usize = calls.into_iter().map(|(time, call)| call.make(&mut yarn, time).events.len()).sum();
    let spent = start.elapsed();
    assert_eq!(events, records.iter().map(|record| record.events.len()).sum::<usize>());
    spent
}
