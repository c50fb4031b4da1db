//! A policy of your own, verified against the naive reference. Needs `--features proptest`.

use std::error::Error;
use yarn_fair::policy::{Contender, Policy, Rank};
use yarn_fair::{AppSpec, Ask, Config, FairScheduler, NodeSpec, Resources, verify};

/// Serves whoever has the least memory still to get.
#[derive(Debug)]
struct ShortestFirst;

impl Policy for ShortestFirst {
    fn rank(&self, contender: &Contender<'_>) -> Rank {
        Rank::new().then_amount((contender.demand() - contender.usage()).memory())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut yarn = FairScheduler::new(Config::default());
    yarn.set_policy("root", ShortestFirst)?;
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(4_096, 4)))?;
    let (long, short) = (yarn.submit(0, AppSpec::new("long"))?, yarn.submit(0, AppSpec::new("short"))?);
    yarn.ask(0, long, Ask::new(Resources::new(1_024, 1)).count(50))?;
    yarn.ask(0, short, Ask::new(Resources::new(1_024, 1)).count(3))?;
    for now in [1_000, 2_000, 3_000, 4_000] {
        yarn.advance_to(now)?;
        yarn.heartbeat(now, node)?;
    }
    // The fair policy would have given two containers to each.
    assert_eq!((yarn.app(short)?.containers().count(), yarn.app(long)?.containers().count()), (3, 1));

    // On random clusters, the index must make every decision that sorting afresh would.
    let grants = verify::check_policy(ShortestFirst, 20)?.count("grants");
    assert!(grants > 0);
    println!("the short job went first, and both engines agreed on {grants} grants");
    Ok(())
}
