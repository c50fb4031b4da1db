//! Promises of the scheduler's interface that Hadoop's recordings do not cover.

use yarn_fair::config::{Allocations, Preemption, QueueConfig, Settings};
use yarn_fair::{AppSpec, Ask, Config, Error, Event, FairScheduler, NodeSpec, Resources};

#[test]
fn a_running_timeout_is_one_deadline_and_not_a_tick_every_interval() {
    const TIMEOUT: u64 = 2_147_483_647_000;
    let mut settings = Settings::default();
    settings.preemption = Some(Preemption::default());
    let allocations =
        Allocations::default().queue("late", QueueConfig::default().fair_share_preemption_timeout(TIMEOUT));
    let mut yarn = FairScheduler::new(Config::new(settings, allocations).unwrap());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(4_096, 4))).unwrap();
    for queue in ["early", "late"] {
        let app = yarn.submit(0, AppSpec::new(queue).queue(queue)).unwrap();
        yarn.ask(0, app, Ask::new(Resources::new(1_024, 1)).count(4)).unwrap();
        (0..4).for_each(|_| yarn.offer(0, node, app).unwrap());
    }
    yarn.advance_to(60_000).unwrap();
    assert_eq!(yarn.next_deadline(), Some(TIMEOUT));

    let marked =
        |yarn: &mut FairScheduler| yarn.drain_events().filter(|event| matches!(event, Event::Marked { .. })).count();
    yarn.advance_to(TIMEOUT - 1).unwrap();
    assert_eq!(marked(&mut yarn), 0);
    yarn.advance_to(TIMEOUT).unwrap();
    assert_eq!(marked(&mut yarn), 1);
}

#[test]
fn a_rejected_submission_that_makes_no_queue_leaves_the_clock_alone() {
    let allocations = Allocations::default().queue("leaf", QueueConfig::default());
    let mut yarn = FairScheduler::new(Config::new(Settings::default(), allocations).unwrap());
    assert!(matches!(yarn.submit(5_000, AppSpec::new("a").queue("leaf.under")), Err(Error::Rejected(_))));
    assert_eq!(yarn.now(), 0);
}

#[test]
fn automatic_numbers_go_on_after_the_highest() {
    let mut yarn = FairScheduler::new(Config::default());
    let specs = [AppSpec::new("a").number(u32::MAX), AppSpec::new("b"), AppSpec::new("c")];
    let apps = specs.map(|spec| yarn.submit(0, spec).unwrap());
    assert_eq!(apps.map(|app| yarn.app(app).unwrap().number()), [u32::MAX, 1, 2]);
}

#[test]
fn requests_show_what_is_still_wanted() {
    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8))).unwrap();
    let app = yarn.submit(0, AppSpec::new("a")).unwrap();
    yarn.ask(0, app, Ask::new(Resources::new(1_500, 1)).count(3).priority(7)).unwrap();
    yarn.offer(0, node, app).unwrap();
    let requests: Vec<_> =
        yarn.app(app).unwrap().requests().map(|(key, size, count)| (key.priority, size.memory(), count)).collect();
    assert_eq!(requests, [(7, 2_048, 2)]);
}

#[test]
fn a_scheduler_can_cross_threads_and_its_error_is_small() {
    let yarn = FairScheduler::new(Config::default());
    assert_eq!(std::thread::spawn(move || yarn.queues().count()).join().unwrap(), 1);
    assert!(size_of::<Error>() <= 32);
}

#[test]
fn time_at_its_share_follows_an_application_out_of_a_queue_that_is_removed() {
    let (mut settings, mut preemption) = (Settings::default(), Preemption::default());
    preemption.utilization_threshold = 0.1;
    settings.preemption = Some(preemption);
    let allocations = Allocations::default().queue("new", QueueConfig::default().fair_share_preemption_timeout(10_000));
    let mut yarn = FairScheduler::new(Config::new(settings, allocations).unwrap());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(4_096, 4))).unwrap();
    let app = yarn.submit(0, AppSpec::new("a").queue("old")).unwrap();
    yarn.ask(0, app, Ask::new(Resources::new(1_024, 1)).count(8)).unwrap();
    (0..4).for_each(|_| yarn.offer(0, node, app).unwrap());
    yarn.advance_to(60_000).unwrap();

    yarn.move_app(60_000, app, "new").unwrap();
    yarn.remove_empty_queues(60_000).unwrap();
    for container in yarn.app(app).unwrap().containers().skip(1).collect::<Vec<_>>() {
        yarn.release(60_000, container.id).unwrap();
    }
    let starved_at = [69_999, 70_000].map(|now| yarn.update(now).map(|()| yarn.starved_apps().count()));
    assert_eq!(starved_at, [Ok(0), Ok(1)]);
}

#[test]
fn one_heartbeat_starts_every_master_for_which_room_was_preempted() -> Result<(), Error> {
    let (mut settings, mut allocations, size) = (Settings::default(), Allocations::default(), Resources::new(1_024, 1));
    settings.preemption = Some(Default::default());
    (allocations.default_fair_share_preemption_timeout, allocations.default_max_am_share) = (Some(0), -1.0);
    let mut yarn = FairScheduler::new(Config::new(settings, allocations)?);
    let node = yarn.add_node(0, NodeSpec::new("n1", size.times(32)))?;
    let holder = yarn.submit(0, AppSpec::new("").queue("a"))?;
    yarn.ask(0, holder, Ask::new(size.clone()).count(32))?;
    (0..32).try_for_each(|_| yarn.offer(0, node, holder))?;
    let starved = ["b", "b", "b", "c"].map(|queue| yarn.submit(0, AppSpec::new("").queue(queue).master(size.clone())));
    yarn.advance_to(0).and(yarn.heartbeat(0, node))?;
    yarn.advance_to(20_000).and(yarn.heartbeat(20_000, node))?;
    for app in starved {
        assert_eq!(yarn.app(app?)?.usage(), &size);
    }
    Ok(())
}

#[test]
fn the_start_time_is_that_of_the_present_attempt() {
    let mut yarn = FairScheduler::new(Config::default());
    let app = yarn.submit(1_000, AppSpec::new("a")).unwrap();
    assert_eq!(yarn.app(app).unwrap().start_time(), 1_000);
    yarn.new_attempt(5_000, app).unwrap();
    assert_eq!(yarn.app(app).unwrap().start_time(), 5_000);
}

#[test]
fn a_scheduler_that_is_driven_by_offers_can_serve_its_reservations() -> Result<(), yarn_fair::Error> {
    use yarn_fair::model::ReservationOutcome::{Dropped, Granted, NotReserved, Waits};
    let mut yarn = FairScheduler::new(Config::default());
    let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(8_192, 8)))?;
    let [holder, late] = [yarn.submit(0, AppSpec::new("").queue("a"))?, yarn.submit(0, AppSpec::new("").queue("b"))?];
    let large = Ask::new(Resources::new(6_144, 1));
    let reserve = |yarn: &mut FairScheduler, first, second| {
        [first, second].into_iter().try_for_each(|app| yarn.ask(0, app, large.clone()).map(drop))?;
        yarn.update(0)?;
        [first, second].into_iter().try_for_each(|app| yarn.offer(0, node, app))
    };
    assert_eq!(yarn.serve_reservation(0, node)?, NotReserved);
    reserve(&mut yarn, holder, late)?;
    assert_eq!(yarn.serve_reservation(0, node)?, Waits(late));

    let mut cancelled = yarn.clone();
    cancelled.ask(0, late, large.clone().count(0))?;
    assert_eq!(cancelled.serve_reservation(0, node)?, Dropped(late));

    yarn.finish(0, holder)?;
    assert_eq!(yarn.serve_reservation(0, node)?, Granted(late));
    assert_eq!((yarn.app(late)?.usage().memory(), yarn.node(node)?.reserved_for()), (6_144, None));
    Ok(())
}
