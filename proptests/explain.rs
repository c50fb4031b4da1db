//! Explanations and activities are true of random states.

use yarn_fair::model::RequestKey;
use yarn_fair::reference::Engine;
use yarn_fair::scheduler::activities::{ActivityState, Query};
use yarn_fair::scheduler::explain::{Cause, Change, NodeGroup, NodeVerdict, Reason, RequestExplanation, Setting};
use yarn_fair::verify;
use yarn_fair::{AppId, Event, Explanation, FairScheduler};

use crate::property::{Property, Reached};

const CASES: u32 = 40;

/// Checks some applications at every sixteenth step of each case. It checks all at the last step, so
/// that a case still fails when shrinking has removed steps.
fn for_some_apps(property: Property, check: impl Fn(&FairScheduler, AppId, &Explanation, &mut Reached)) {
    property.check(verify::cases(), |case, reached| {
        let (mut step, mut last) = (0, 0);
        case.play(Engine::Indexed, |_, _| last += 1);
        case.play(Engine::Indexed, |yarn, _| {
            step += 1;
            let apps: Vec<_> = match step {
                _ if step == last => yarn.apps().collect(),
                _ if step % 16 == 0 => yarn.apps().skip(step % 3).step_by(3).take(4).collect(),
                _ => return,
            };
            let mut explainer = yarn.explainer();
            apps.iter().for_each(|app| check(yarn, app.id(), &explainer.explain(app.id()).unwrap(), reached));
        });
        Ok(())
    });
}

/// What the call grants on a fork, in order.
fn grants(yarn: &FairScheduler, call: impl FnOnce(&mut FairScheduler)) -> Vec<(AppId, RequestKey)> {
    let mut fork = yarn.clone();
    call(&mut fork);
    let granted = |event| if let Event::Allocated(it) = event { Some((it.app, it.request)) } else { None };
    fork.drain_events().filter_map(granted).collect()
}

fn is_for(app: AppId, request: &RequestExplanation, (to, key): &(AppId, RequestKey)) -> bool {
    (*to, key.priority, key.allocation_id) == (app, request.priority, request.allocation_id)
}

#[test]
fn an_offer_grants_exactly_where_nothing_is_in_the_way() {
    let verdicts = "Open EarlierRequest DelayScheduling Full Reserved OwnReservation Blacklist StrictLocality TooSmall";
    for_some_apps(Property::small(CASES).reaching(1, verdicts), |yarn, app, explanation, reached| {
        for request in explanation.requests.iter().filter(|request| !request.is_blocked()) {
            assert_eq!(request.nodes.iter().map(|group| group.count).sum::<usize>(), yarn.nodes().count());
            for (group, &node) in
                request.nodes.iter().flat_map(|group| group.nodes.iter().take(2).map(move |node| (group, node)))
            {
                let granted = grants(yarn, |fork| fork.offer(yarn.now(), node, app).unwrap());
                let is_served = granted.iter().any(|grant| is_for(app, request, grant));
                assert_eq!(is_served, group.verdict == NodeVerdict::Open, "{:?} in {explanation}", group.verdict);
                reached.add(&format!("{:?}", group.verdict), 1);
            }
        }
    });
}

#[test]
fn nothing_is_granted_past_a_hard_limit() {
    let limits = "queue_max_apps user_max_apps node_too_small queue_max_resources am_share strict_locality";
    for_some_apps(Property::small(CASES).reaching(1, limits), |yarn, app, explanation, reached| {
        if !explanation.requests.iter().any(RequestExplanation::is_blocked) {
            return;
        }
        for node in yarn.nodes().map(|node| node.id()).take(5) {
            let mut granted = grants(yarn, |fork| fork.offer(yarn.now(), node, app).unwrap());
            granted.extend(grants(yarn, |fork| fork.heartbeat(yarn.now(), node).unwrap()));
            for request in explanation.requests.iter().filter(|request| request.is_blocked()) {
                assert!(!granted.iter().any(|grant| is_for(app, request, grant)), "{explanation}");
                request.reasons.iter().filter(|reason| reason.is_hard).for_each(|reason| reached.add(reason.code(), 1));
            }
        }
    });
}

#[test]
fn the_first_in_line_gets_the_next_heartbeat() {
    for_some_apps(Property::small(CASES).reaching(20, "heartbeats"), |yarn, app, explanation, reached| {
        for request in explanation.requests.iter().filter(|it| it.reasons[0].cause() == Cause::AwaitingHeartbeat) {
            for &node in request.nodes[0].nodes.iter().filter(|&&node| !yarn.node(node).unwrap().has_claims()).take(2) {
                let granted = grants(yarn, |fork| fork.heartbeat(yarn.now(), node).unwrap());
                assert!(granted.first().is_some_and(|grant| is_for(app, request, grant)), "{explanation}");
                reached.add("heartbeats", 1);
            }
        }
    });
}

fn one_step_less(change: &Change) -> Option<Change> {
    let mut less = change.clone();
    less.setting = match change.setting {
        Setting::MaxRunningApps(count) => Setting::MaxRunningApps(count - 1),
        Setting::UserMaxRunningApps(count) => Setting::UserMaxRunningApps(count - 1),
        Setting::MaxAmShare(..0.0) => Setting::MaxAmShare(1.0),
        Setting::MaxAmShare(part @ 0.01..) => Setting::MaxAmShare(((part * 100.0).round() - 1.0) / 100.0),
        _ => return None,
    };
    Some(less)
}

#[test]
fn the_change_lifts_the_reason_and_a_smaller_one_does_not() {
    let causes = "queue_max_apps user_max_apps queue_max_resources am_share preemption_no_timeout preemption_target";
    for_some_apps(Property::small(CASES).reaching(1, causes), |yarn, app, explanation, reached| {
        for (index, request) in explanation.requests.iter().enumerate() {
            for (reason, change) in request.reasons.iter().filter_map(|it| Some((it, it.change.as_ref()?))) {
                let still_binds = |change: &Change| {
                    let (mut fork, mut allocations) = (yarn.clone(), yarn.config().allocations().clone());
                    change.apply(&mut allocations);
                    fork.reload(yarn.now(), allocations).unwrap();
                    let after = fork.explain(app).unwrap();
                    after.requests[index]
                        .reasons
                        .iter()
                        .any(|it| (it.cause(), it.queue()) == (reason.cause(), reason.queue()))
                };
                assert!(!still_binds(change), "{change} is too little in {explanation}");
                // A master share is sized for the masters before this one too.
                let is_alone = yarn.apps().filter(|other| other.queue().name() == explanation.queue).count() == 1;
                let less = one_step_less(change).filter(|_| is_alone || reason.cause() != Cause::AmShare);
                assert!(less.is_none_or(|less| still_binds(&less)), "{change} is too much in {explanation}");
                reached.add(reason.code(), 1);
            }
        }
    });
}

/// The containers that an application gets after these changes, in all the rounds of heartbeats that a try may take.
fn granted_after(yarn: &FairScheduler, app: AppId, changes: &[Change]) -> u64 {
    let mut allocations = yarn.config().allocations().clone();
    changes.iter().for_each(|change| change.apply(&mut allocations));
    let mut nodes: Vec<_> = yarn.nodes().collect();
    nodes.sort_by_key(|node| node.name());
    let granted = grants(yarn, |fork| {
        if !changes.is_empty() {
            fork.reload(yarn.now(), allocations).unwrap();
        }
        for _ in 0..600 {
            fork.update(yarn.now()).unwrap();
            nodes.iter().for_each(|node| fork.heartbeat(yarn.now(), node.id()).unwrap());
        }
    });
    granted.iter().filter(|grant| grant.0 == app).count() as u64
}

#[test]
fn changes_that_were_tried_get_what_is_claimed() {
    let outcomes = "one_change several_changes in_vain";
    for_some_apps(Property::small(CASES / 2).reaching(1, outcomes), |yarn, app, explanation, reached| {
        let is_blocked = explanation.requests.iter().any(RequestExplanation::is_blocked);
        let Some(tried) = is_blocked.then(|| yarn.try_changes(app).unwrap()).flatten() else { return };
        let granted = |changes: &[Change]| granted_after(yarn, app, changes).min(tried.wanted);
        if !tried.changes.is_empty() {
            assert_eq!(granted(&tried.changes), tried.after.containers, "{tried:?} for {explanation}");
            assert!(granted(&[]) < tried.after.containers, "{tried:?} for {explanation}");
            reached.add(if tried.changes.len() == 1 { "one_change" } else { "several_changes" }, 1);
        } else if !tried.in_vain.is_empty() {
            assert!(granted(&tried.in_vain) <= granted(&[]), "{tried:?} for {explanation}");
            reached.add("in_vain", 1);
        }
    });
}

#[test]
fn the_quick_cause_and_the_shared_work_agree_with_a_lone_explanation() {
    let causes = "queue_max_apps queue_max_resources am_share cluster_full nodes_full others_ahead awaiting_heartbeat";
    for_some_apps(Property::small(CASES).reaching(3, causes), |yarn, app, explanation, reached| {
        assert_eq!(&yarn.explain(app).unwrap(), explanation, "{explanation}");
        for request in &explanation.requests {
            assert!(!request.reasons.is_empty(), "{explanation}");
            let is_next = request.reasons.iter().any(|reason| reason.cause() == Cause::AwaitingHeartbeat);
            assert!(!(is_next && request.is_blocked()), "{explanation}");
        }
        let quick = yarn.wait_cause(app).unwrap();
        assert_eq!(quick.is_some(), explanation.main_reason().is_some(), "{explanation}");
        let (Some(quick), Some(main)) = (quick, explanation.main_reason()) else { return };
        let queue = quick.queue.map(|queue| yarn.queue_by_id(queue).unwrap().name());
        let is_same =
            |reason: &Reason| (reason.cause(), reason.queue(), reason.is_hard) == (quick.cause, queue, quick.is_hard);
        let is_by_place = |group: &NodeGroup| match group.verdict {
            NodeVerdict::Blacklist | NodeVerdict::StrictLocality | NodeVerdict::DelayScheduling => true,
            // A named place may be asked for with a size of its own.
            NodeVerdict::Full => group.with_room > 0,
            NodeVerdict::Open | NodeVerdict::EarlierRequest => group.with_room < group.count,
            _ => false,
        };
        if explanation.requests.iter().flat_map(|request| &request.nodes).any(is_by_place) {
            assert!(!quick.is_hard || explanation.main_reasons().iter().any(is_same), "{quick:?} in {explanation}");
        } else if matches!(quick.cause, Cause::StrictLocality | Cause::DelayScheduling) {
            let is_open = matches!(main.cause(), Cause::OthersAhead | Cause::AwaitingHeartbeat);
            assert!(is_open || main.cause() == Cause::EarlierRequest, "{quick:?} in {explanation}");
        } else {
            assert!(
                is_same(main) || [quick.cause, main.cause()] == [Cause::OthersAhead; 2],
                "{quick:?} in {explanation}"
            );
            reached.add(quick.code(), 1);
        }
    });
}

#[test]
fn both_engines_explain_alike() {
    Property::small(CASES / 4).check(verify::cases(), |case, _| {
        let [indexed, naive] = [Engine::Indexed, Engine::Naive].map(|engine| {
            let (mut step, mut answers) = (0, Vec::new());
            case.play(engine, |yarn, _| {
                step += 1;
                if step % 16 == 0 {
                    let mut explainer = yarn.explainer();
                    answers
                        .extend(yarn.apps().map(|app| (step, yarn.wait_cause(app.id()), explainer.explain(app.id()))));
                }
            });
            answers
        });
        indexed.iter().zip(&naive).for_each(|(indexed, naive)| assert_eq!(indexed, naive));
        Ok(())
    });
}

#[test]
fn recording_changes_no_decision_and_misses_no_grant() {
    let states = "Allocated Reserved ReReserved Skipped Rejected";
    Property::small(CASES / 2).reaching(1, states).check(verify::cases(), |case, reached| {
        let (mut off, mut on) = (Vec::new(), Vec::new());
        case.play(Engine::Indexed, |_, events| off.push(events.to_vec()));
        case.play(Engine::Indexed, |yarn, events| {
            on.push(events.to_vec());
            let mut newest = Query::default();
            newest.limit = Some(1);
            let now = yarn.now();
            for app in yarn.apps().map(|app| app.id()).collect::<Vec<AppId>>() {
                let requests =
                    yarn.activities(now, app, &newest).unwrap().into_iter().flatten().flat_map(|it| it.requests);
                let states: Vec<_> = requests.map(|request| (request.key, request.outcome.state)).collect();
                for event in events {
                    match event {
                        Event::Allocated(it) if it.app == app => {
                            assert!(states.contains(&(it.request, ActivityState::Allocated)), "{it:?} is not recorded")
                        }
                        _ => {}
                    }
                }
                states.iter().for_each(|(_, state)| reached.add(&format!("{state:?}"), 1));
                yarn.record_activities(now, app, u64::MAX).unwrap();
            }
        });
        assert!(off == on, "recording changed a decision");
        Ok(())
    });
}
