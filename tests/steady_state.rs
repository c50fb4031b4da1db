//! A steady cycle, and the tick after it, allocate nothing. The counter is for the whole process, so
//! this is a test binary of its own with one test.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use yarn_fair::config::{Allocations, LocalityDelay, PolicyName, Preemption, QueueConfig, ResourceType, Settings};
use yarn_fair::{AppSpec, Ask, Config, ContainerId, Event, FairScheduler, NodeId, NodeSpec, Resources};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const RUNNING: usize = 300;

struct Cluster {
    yarn: FairScheduler,
    nodes: Vec<NodeId>,
    live: Vec<ContainerId>,
    random: fastrand::Rng,
}

impl Cluster {
    fn new(policy: PolicyName, settings: Settings) -> Self {
        let gpus = i64::from(settings.resource_count() > 2);
        let mut allocations = Allocations::default();
        allocations.default_policy = PolicyName::Drf;
        for queue in ["a.x", "a.y", "b"] {
            allocations =
                allocations.queue(queue, QueueConfig::default().policy(policy).fair_share_preemption_timeout(0));
        }
        let mut yarn = FairScheduler::new(Config::new(settings, allocations).unwrap());
        let size = Resources::new(1 << 22, 1_000).with(2, 1_000 * gpus);
        let nodes =
            (0..10).map(|node| yarn.add_node(0, NodeSpec::new(format!("n{node}"), size.clone())).unwrap()).collect();
        for number in 0..200 {
            let app = yarn.submit(0, AppSpec::new("app").queue(["a.x", "a.y", "b"][number % 3])).unwrap();
            let task = Resources::new(1_024 << (number % 4), 1).with(2, gpus);
            yarn.ask(0, app, Ask::new(task).count(1_000_000)).unwrap();
        }
        Self { yarn, nodes, live: Vec::with_capacity(RUNNING + 1), random: fastrand::Rng::with_seed(1) }
    }

    /// There is a tick every 500 cycles.
    fn run(&mut self, cycles: usize) {
        for cycle in 0..cycles {
            let now = self.yarn.now() + 1;
            self.yarn.advance_to(now).unwrap();
            self.yarn.heartbeat(now, self.nodes[cycle % self.nodes.len()]).unwrap();
            let Some(Event::Allocated(granted)) = self.yarn.drain_events().next() else {
                panic!("nothing was granted")
            };
            self.live.push(granted.id);
            if self.live.len() > RUNNING {
                let ending = self.live.swap_remove(self.random.usize(..self.live.len()));
                self.yarn.release(now, ending).unwrap();
            }
        }
    }
}

#[test]
fn a_steady_cycle_allocates_nothing() {
    let with = |change: fn(&mut Settings)| {
        let mut settings = Settings::default();
        change(&mut settings);
        settings
    };
    for (name, policy, settings) in [
        ("fair", PolicyName::Fair, Settings::default()),
        ("drf", PolicyName::Drf, Settings::default()),
        ("fifo", PolicyName::Fifo, Settings::default()),
        ("gpus", PolicyName::Drf, with(|settings| settings.resource_types.push(ResourceType::new("gpu")))),
        ("delay", PolicyName::Fair, with(|settings| settings.locality_delay = Some(LocalityDelay::new(0.5, 0.5)))),
        ("preemption", PolicyName::Fair, with(|settings| settings.preemption = Some(Preemption::default()))),
    ] {
        let mut cluster = Cluster::new(policy, settings);
        cluster.run(10_000);
        let region = Region::new(ALLOCATOR);
        cluster.run(5_000);
        let change = region.change();
        assert_eq!((change.allocations, change.reallocations), (0, 0), "in the case {name}");
    }
}
