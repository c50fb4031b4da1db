//! The properties show that `appetite` rules out no useful heartbeat. This shows that it rules out useless ones.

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
