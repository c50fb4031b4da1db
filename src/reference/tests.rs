//! Each invariant can fail: a sound scheduler is damaged, and the check must name the damage.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use super::check;
use crate::config::{Allocations, Config, Preemption, Settings};
use crate::model::{AppSpec, Ask, NodeSpec, Resources};
use crate::policy::{Contender, Policy, Rank};
use crate::queue::FSQueue;
use crate::scheduler::FairScheduler;
use crate::scheduler::ledger::Node;
use crate::scheduler::reservations::Reservation;

const TASK: Resources = Resources::new(1_024, 1);

/// Two applications in `root.a` and one in `root.b` want more. The first has one container.
fn sound() -> FairScheduler {
    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8))).unwrap();
    for queue in ["a", "a", "b"] {
        let app = yarn.submit(0, AppSpec::new("").queue(queue)).unwrap();
        yarn.ask(0, app, Ask::new(TASK).count(3)).unwrap();
    }
    yarn.update(0).and(yarn.heartbeat(0, node)).unwrap();
    yarn
}

fn broken_by(damage: impl FnOnce(&mut FairScheduler)) -> &'static str {
    let mut yarn = sound();
    assert_eq!(check(&yarn), Ok(()));
    damage(&mut yarn);
    check(&yarn).unwrap_err().invariant
}

fn node(yarn: &mut FairScheduler) -> &mut Node {
    yarn.state.ledger.node_mut(yarn.state.ledger.nodes.named("n1").unwrap().id)
}

fn queue(yarn: &mut FairScheduler) -> &mut FSQueue {
    yarn.state.ledger.tree.bypass_door(yarn.state.ledger.tree.find("root.a").unwrap())
}

#[test]
fn node_usage() {
    assert_eq!(broken_by(|yarn| node(yarn).free -= &TASK), "node_usage");
}

#[test]
fn node_capacity() {
    let overfill = |yarn: &mut FairScheduler| {
        let id = node(yarn).id;
        yarn.resize_node(0, id, Resources::new(512, 8)).unwrap();
        assert_eq!(check(yarn), Ok(()), "a node that shrank keeps its containers");
        node(yarn).tolerated_usage = Resources::ZERO;
    };
    assert_eq!(broken_by(overfill), "node_capacity");
}

#[test]
fn app_usage() {
    let inflate = |yarn: &mut FairScheduler| {
        let location = yarn.state.ledger.apps.iter().next().unwrap().1.location;
        yarn.state.ledger.tree.change_app(location, |app| app.usage += &TASK);
    };
    assert_eq!(broken_by(inflate), "app_usage");
}

#[test]
fn queue_usage() {
    assert_eq!(broken_by(|yarn| queue(yarn).usage -= &TASK), "queue_usage");
}

#[test]
fn queue_maximum() {
    // The parent's index is rebuilt first, or that would be found stale instead.
    let lower = |yarn: &mut FairScheduler| {
        queue(yarn).maximum = Resources::new(512, 8);
        yarn.add_node(0, NodeSpec::new("n2", TASK)).unwrap();
    };
    assert_eq!(broken_by(lower), "queue_maximum");
}

#[test]
fn runnable_count() {
    assert_eq!(broken_by(|yarn| queue(yarn).runnable += 1), "runnable_count");
}

#[test]
fn reservation() {
    let reserve = |yarn: &mut FairScheduler| {
        let (node, app) = (node(yarn).id, yarn.apps().next().unwrap().id());
        yarn.state.reservations.reserve_node_only(node, Reservation { app, key: Default::default(), size: TASK });
    };
    assert_eq!(broken_by(reserve), "reservation");
}

#[test]
fn demand_set() {
    #[derive(Debug)]
    struct Reversible(AtomicI64);

    impl Policy for Reversible {
        fn rank(&self, contender: &Contender<'_>) -> Rank {
            Rank::new().then_amount(contender.usage().memory() * self.0.load(Ordering::Relaxed))
        }
    }

    let reverse = |yarn: &mut FairScheduler| {
        let policy = Arc::new(Reversible(1.into()));
        yarn.set_policy("a", policy.clone()).unwrap();
        yarn.appetite();
        policy.0.store(-1, Ordering::Relaxed);
    };
    assert_eq!(broken_by(reverse), "demand_set");
}

#[test]
fn child_order() {
    assert_eq!(broken_by(|yarn| queue(yarn).limits.minimum = TASK.times(4)), "child_order");
}

#[test]
fn preempted_for() {
    let settings = Settings { preemption: Some(Preemption::default()), ..Settings::default() };
    let allocations = Allocations { default_fair_share_preemption_timeout: Some(0), ..Allocations::default() };
    let mut yarn = FairScheduler::new(Config::new(settings, allocations).unwrap());
    let node = yarn.add_node(0, NodeSpec::new("n1", TASK.times(4))).unwrap();
    let holder = yarn.submit(0, AppSpec::new("").queue("a")).unwrap();
    yarn.ask(0, holder, Ask::new(TASK).count(4)).unwrap();
    (0..4).try_for_each(|_| yarn.offer(0, node, holder)).unwrap();
    let starved = yarn.submit(0, AppSpec::new("").queue("b").master(TASK)).unwrap();
    yarn.advance_to(0).and(yarn.heartbeat(0, node)).unwrap();
    assert_eq!(check(&yarn), Ok(()));

    let location = yarn.state.ledger.apps[starved].location;
    yarn.state.ledger.tree.change_app(location, |app| app.requests = Default::default());
    assert_eq!(check(&yarn).unwrap_err().invariant, "preempted_for");
}
