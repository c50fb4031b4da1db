//! The checker finds each breach in a true record that has been tampered with.

use std::fs;

use slotmap::SlotMap;
use yarn_fair::config::{Allocations, Assignment, Limit, LocalityDelay, Preemption, QueueConfig, Settings};
use yarn_fair::model::{Locality, MoveRefusal, RequestKey};
use yarn_fair::reference::{Breach, Call, Checker, Record, Reply};
use yarn_fair::{
    AppId, AppSpec, Ask, Config, Container, ContainerId, Error, Event, FairScheduler, Millis, NodeId, NodeSpec,
    Resources,
};

macro_rules! assert_breach {
    ($found:expr, $pattern:pat $(if $guard:expr)?) => {
        let found = $found;
        assert!(matches!(&found, $pattern $(if $guard)?), "found {found:?}");
    };
}

fn gb(count: i64) -> Resources {
    Resources::new(count * 1_024, 1)
}

fn room(count: i64) -> Resources {
    Resources::new(count * 1_024, 100)
}

fn granted(record: &mut Record) -> &mut Container {
    let mut grants = record.events.iter_mut().filter_map(|event| match event {
        Event::Allocated(container) => Some(container),
        _ => None,
    });
    grants.next().expect("a grant")
}

/// A scheduler with a checker watching.
#[derive(Clone)]
struct Rig {
    yarn: FairScheduler,
    checker: Checker,
    now: Millis,
}

impl Rig {
    fn new(settings: Settings, allocations: Allocations) -> Self {
        let config = Config::new(settings, allocations).unwrap();
        Self { yarn: FairScheduler::new(config.clone()), checker: Checker::new(config), now: 0 }
    }

    fn plain() -> Self {
        Self::new(Settings::default(), Allocations::default())
    }

    fn run(&mut self, call: Call) -> Record {
        self.checker.watch(&mut self.yarn, self.now, call).unwrap()
    }

    fn node(&mut self, name: &str, capacity: Resources) -> NodeId {
        let Ok(Reply::Node(node)) = self.run(Call::AddNode(NodeSpec::new(name, capacity))).result else { panic!() };
        node
    }

    fn submit(&mut self, spec: AppSpec) -> AppId {
        let Ok(Reply::App { app, .. }) = self.run(Call::Submit(spec)).result else { panic!() };
        app
    }

    /// An application whose ask a tick has seen.
    fn asker(&mut self, queue: &str, ask: Ask) -> AppId {
        let app = self.submit(AppSpec::new("app").queue(queue));
        self.run(Call::Ask { app, ask });
        self.run(Call::Update);
        app
    }

    fn grant(&mut self, node: NodeId) -> Container {
        granted(&mut self.run(Call::Heartbeat(node))).clone()
    }

    /// What the checker says of a call that passes as it is, once its record is changed.
    fn tamper(&self, call: Call, change: impl FnOnce(&mut Record)) -> Breach {
        let mut record = self.clone().run(call);
        change(&mut record);
        self.checker.clone().check(&record).unwrap_err()
    }

    /// What the checker says of a call that passes as it is, if it has first been told of one that was never made.
    fn after_forged(&self, forged: Call, call: Call) -> Breach {
        let mut checker = self.checker.clone();
        checker.watch(&mut self.yarn.clone(), self.now, forged).unwrap();
        checker.check(&self.clone().run(call)).unwrap_err()
    }

    /// What the checker says of a call if it was not told of the one before.
    fn after_dropped(&self, dropped: Call, call: Call) -> Breach {
        let mut rig = self.clone();
        dropped.make(&mut rig.yarn, rig.now).result.unwrap();
        rig.checker.watch(&mut rig.yarn, rig.now, call).unwrap_err()
    }
}

fn reload(queue: &str, config: QueueConfig) -> Call {
    Call::Reload(Box::new(Allocations::default().queue(queue, config)))
}

fn blacklist(app: AppId, name: &str) -> Call {
    Call::Blacklist { app, add: vec![name.to_owned()], remove: Vec::new() }
}

#[test]
fn it_imports_only_the_model_and_the_configuration() {
    let mut imports = 0;
    for entry in fs::read_dir("src/reference/checker").unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let leaves_the_folder = if path.ends_with("mod.rs") { "super::" } else { "super::super" };
            assert!(!line.contains(leaves_the_folder), "{}: {line}", path.display());
            for import in line.split("crate::").skip(1) {
                assert!(import.starts_with("model::") || import.starts_with("config::"), "{}: {line}", path.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 0);
}

#[test]
fn it_judges_a_scheduler_written_outside_the_crate() {
    let node = SlotMap::<NodeId, ()>::with_key().insert(());
    let app = SlotMap::<AppId, ()>::with_key().insert(());
    let mut containers = SlotMap::<ContainerId, ()>::with_key();
    let ask = Ask::new(gb(2)).count(2).priority(5);
    let mut checker = Checker::new(Config::default());
    for (call, reply) in [
        (Call::AddNode(NodeSpec::new("n1", room(3))), Reply::Node(node)),
        (Call::Submit(AppSpec::new("app")), Reply::App { app, queue: "root.a".to_owned() }),
        (Call::Ask { app, ask: ask.clone() }, Reply::Size(gb(2))),
    ] {
        checker.check(&Record::new(0, call, Ok(reply), Vec::new())).unwrap();
    }
    let mut heartbeat = |number| {
        let mut container = Container::new(containers.insert(()), app, node, number, ask.size().clone());
        container.request = ask.key();
        checker.check(&Record::new(0, Call::Heartbeat(node), Ok(Reply::Done), vec![Event::Allocated(container)]))
    };
    assert_eq!(heartbeat(1), Ok(()));
    let breach = heartbeat(2).unwrap_err();
    assert_breach!(&breach, Breach::OverCapacity { size, free, .. } if *size == gb(2) && free.memory() == 1_024);
    assert_eq!(checker.check(&Record::new(0, Call::Update, Ok(Reply::Done), Vec::new())), Err(breach));
}

#[test]
fn calls_that_must_be_refused() {
    let allocations = Allocations::default()
        .queue("small", QueueConfig::default().max_resources(gb(1).into()))
        .queue("closed", QueueConfig::default().max_running_apps(0));
    let mut rig = Rig::new(Settings::default(), allocations);
    let node = rig.node("n1", room(8));
    let app = rig.asker("a", Ask::new(gb(2)));
    rig.grant(node);
    let bad_reload = reload("a", QueueConfig::default().weight(f32::NAN));
    for call in [
        Call::Heartbeat(NodeId::default()),
        Call::Offer { node, app: AppId::default() },
        Call::Finish(AppId::default()),
        Call::Release(ContainerId::default()),
        Call::AddNode(NodeSpec::new("n1", room(1))),
        Call::AddNode(NodeSpec::new("n2", gb(-1))),
        Call::ResizeNode { node, capacity: gb(1).with(2, 1) },
        Call::Submit(AppSpec::new("app").master(Resources::new(i64::MAX, 1))),
        Call::Ask { app, ask: Ask::new(Resources::new(i64::MAX, 1)) },
        Call::MoveApp { app, queue: "small".to_owned() },
        Call::MoveApp { app, queue: "closed".to_owned() },
        bad_reload,
    ] {
        let error = rig.clone().run(call.clone()).result.unwrap_err();
        assert_eq!(rig.tamper(call, |record| record.result = Ok(Reply::Done)), Breach::NotRefused(error));
    }
    rig.now = 10;
    rig.run(Call::Update);
    for time in [9, Millis::MAX] {
        let breach = rig.tamper(Call::Update, |record| record.time = time);
        assert_breach!(breach, Breach::NotRefused(Error::InvalidTime { earliest: 10, .. }));
    }
}

#[test]
fn refusals_without_ground() {
    let mut rig = Rig::new(Settings::default(), Allocations::default().queue("b", QueueConfig::default()));
    let node = rig.node("n1", room(8));
    let app = rig.asker("a", Ask::new(gb(1)));
    for (call, error) in [
        (Call::Finish(app), Error::UnknownApp),
        (Call::AddNode(NodeSpec::new("n2", room(1))), Error::DuplicateNode("n2".to_owned())),
        (Call::MoveApp { app, queue: "b".to_owned() }, MoveRefusal::MaxRunningApps.into()),
    ] {
        assert_eq!(rig.tamper(call, |record| record.result = Err(error.clone())), Breach::WronglyRefused(error));
    }
    let with_events = rig.tamper(Call::Heartbeat(node), |record| record.result = Err(Error::ClusterTooLarge));
    assert_breach!(with_events, Breach::UnexpectedEvent(_));
}

#[test]
fn replies_and_handles() {
    let mut rig = Rig::plain();
    let (gone, node) = (rig.node("n0", room(8)), rig.node("n1", room(6)));
    rig.run(Call::RemoveNode(gone));
    let app = rig.asker("a", Ask::new(gb(1)).count(2));
    let ended = rig.grant(node);
    rig.run(Call::Release(ended.id));
    let join = Call::AddNode(NodeSpec::new("n2", room(1)));
    assert_eq!(rig.tamper(join.clone(), |record| record.result = Ok(Reply::Done)), Breach::WrongReply(Reply::Done));
    assert_breach!(rig.tamper(Call::Update, |record| record.result = Ok(Reply::Node(node))), Breach::WrongReply(_));
    assert_eq!(rig.tamper(join, |record| record.result = Ok(Reply::Node(gone))), Breach::ReusedHandle);
    let same_app = Ok(Reply::App { app, queue: "root.a".to_owned() });
    assert_eq!(rig.tamper(Call::Submit(AppSpec::new("b")), |record| record.result = same_app), Breach::ReusedHandle);
    assert_eq!(rig.tamper(Call::Heartbeat(node), |record| granted(record).id = ended.id), Breach::ReusedHandle);

    for (asked, rounded) in [(1, 1_024), (1_025, 2_048), (7_000, 6_144)] {
        let size = Resources::new(asked, 1);
        let breach = rig.tamper(Call::Ask { app, ask: Ask::new(size.clone()) }, |it| it.result = Ok(Reply::Size(size)));
        assert_breach!(breach, Breach::WrongSize { expected, .. } if expected.memory() == rounded);
    }
}

#[test]
fn events_from_the_wrong_call() {
    let mut rig = Rig::plain();
    let (node, other) = (rig.node("n1", room(8)), rig.node("n2", room(8)));
    let (app, idle) = (rig.asker("a", Ask::new(gb(1))), rig.submit(AppSpec::new("idle")));
    let grant = Event::Allocated(rig.clone().grant(node));
    for call in [
        Call::Update,
        Call::AdvanceTo,
        Call::Heartbeat(other),
        Call::Offer { node, app: idle },
        Call::RemoveNode(node),
        Call::Finish(app),
        reload("a", QueueConfig::default()),
    ] {
        let breach = rig.tamper(call, |record| record.events = vec![grant.clone()]);
        assert_eq!(breach, Breach::UnexpectedEvent(Box::new(grant.clone())));
    }
}

#[test]
fn grants_that_were_not_asked_for() {
    let mut rig = Rig::plain();
    let node = rig.node("n1", room(8));
    let app = rig.asker("a", Ask::new(gb(1)).priority(1));
    rig.run(Call::Ask { app, ask: Ask::new(gb(1)).priority(2).count(5) });
    rig.run(Call::Update);
    let beat = || Call::Heartbeat(node);
    let change = |change: fn(&mut Container)| rig.tamper(beat(), |record| change(granted(record)));
    assert_breach!(change(|it| it.request = RequestKey::MASTER), Breach::NotAsked { request: RequestKey::MASTER, .. });
    assert_breach!(change(|it| it.request.priority = 2), Breach::RequestPassedOver { earlier, .. } if earlier.priority == 1);
    assert_breach!(change(|it| it.size = gb(2)), Breach::WrongSize { expected, .. } if *expected == gb(1));
    assert_breach!(change(|it| it.number = 2), Breach::WrongNumber { number: 2, expected: 1, .. });
    assert_breach!(change(|it| it.is_master = true), Breach::WrongMaster { is_master: true, .. });
    assert_breach!(change(|it| it.app = AppId::default()), Breach::NotRunnable(_));
    assert_breach!(
        change(|it| it.locality = Locality::Rack),
        Breach::WrongLocality { expected: Some(Locality::Any), .. }
    );

    let ask = |ask: Ask| Call::Ask { app, ask: ask.priority(1) };
    let elsewhere = ask(Ask::new(gb(1)).node("n2").rack("/default-rack").strict());
    assert_breach!(rig.after_forged(elsewhere, beat()), Breach::WrongLocality { expected: None, .. });
    let here = ask(Ask::new(gb(1)).node("n1").rack("/default-rack"));
    assert_breach!(rig.after_forged(here, beat()), Breach::WrongLocality { expected: Some(Locality::Node), .. });
    assert_breach!(rig.after_forged(ask(Ask::new(gb(1)).count(0)), beat()), Breach::NotAsked { .. });
    for name in ["n1", "/default-rack"] {
        assert_breach!(rig.after_forged(blacklist(app, name), beat()), Breach::Blacklisted { .. });
    }
    rig.grant(node);
    assert_breach!(rig.after_dropped(ask(Ask::new(gb(1))), beat()), Breach::NotAsked { .. });
}

#[test]
fn each_attempt_begins_with_its_master() {
    let mut rig = Rig::plain();
    let node = rig.node("n1", room(8));
    let app = rig.submit(AppSpec::new("app").master(gb(1)));
    for number in [1, 2] {
        rig.run(Call::Update);
        let breach = rig.tamper(Call::Heartbeat(node), |record| granted(record).is_master = false);
        assert_breach!(breach, Breach::WrongMaster { is_master: false, .. });
        assert_breach!(rig.after_forged(blacklist(app, "n1"), Call::Heartbeat(node)), Breach::Blacklisted { .. });
        assert_eq!(rig.grant(node).number, number);
        rig.run(Call::NewAttempt(app));
    }
}

#[test]
fn grants_beyond_a_node_or_a_maximum() {
    let mut rig = Rig::plain();
    let node = rig.node("n1", room(4));
    rig.asker("p.a", Ask::new(gb(2)).count(9));
    let first = rig.grant(node);
    let limited = |limit: Limit| QueueConfig::default().is_parent(true).max_resources(limit);
    for (forged, at_fault) in [
        (reload("p.a", QueueConfig::default().max_resources(room(3).into())), "root.p.a"),
        (reload("p", limited(room(3).into())), "root.p"),
        (reload("root", limited(Limit::percent(75.0))), "root"),
        (reload("p", QueueConfig::default().is_parent(true).max_child_resources(room(3).into())), "root.p.a"),
    ] {
        let breach = rig.after_forged(forged, Call::Heartbeat(node));
        assert_breach!(breach, Breach::OverMaximum { queue, headroom, .. } if queue == at_fault && headroom.memory() == 1_024);
    }
    rig.grant(node);
    let breach = rig.after_dropped(Call::Release(first.id), Call::Heartbeat(node));
    assert_breach!(breach, Breach::OverCapacity { free, .. } if free.memory() == 0);
}

#[test]
fn one_container_more_than_assignmultiple_allows() {
    let rig_with = |assignment| {
        let mut settings = Settings::default();
        settings.assignment = assignment;
        let mut rig = Rig::new(settings, Allocations::default());
        let node = rig.node("n1", room(8));
        let app = rig.asker("a", Ask::new(gb(1)).count(99));
        (rig, node, app)
    };
    let (mut unlimited, node, app) = rig_with(Assignment::Unlimited);
    let offer = unlimited.clone();
    let all = unlimited.run(Call::Heartbeat(node)).events;
    for (assignment, most) in
        [(Assignment::Single, 1), (Assignment::AtMost(0), 1), (Assignment::AtMost(3), 3), (Assignment::Dynamic, 5)]
    {
        let breach = rig_with(assignment).0.tamper(Call::Heartbeat(node), |record| record.events.clone_from(&all));
        assert_breach!(breach, Breach::TooManyContainers { granted, .. } if *granted == most);
    }
    let breach = offer.tamper(Call::Offer { node, app }, |record| record.events = all);
    assert_breach!(breach, Breach::TooManyContainers { granted: 1, .. });
}

/// Two nodes of 4 GB with 1 GB taken on each by `small`, which wants more. `large` wants 4 GB.
fn before_a_reservation(delay: Option<LocalityDelay>) -> (Rig, [Container; 2], AppId, AppId) {
    let mut settings = Settings::default();
    settings.locality_delay = delay;
    let mut rig = Rig::new(settings, Allocations::default());
    let nodes = [rig.node("n1", room(4)), rig.node("n2", room(4))];
    let small = rig.asker("small", Ask::new(gb(1)).count(9));
    let held = nodes.map(|node| rig.grant(node));
    let large = rig.asker("large", Ask::new(Resources::new(4_096, 2)).count(2));
    (rig, held, small, large)
}

#[test]
fn reservations_that_may_not_be_made() {
    let (mut rig, [one, other], small, large) = before_a_reservation(None);
    let instead = |event: Event| |record: &mut Record| record.events = vec![event];
    let beat = Call::Heartbeat(one.node);
    let breach = rig.tamper(beat.clone(), instead(Event::reserved(small, one.node)));
    assert_breach!(breach, Breach::NeedlessReservation { .. });
    assert_breach!(rig.tamper(beat.clone(), instead(Event::unreserved(large, one.node))), Breach::NotReserved { .. });
    assert_breach!(rig.after_forged(blacklist(large, "n1"), beat.clone()), Breach::Blacklisted { .. });
    assert_eq!(rig.run(beat.clone()).events, [Event::reserved(large, one.node)]);
    assert_breach!(rig.tamper(beat.clone(), instead(Event::reserved(large, one.node))), Breach::NodeReserved { .. });
    assert_breach!(rig.tamper(beat, instead(Event::unreserved(small, one.node))), Breach::NotReserved { .. });
    let breach = rig.tamper(Call::Heartbeat(other.node), instead(Event::reserved(large, other.node)));
    assert_breach!(breach, Breach::TooManyReservations { held: 1, .. });
}

#[test]
fn a_reservation_holds_until_it_is_met_or_its_owner_goes() {
    let (mut rig, [held, _], small, large) = before_a_reservation(Some(LocalityDelay::new(1.0, 1.0)));
    let (node, beat) = (held.node, || Call::Heartbeat(held.node));
    let intruder = rig.clone().run(Call::Offer { node, app: small }).events;
    rig.run(beat());
    let breach = rig.tamper(beat(), |record| record.events.clone_from(&intruder));
    assert_breach!(breach, Breach::NodeReserved { holder, app, .. } if (*holder, *app) == (large, small));
    for after in [&[][..], &intruder] {
        let breach = rig.tamper(beat(), |record| record.events = [&[Event::unreserved(large, node)], after].concat());
        assert_breach!(breach, Breach::ReservationDropped { .. });
    }
    for call in [Call::Finish(large), Call::NewAttempt(large), Call::RemoveNode(node)] {
        let breach = rig.tamper(call, |record| record.events.retain(|event| *event != Event::unreserved(large, node)));
        assert_breach!(breach, Breach::ReservationKept { app, .. } if *app == large);
    }

    // The container has the size that was reserved, though the ask has changed.
    rig.run(Call::Ask { app: large, ask: Ask::new(gb(3)) });
    rig.run(Call::Release(held.id));
    assert_breach!(rig.tamper(beat(), |record| granted(record).size = gb(3)), Breach::ReservationDropped { .. });
    assert_eq!(rig.grant(node).size.memory(), 4_096);
}

#[test]
fn a_node_that_leaves_loses_exactly_its_containers() {
    let (rig, [one, other], ..) = before_a_reservation(None);
    let leave = |events: Vec<Container>| {
        rig.tamper(Call::RemoveNode(one.node), |record| record.events = events.into_iter().map(Event::Lost).collect())
    };
    let mut larger = one.clone();
    larger.size = gb(2);
    assert_breach!(leave(vec![]), Breach::ContainersKept { count: 1, .. });
    assert_breach!(leave(vec![one.clone(), other]), Breach::UnexpectedEvent(_));
    assert_breach!(leave(vec![one.clone(), one.clone()]), Breach::UnknownContainer(_));
    assert_breach!(leave(vec![larger]), Breach::UnknownContainer(_));
}

#[test]
fn admissions_beyond_the_limits() {
    let mut allocations = Allocations::default().queue("p", QueueConfig::default().is_parent(true).max_running_apps(1));
    allocations.user_max_apps.insert("batch".to_owned(), 0);
    let mut rig = Rig::new(Settings::default(), allocations);
    let node = rig.node("n1", room(8));
    let [first, second, third] = ["p.a", "p.b", "p.c"].map(|queue| rig.asker(queue, Ask::new(gb(1))));
    let of_batch = rig.submit(AppSpec::new("app").queue("other").user("batch"));
    let also = |app| rig.tamper(Call::Finish(first), |record| record.events.push(Event::Admitted(app)));
    assert_breach!(also(third), Breach::OverQueueLimit { queue, limit: 1, .. } if queue == "root.p");
    assert_breach!(also(of_batch), Breach::OverUserLimit { user, limit: 0, .. } if user == "batch");
    assert_eq!(also(second), Breach::NotWaiting(second));
    assert_eq!(rig.tamper(Call::Heartbeat(node), |record| granted(record).app = second), Breach::NotRunnable(second));
}

/// One full node, of which a starved application is about to take half.
fn before_a_preemption(preemption: Option<Preemption>) -> (Rig, [Container; 2], AppId) {
    let mut settings = Settings::default();
    settings.preemption = preemption;
    let mut allocations = Allocations::default();
    allocations.default_fair_share_preemption_timeout = Some(0);
    allocations.default_fair_share_preemption_threshold = 1.0;
    let mut rig = Rig::new(settings, allocations);
    let node = rig.node("n1", room(2));
    let greedy = rig.submit(AppSpec::new("greedy").queue("p.a").master(gb(1)));
    rig.run(Call::Ask { app: greedy, ask: Ask::new(gb(1)).priority(1) });
    rig.run(Call::Update);
    let held = [rig.grant(node), rig.grant(node)];
    let starved = rig.asker("b", Ask::new(gb(1)));
    rig.now = 1_000;
    rig.run(Call::Update);
    (rig, held, starved)
}

#[test]
fn marks_on_what_may_not_be_preempted() {
    let mut sparing_masters = Preemption::default();
    sparing_masters.masters_by_queue.insert("root.p.a".to_owned(), false);
    let (rig, [master, task], starved) = before_a_preemption(Some(sparing_masters));
    let also = |rig: &Rig, event| rig.tamper(Call::Preempt, |record| record.events.push(event));
    assert_eq!(also(&rig, Event::marked(task.clone(), starved)), Breach::MarkedTwice(task.id));
    assert_eq!(also(&rig, Event::marked(master.clone(), starved)), Breach::NotPreemptable(master.id));
    assert_breach!(also(&rig, Event::Preempted(task.clone())), Breach::UnexpectedEvent(_));
    let protect = reload("p", QueueConfig::default().is_parent(true).allow_preemption_from(false));
    assert_eq!(rig.after_forged(protect, Call::Preempt), Breach::NotPreemptable(task.id));
    assert_breach!(rig.after_forged(Call::Release(task.id), Call::Preempt), Breach::UnknownContainer(_));
    assert_eq!(rig.after_forged(Call::Finish(starved), Call::Preempt), Breach::NotRunnable(starved));
    let (off, [_, task], starved) = before_a_preemption(None);
    assert_eq!(also(&off, Event::marked(task.clone(), starved)), Breach::NotPreemptable(task.id));
}

#[test]
fn kills_come_when_the_wait_is_over() {
    let (mut rig, [master, task], _) = before_a_preemption(Some(Preemption::default()));
    rig.run(Call::Preempt);
    for call in [Call::KillDue, Call::AdvanceTo] {
        let kill = |rig: &Rig, victim: &Container| {
            rig.tamper(call.clone(), |record| record.events.push(Event::Preempted(victim.clone())))
        };
        rig.now = 15_999;
        assert_breach!(kill(&rig, &task), Breach::KilledEarly { due: 16_000, .. });
        rig.now = 16_000;
        assert_eq!(kill(&rig, &master), Breach::KilledUnmarked(master.id));
        assert_breach!(rig.tamper(call, |record| record.events.clear()), Breach::KillOverdue { due: 16_000, .. });
    }
}
