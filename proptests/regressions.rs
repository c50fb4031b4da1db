//! Cases that a property once found, shrunk, with the right answer written out.

use yarn_fair::config::{Allocations, Settings};
use yarn_fair::reference::Engine;
use yarn_fair::{AppSpec, Ask, Config, Error, FairScheduler, NodeSpec, Resources};

/// The demand wraps to below zero, so the application has the weight 0 although its demand is not 0.
#[test]
fn an_application_whose_demand_overflows_goes_after_those_with_weight() -> Result<(), Error> {
    let mut settings = Settings::default();
    let memory = &mut settings.resource_types[Resources::MEMORY];
    (memory.maximum, memory.increment) = (i64::MAX, 1);
    settings.size_based_weight = true;
    let huge = Resources::new(Resources::MAX_AMOUNT - 1, 1);
    for engine in [Engine::Indexed, Engine::Naive] {
        let mut yarn = engine.scheduler(Config::new(settings.clone(), Allocations::default())?);
        yarn.add_node(0, NodeSpec::new("n1", huge.clone()))?;
        let mut submit = || yarn.submit(0, AppSpec::new("").queue("a"));
        let [overflowing, modest] = [submit()?, submit()?];
        yarn.ask(0, overflowing, Ask::new(huge.clone()).count(u32::MAX))?;
        yarn.ask(0, modest, Ask::new(Resources::new(1_024, 1)))?;
        yarn.update(0)?;
        assert_eq!(yarn.apps_with_demand("a")?, [modest, overflowing], "{engine:?}");
    }
    Ok(())
}

/// A shrunken node holds more than it has, so the cluster has no vcore free although `n2` has four.
/// Under fair, `maxAMShare` is a part of those free vcores.
#[test]
fn a_master_share_that_keeps_a_master_off_an_open_node_is_the_only_reason() -> Result<(), Error> {
    let mut yarn = FairScheduler::new(Config::default());
    let shrinking = yarn.add_node(0, NodeSpec::new("n1", Resources::new(65_536, 8)))?;
    let open = yarn.add_node(0, NodeSpec::new("n2", Resources::new(65_536, 4)))?;
    let holder = yarn.submit(0, AppSpec::new("").queue("a"))?;
    yarn.ask(0, holder, Ask::new(Resources::new(1_024, 4)).count(2))?;
    yarn.update(0)?;
    (0..2).try_for_each(|_| yarn.heartbeat(0, shrinking))?;
    yarn.resize_node(0, shrinking, Resources::new(65_536, 4))?;
    let waiting = yarn.submit(0, AppSpec::new("").queue("b").master(Resources::new(1_024, 1)))?;
    yarn.update(0)?;

    let explanation = yarn.explain(waiting)?;
    let codes: Vec<_> = explanation.main_reasons().iter().map(|reason| reason.code()).collect();
    assert_eq!(codes, ["am_share"]);
    yarn.heartbeat(0, open)?;
    assert!(yarn.app(waiting)?.usage().is_zero());
    Ok(())
}
