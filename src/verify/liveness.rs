//! The liveness phase, which ends every case. Two engines could agree by both doing nothing. So the
//! limits are lifted and a large node joins, after which every outstanding request must be granted.

use super::call::{Call, Step};
use super::snapshot::same;
use super::twins::Twins;
use crate::config::Allocations;
use crate::model::{Ask, Event, NodeSpec, Resources};
use crate::reference;

const NODE: &str = "large";

pub(super) fn complete_all_work(twins: &mut Twins, history: &[Step]) -> Result<(), String> {
    lift_limits(twins, history)?;
    // Delay scheduling may skip one offer for each node at the host level, and again at the rack level.
    let offers_per_level =
        if twins.naive.config().settings().locality_delay.is_some() { twins.naive.nodes().count() } else { 0 };
    let mut idle_heartbeats = 0;
    while idle_heartbeats < 2 * offers_per_level + 6 {
        let events = call(twins, Call::Heartbeat(NODE.to_owned()))?;
        idle_heartbeats =
            if events.iter().any(|event| matches!(event, Event::Allocated(_))) { 0 } else { idle_heartbeats + 1 };
        if idle_heartbeats == 1 {
            call(twins, Call::Update)?;
        }
    }
    twins.compare()?;
    reference::check(&twins.naive).map_err(|violation| violation.to_string())?;
    if let Some(app) = twins.naive.apps().find(|app| !app.is_runnable() || app.demand() != app.usage()) {
        return Err(format!("application {} is stuck with {} of {}", app.number(), app.usage(), app.demand()));
    }
    finish_all_apps(twins)
}

fn lift_limits(twins: &mut Twins, history: &[Step]) -> Result<(), String> {
    let capacity = twins.naive.config().settings().resource_names().map(|_| 1 << 30).collect();
    call(twins, Call::AddNode(NodeSpec::new(NODE, capacity).rack("/large")))?;
    call(twins, Call::Reload(Box::new(Allocations { default_max_am_share: -1.0, ..Allocations::default() })))?;
    for step in history {
        if let Call::Ask(app, ask @ Ask { strict: true, .. }) = &step.call {
            call(twins, Call::Ask(*app, Ask { key: ask.key, ..Ask::new(Resources::ZERO).count(0) }))?;
        }
    }
    call(twins, Call::Update)?;
    Ok(())
}

/// With every application gone, nothing may be held and nothing left to do.
fn finish_all_apps(twins: &mut Twins) -> Result<(), String> {
    for app in twins.naive.apps().map(|app| app.number()).collect::<Vec<u32>>() {
        call(twins, Call::Finish(app))?;
    }
    twins.play(&Step { time: twins.naive.now() + 3_600_000, call: Call::Advance })?;
    twins.compare()?;
    let left = (twins.indexed.usage(), twins.indexed.next_deadline());
    same("the final usage and deadline, and those of an idle scheduler,", &left, &(&Resources::ZERO, None))
}

fn call(twins: &mut Twins, call: Call) -> Result<Vec<Event>, String> {
    twins.play(&Step { time: twins.naive.now(), call }).map(|outcome| outcome.events)
}
