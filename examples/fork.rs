//! Forks a running scheduler to try a change of weights, and leaves the original as it was.

use yarn_fair::config::{Allocations, QueueConfig};
use yarn_fair::{AppSpec, Ask, Config, Error, FairScheduler, NodeId, NodeSpec, Resources};

const QUEUES: [&str; 2] = ["batch", "adhoc"];

/// Sends a heartbeat every second, each of which grants one container. Returns each queue's GB.
fn run_for(yarn: &mut FairScheduler, node: NodeId, seconds: u32) -> Result<Vec<i64>, Error> {
    for _ in 0..seconds {
        let now = yarn.now() + 1_000;
        yarn.advance_to(now)?;
        yarn.heartbeat(now, node)?;
        yarn.drain_events().for_each(drop);
    }
    QUEUES.iter().map(|name| Ok(yarn.queue(name)?.usage().memory() / 1_024)).collect()
}

fn main() -> Result<(), Error> {
    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(40 * 1_024, 40)))?;
    for queue in QUEUES {
        let app = yarn.submit(0, AppSpec::new(queue).queue(queue))?;
        yarn.ask(0, app, Ask::new(Resources::new(1_024, 1)).count(100))?;
    }
    assert_eq!(run_for(&mut yarn, node, 10)?, [5, 5]);

    // A clone is a fork, and the handles made before it are good in both.
    let mut fork = yarn.clone();
    fork.reload(fork.now(), Allocations::default().queue("adhoc", QueueConfig::default().weight(3.0)))?;

    let (changed, unchanged) = (run_for(&mut fork, node, 30)?, run_for(&mut yarn, node, 30)?);
    assert_eq!(changed, [10, 30]);
    assert_eq!(unchanged, [20, 20]);
    println!("{QUEUES:?} get {unchanged:?} GB as things are, and {changed:?} GB if adhoc weighs 3");
    Ok(())
}
