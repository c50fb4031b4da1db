//! What has `serde` comes back as it was.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use yarn_fair::sim::Options;
use yarn_fair::workload::{Job, MasterModel, Overheads, Spark, Tasks};
use yarn_fair::{AppSpec, Ask, Config, Error, Event, FairScheduler, NodeSpec};

use crate::simulation::{on_nodes, run, units};

fn there_and_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) -> String {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&text).unwrap(), value);
    text
}

#[test]
fn specs_asks_and_events() -> Result<(), Error> {
    let (node, spec) = (NodeSpec::new("n1", units(8)), AppSpec::new("a").master(units(1)).attribute("class", 2));
    there_and_back(&(node.clone(), spec.clone(), Ask::new(units(2)).count(3).node_count("n1", 2).rack("/r1").strict()));
    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, node)?;
    yarn.submit(0, spec)?;
    yarn.update(0)?;
    yarn.heartbeat(0, node)?;
    assert!(there_and_back(&yarn.drain_events().collect::<Vec<Event>>()).starts_with(r#"[{"allocated":"#));
    Ok(())
}

#[test]
fn workloads_and_results() {
    let plain = Job::new("a", 0).stage([Tasks::new(9, units(1), 5_000)]);
    let mut spark =
        plain.clone().run_by(MasterModel::Spark(Spark::new(units(2)))).after("a").due(9).attribute("class", 2);
    spark.name = "b".to_owned();
    let workload = on_nodes(1, vec![plain, spark.with_overheads(Overheads::new(1, 2, 3))]);
    there_and_back(&workload);
    assert!(
        there_and_back(&run(Config::default(), workload, Options::default())).contains(r#""cause":"cluster_full""#)
    );
}
