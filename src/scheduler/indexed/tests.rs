//! What a search for victims costs, counted in the shares that it reads.

use std::cell::Cell;

use super::victim_nodes::VictimNodes;
use crate::config::{Allocations, Config, Preemption, QueueConfig, Settings};
use crate::model::{AppSpec, Ask, Event, NodeSpec, Resources};
use crate::queue::{AppLocation, QueueTree};
use crate::scheduler::FairScheduler;
use crate::scheduler::shares::{Shares, StoredShares};

const TASK: Resources = Resources::new(1_024, 1);

#[derive(Default)]
struct Counting(Cell<u32>);

impl Shares for Counting {
    fn share(&self, tree: &QueueTree, location: AppLocation) -> Resources {
        self.0.set(self.0.get() + 1);
        StoredShares.share(tree, location)
    }
}

/// Ten applications each fill a node with four tasks, and have a share of 3.6. Another is starved.
fn with_nothing_to_spare() -> FairScheduler {
    let settings = Settings { preemption: Some(Preemption::default()), ..Settings::default() };
    let needy = QueueConfig::default().weight(0.0).min_resources(TASK.times(4)).min_share_preemption_timeout(0);
    let mut yarn = FairScheduler::new(Config::new(settings, Allocations::default().queue("b", needy)).unwrap());
    for number in 0..10 {
        let node = yarn.add_node(0, NodeSpec::new(format!("n{number}"), TASK.times(4))).unwrap();
        let app = yarn.submit(0, AppSpec::new("").queue("a")).unwrap();
        yarn.ask(0, app, Ask::new(TASK).count(4)).unwrap();
        (0..4).try_for_each(|_| yarn.offer(0, node, app)).unwrap();
    }
    let starved = yarn.submit(0, AppSpec::new("").queue("b")).unwrap();
    yarn.ask(0, starved, Ask::new(TASK).count(4)).unwrap();
    yarn
}

/// Returns how many shares it read, and how many containers it marked.
fn round(yarn: &mut FairScheduler, nodes: &mut VictimNodes) -> (u32, usize) {
    let shares = Counting::default();
    yarn.update(yarn.now() + 60_000).unwrap();
    assert_eq!(yarn.starved_apps().count(), 1);
    nodes.begin_round(yarn.state.preemption.changed_apps());
    yarn.state.preemption.clear_changed_apps();
    yarn.state.mark_victims(&shares, nodes);
    (shares.0.get(), yarn.drain_events().filter(|event| matches!(event, Event::Marked { .. })).count())
}

#[test]
fn a_search_that_failed_reads_nothing_until_a_share_falls_far_enough() {
    let (mut yarn, mut nodes) = (with_nothing_to_spare(), VictimNodes::default());
    // One share for each node and kind of bound, and once more when those findings are first retested.
    assert_eq!([(); 3].map(|()| round(&mut yarn, &mut nodes)), [(20, 0), (20, 0), (0, 0)]);
    yarn.submit(yarn.now(), AppSpec::new("").queue("a")).unwrap();
    assert_eq!(round(&mut yarn, &mut nodes), (0, 0), "a share of 3.3 still needs four tasks");
    yarn.submit(yarn.now(), AppSpec::new("").queue("a")).unwrap();
    assert_eq!(round(&mut yarn, &mut nodes).1, 4);
}
