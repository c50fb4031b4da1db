//! Builds each case's state.

use serde_json::json;
use yarn_fair::formats::Source;
use yarn_fair::formats::allocations::{self, Strictness};
use yarn_fair::formats::site::Site;
use yarn_fair::{FairScheduler, Resources};

use super::Case;
use super::rig::{NODES, Newcomer, Rig};

/// Large enough that the next container always fits.
fn node_size(apps: usize) -> Resources {
    let memory = (apps / NODES + 10) as i64 * 65_536;
    Resources::new(memory, memory / 512)
}

fn allocations(case: Case, apps: usize) -> String {
    let one_queue = |inner: &str| format!("<queue name=\"q0\">{inner}</queue>");
    let inner = match case {
        Case::Drf | Case::Resize => one_queue("") + "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>",
        Case::Fifo => one_queue("<schedulingPolicy>fifo</schedulingPolicy>"),
        Case::Blocked => {
            let share = ((apps / 100) as f64 + 0.5) * 1_024.0 / (node_size(apps).memory() as f64 * NODES as f64);
            one_queue(&format!("<maxAMShare>{share:.12}</maxAMShare>"))
        }
        Case::Queues => (0..apps / 10).map(|queue| format!("<queue name=\"q{queue}\"/>")).collect(),
        Case::Starved => one_queue("<fairSharePreemptionTimeout>0</fairSharePreemptionTimeout>"),
        _ => one_queue(""),
    };
    format!("<allocations>{inner}</allocations>")
}

fn site(case: Case) -> Vec<(String, String)> {
    let settings: &[(&str, &str)] = match case {
        Case::NoFit => &[("reservable-nodes", "0")],
        Case::Delay => &[("locality.threshold.node", "0.5"), ("locality.threshold.rack", "0.5")],
        Case::Starved => &[("preemption", "true")],
        _ => &[],
    };
    settings.iter().map(|(key, value)| (format!("yarn.scheduler.fair.{key}"), (*value).to_owned())).collect()
}

impl Rig {
    /// With `is_scripted` it writes down each operation, for another scheduler to repeat.
    pub fn new(case: Case, apps: usize, is_scripted: bool) -> Self {
        let (text, site) = (allocations(case, apps), site(case));
        let settings = Site::from_pairs(site.clone()).settings().unwrap();
        let loaded = allocations::read(&Source::new("case", &text), &settings, Strictness::Hadoop).unwrap();
        let mut rig = Self::empty(case, FairScheduler::new(loaded.config), is_scripted);
        rig.note(|| json!({ "op": "configure", "allocations": text, "site": serde_json::Value::from_iter(site) }));
        for _ in 0..NODES {
            rig.add_node(node_size(apps));
        }
        for index in 0..apps {
            let newcomer = rig.newcomer(index, apps);
            rig.arrive(newcomer);
            // From here the master share is a part of the whole cluster, not of what is free.
            if index == 0 && case == Case::Blocked {
                rig.update();
            }
        }
        match case {
            Case::NoFit => rig.shrink_nodes_to_leave(&Resources::new(2_048, 2)),
            Case::Starved => rig.shrink_nodes_to_leave(&Resources::ZERO),
            _ => {}
        }
        rig.update();
        rig
    }

    /// One application in a hundred is the exception, and is spread evenly among the others.
    pub(super) fn newcomer(&mut self, index: usize, apps: usize) -> Newcomer {
        let is_exception = index % 100 == 99;
        let task = Resources::new(1_024 << self.random.u32(0..3), self.random.i64(1..=2));
        let usual = Newcomer {
            queue: 0,
            has_master: true,
            task,
            running: self.random.u32(0..=3),
            asks: true,
            hosts: Vec::new(),
        };
        match self.case {
            Case::Sparse => Newcomer { asks: is_exception, ..usual },
            Case::Blocked if !is_exception => Newcomer { has_master: false, ..usual },
            Case::NoFit if is_exception => {
                Newcomer { task: Resources::new(1_024, 1), running: self.random.u32(1..=3), ..usual }
            }
            Case::NoFit => {
                let memory_heavy = Resources::new(1_024 * self.random.i64(4..=8), self.random.i64(1..=2));
                let core_heavy = Resources::new(1_024 * self.random.i64(1..=3), 4);
                Newcomer { task: if self.random.bool() { memory_heavy } else { core_heavy }, running: 0, ..usual }
            }
            Case::Queues => Newcomer { queue: index % (apps / 10), ..usual },
            Case::Delay => {
                Newcomer { hosts: vec![index % NODES, self.random.usize(..NODES), self.random.usize(..NODES)], ..usual }
            }
            Case::Starved => {
                Newcomer { task: Resources::new(2_048, 1), running: if is_exception { 0 } else { 2 }, ..usual }
            }
            _ => usual,
        }
    }
}
