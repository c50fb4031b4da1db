//! The properties show that no useful heartbeat is ruled out. These show that useless ones are.

use yarn_fair::config::{Allocations, QueueConfig, ResourceType, Settings};
use yarn_fair::scheduler::Appetite;
use yarn_fair::{AppSpec, Ask, Config, Error, FairScheduler, NodeSpec, Resources};

#[test]
fn appetite_asks_for_no_more_heartbeats_than_can_be_used() -> Result<(), Error> {
    let (small, large) = (Resources::new(1_024, 1), Resources::new(4_096, 1));
    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8)))?;
    let app = yarn.submit(0, AppSpec::new("first").queue("a"))?;
    yarn.submit(0, AppSpec::new("second").queue("a"))?;
    assert_eq!(yarn.appetite(), Appetite::Nothing);

    yarn.ask(0, app, Ask::new(small.clone()).count(1))?;
    yarn.update(0)?;
    assert_eq!(yarn.appetite(), Appetite::Room(small));

    yarn.ask(0, app, Ask::new(large.clone()).count(2))?;
    yarn.update(0)?;
    assert_eq!(yarn.appetite(), Appetite::AnyNode, "under its share, it may reserve");
    yarn.heartbeat(0, node)?;
    assert_eq!(yarn.appetite(), Appetite::Room(large), "at its share, it may not");
    yarn.heartbeat(0, node)?;
    assert_eq!(yarn.appetite(), Appetite::Nothing);
    Ok(())
}

fn wanting(yarn: &mut FairScheduler) -> Vec<String> {
    yarn.nodes_wanting_heartbeat(0).map(|node| node.name().to_owned()).collect()
}

#[test]
fn a_full_cluster_sleeps_until_a_reservation_fits_or_a_maximum_rules_it_out() -> Result<(), Error> {
    let (small, large) = (Resources::new(1_024, 1), Resources::new(4_096, 1));
    let capped = QueueConfig::default().max_resources(Resources::new(4_096, 8).into());
    let mut yarn = FairScheduler::new(Config::new(Settings::default(), Allocations::default().queue("b", capped))?);
    let [n1, n2] = ["n1", "n2"].map(|name| yarn.add_node(0, NodeSpec::new(name, Resources::new(4_096, 8))).unwrap());
    let [holder, reserver, rival] = ["a", "b", "b"].map(|queue| yarn.submit(0, AppSpec::new("").queue(queue)).unwrap());
    yarn.ask(0, holder, Ask::new(small.clone()).count(2))?;
    [n1, n2].into_iter().try_for_each(|node| yarn.offer(0, node, holder))?;
    yarn.ask(0, reserver, Ask::new(large))?;
    yarn.update(0)?;
    assert_eq!(wanting(&mut yarn), ["n1", "n2"]);
    yarn.heartbeat(0, n1)?;
    assert_eq!(yarn.node(n1)?.reserved_for(), Some(reserver));
    assert!(wanting(&mut yarn).is_empty(), "it holds the one reservation that it may");

    let mut freed = yarn.clone();
    let blocking = freed.app(holder)?.containers().find(|container| container.node == n1).unwrap().id;
    freed.release(0, blocking)?;
    assert_eq!(wanting(&mut freed), ["n1"]);

    yarn.ask(0, rival, Ask::new(small))?;
    yarn.offer(0, n2, rival)?;
    assert_eq!(wanting(&mut yarn), ["n1"], "the queue no longer has room for it");
    Ok(())
}

#[test]
fn a_node_with_too_few_gpus_sleeps() -> Result<(), Error> {
    let mut settings = Settings::default();
    settings.resource_types.push(ResourceType::new("gpu"));
    let mut yarn = FairScheduler::new(Config::new(settings, Allocations::default())?);
    for gpus in 0..3 {
        yarn.add_node(0, NodeSpec::new(format!("n{gpus}"), Resources::new(8_192, 8).with(2, gpus)))?;
    }
    let app = yarn.submit(0, AppSpec::new(""))?;
    yarn.ask(0, app, Ask::new(Resources::new(1_024, 1).with(2, 2)))?;
    yarn.update(0)?;
    assert_eq!(wanting(&mut yarn), ["n2"]);
    Ok(())
}
