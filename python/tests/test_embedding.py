"""`FairScheduler`: calls, events, handles, time, sleeping and forks."""

import copy
import math
import pickle
from fractions import Fraction

import pytest

import yarn_fair
from yarn_fair import (
    Admitted,
    Allocated,
    ArgumentError,
    Config,
    FairScheduler,
    Lost,
    Marked,
    NotFoundError,
    Preempted,
    RejectedError,
    Request,
    Reserved,
    Resources,
    Unreserved,
)

TASK = Resources(1024, 1)
PREEMPTING = Config(
    xml="""<allocations><defaultFairSharePreemptionTimeout>1</defaultFairSharePreemptionTimeout></allocations>""",
    set={"yarn.scheduler.fair.preemption": True},
)


def started(config=None, containers=4, wanted=10):
    """One node and one application whose ask has been seen by a tick."""
    yarn = FairScheduler(config)
    node = yarn.add_node(0, "n1", TASK * containers)
    app = yarn.submit(0, "etl", queue="batch")
    yarn.ask(0, app, TASK, wanted)
    yarn.advance_to(0)
    return yarn, node, app


def grant(yarn, node):
    yarn.heartbeat(yarn.now, node)
    (event,) = yarn.drain_events()
    return event.container


def refused(kind, code, call, *arguments, **keywords):
    with pytest.raises(kind) as caught:
        call(*arguments, **keywords)
    assert caught.value.code == code
    return caught.value


def test_a_container_is_granted_and_released():
    yarn, node, app = started()
    container = grant(yarn, node)
    assert (container.app, container.node, container.number, container.size) == (app, node, 1, TASK)
    assert (container.priority, container.allocation_id, container.is_master, container.locality) == (
        0,
        0,
        False,
        "any",
    )
    assert (yarn.usage, yarn.capacity, yarn.containers(app)) == (TASK, 4 * TASK, [container])
    assert yarn.drain_events() == []
    yarn.release(5, container)
    assert not yarn.usage
    assert repr(yarn) == "<FairScheduler at 5 ms, nodes: 1, applications: 1>"


def test_views_are_snapshots():
    yarn, node, app = started(Config(xml='<allocations><queue name="batch"><weight>0.1</weight></queue></allocations>'))
    before = yarn.node(node)
    grant(yarn, node)
    assert (before.free, yarn.node(node).free, before.rack) == (4 * TASK, 3 * TASK, "/default-rack")
    view = yarn.app(app)
    assert (view.id, view.name, view.queue, view.usage, view.demand) == (app, "etl", "root.batch", TASK, 10 * TASK)
    assert view.requests == (Request(priority=0, allocation_id=0, size=TASK, count=9),)
    queue = yarn.queue("batch")
    assert (queue.weight, queue.parent, queue.runnable_apps, queue.fair_share.memory) == (0.1, "root", 1, 4096)
    assert yarn.queue("root").children == ("root.batch",)
    views = [*yarn.nodes(), *yarn.apps(), *yarn.queues(), yarn.explain(app)]
    assert set(pickle.loads(pickle.dumps(views))) == set(views) and len(views) == 5


def every_kind_of_event():
    yarn, node, _ = started(PREEMPTING)
    events = []
    for now in range(0, 30_000, 1_000):
        yarn.advance_to(now)
        if now == 5_000:
            yarn.ask(now, yarn.submit(now, "late", queue="adhoc"), TASK, 2)
        yarn.heartbeat(now, node)
        events += yarn.drain_events()
    yarn.remove_node(now, node)
    events += yarn.drain_events()

    yarn, node, _ = started(Config(xml="<allocations><userMaxAppsDefault>2</userMaxAppsDefault></allocations>"))
    grant(yarn, node)
    large = yarn.submit(0, "large", queue="adhoc")
    yarn.submit(0, "held")
    yarn.ask(0, large, 4 * TASK)
    yarn.update(0)
    yarn.heartbeat(0, node)
    yarn.finish(0, large)
    return events + yarn.drain_events()


def test_events_match_compare_and_pickle():
    events, seen = every_kind_of_event(), {}
    for event in events:
        match event:
            case Allocated(container) | Preempted(container) | Lost(container):
                seen[type(event)] = container.size
            case Marked(container, for_app):
                seen[Marked] = container.app != for_app
            case Reserved(app, node) | Unreserved(app, node):
                seen[type(event)] = (app, node)
            case Admitted(app=app):
                seen[Admitted] = app
    assert len(seen) == 7 and seen[Marked] and seen[Preempted] == TASK and seen[Reserved] == seen[Unreserved]
    assert Reserved(*seen[Reserved]) != Unreserved(*seen[Reserved])
    assert events[0] != events[0].container
    for protocol in range(2, pickle.HIGHEST_PROTOCOL + 1):
        again = pickle.loads(pickle.dumps(events, protocol))
        assert again == events and set(again) == set(events) and repr(again) == repr(events)
    assert repr(events[0]) == "Allocated(<Container 1 of AppId(1v1) on NodeId(1v1): Resources(memory=1024, vcores=1)>)"


def test_a_pickled_handle_is_still_good():
    yarn, node, app = started()
    container, app = pickle.loads(pickle.dumps((grant(yarn, node), app)))
    yarn.release(0, container)
    yarn.finish(0, app)
    assert yarn.apps() == []


def test_a_stale_handle_is_not_taken_for_its_successor():
    yarn, node, app = started()
    container = grant(yarn, node)
    yarn.release(0, container)
    grant(yarn, node)
    refused(NotFoundError, "unknown_container", yarn.release, 0, container)
    yarn.finish(0, app)
    yarn.submit(0, "next")
    refused(NotFoundError, "unknown_app", yarn.finish, 0, app)
    yarn.remove_node(0, node)
    yarn.add_node(0, "n1", TASK)
    refused(NotFoundError, "unknown_node", yarn.heartbeat, 0, node)


def test_a_handle_of_another_scheduler_is_refused():
    (yarn, own_node, own_app), (other, node, app) = started(), started()
    own, container = grant(yarn, own_node), grant(other, node)
    assert own != container and own_app != app and own_node != node
    for call, *arguments in [
        (yarn.release, 0, container),
        (yarn.heartbeat, 0, node),
        (yarn.offer, 0, own_node, app),
        (yarn.finish, 0, app),
        (yarn.ask, 0, app, TASK),
        (yarn.app, app),
        (yarn.node, node),
        (yarn.explain, app),
        (yarn.containers, app),
    ]:
        refused(NotFoundError, "foreign_handle", call, *arguments)
    with pytest.raises(TypeError):
        yarn.heartbeat(0, own_app)
    assert yarn.containers(own_app) == [own]


@pytest.mark.parametrize("fork_of", [FairScheduler.fork, copy.copy, copy.deepcopy, lambda yarn: yarn.fork(naive=True)])
def test_a_fork_shares_the_past_and_no_more(fork_of):
    yarn, node, app = started()
    shared = grant(yarn, node)
    fork = fork_of(yarn)
    ours, theirs = grant(yarn, node), grant(fork, node)
    assert ours == theirs
    refused(NotFoundError, "foreign_handle", fork.release, 0, ours)
    refused(NotFoundError, "foreign_handle", yarn.release, 0, theirs)
    yarn.submit(0, "ours")
    refused(NotFoundError, "foreign_handle", yarn.finish, 0, fork.submit(0, "theirs"))

    grandchild = fork_of(fork)
    for container in (shared, theirs):
        grandchild.release(0, container)
    yarn.release(0, fork.containers(theirs.app)[-1])
    assert [side.app(app).usage for side in (yarn, fork, grandchild)] == [TASK, 2 * TASK, 0 * TASK]


def test_undrained_events_go_to_both_sides_of_a_fork():
    yarn, node, _ = started()
    yarn.heartbeat(0, node)
    fork = yarn.fork()
    for side in (yarn, fork):
        side.heartbeat(0, node)
        containers = [event.container for event in side.drain_events()]
        assert [container.number for container in containers] == [1, 2]
        for container in containers:
            side.release(0, container)


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        (7, 7),
        (7.0, 7),
        (7.9, 7),
        (499.99, 499),
        (sum([0.1] * 10), 1),
        ((0.1 + 0.2) * 1000, 300),
        (0.3 - 0.1 - 0.2, 0),
        (Fraction(15, 2), 7),
        (2**48, 2**48),
        (math.nextafter(1.7e12, 0), 1_700_000_000_000),
    ],
)
def test_times_round_down_apart_from_noise(given, taken):
    yarn = FairScheduler()
    yarn.advance_to(given)
    assert yarn.now == taken


def test_a_noisy_clock_misses_no_tick_and_never_runs_backwards():
    yarn, _, app = started(wanted=0)
    seconds = 0.0
    for step in range(1, 5_001):
        seconds += 0.1
        yarn.ask((step - 1) * 100, app, TASK, step)
        yarn.advance_to(seconds * 1000)
        assert yarn.now == step * 100
        assert yarn.app(app).demand.vcores == step - step % 5


@pytest.mark.parametrize("time", [math.nan, math.inf, -math.inf, -1, -0.5, 2**48 + 1, 1e300, 10**400])
def test_an_impossible_time_is_refused(time):
    error = refused(ArgumentError, "invalid_time", FairScheduler().advance_to, time)
    assert str(error).startswith(f"{time} is not a time: give milliseconds")


def test_a_refusal_has_a_kind_and_a_code_and_pickles():
    yarn, _, app = started()
    yarn.advance_to(10)
    refused(ArgumentError, "invalid_time", yarn.advance_to, 9)
    refused(ValueError, "duplicate_node", yarn.add_node, 10, "n1", TASK)
    refused(ValueError, "invalid_resources", yarn.add_node, 10, "n2", Resources(-1, 1))
    refused(ValueError, "invalid_engine", FairScheduler, engine="fast")
    refused(LookupError, "unknown_queue", yarn.queue, "none")
    refused(RejectedError, "master_too_large", yarn.submit, 10, "huge", master=100 * TASK)
    assert "-1 is out of range" in str(refused(ValueError, "out_of_range", yarn.ask, 10, app, TASK, -1))
    error = pickle.loads(pickle.dumps(refused(RejectedError, "not_a_leaf", yarn.move_app, 10, app, "root")))
    assert isinstance(error, yarn_fair.Error) and error.code == "not_a_leaf" and "root" in str(error)
    for wrong in ({"size": (1024, 1)}, {"size": TASK, "count": 1.5}, {"size": TASK, "nodes": "n1"}):
        with pytest.raises(TypeError):
            yarn.ask(10, app, **wrong)
    with pytest.raises(TypeError):
        yarn.advance_to("10")


def test_places_may_have_counts_of_their_own():
    yarn = FairScheduler()
    near, far = (yarn.add_node(0, name, 8 * TASK, rack=f"/{name}") for name in ("near", "far"))
    app = yarn.submit(0, "etl")
    yarn.ask(0, app, TASK, 3, nodes={"near": 1}, racks={"/near": 2})
    yarn.update(0)
    assert [grant(yarn, near).locality for _ in range(3)] == ["node", "rack", "any"]
    yarn.ask(0, app, TASK, priority=1, nodes=["near"], racks=["/near"], strict=True)
    yarn.update(0)
    yarn.heartbeat(0, far)
    assert yarn.drain_events() == [] and grant(yarn, near).priority == 1


def test_groups_decide_a_placement():
    yarn = FairScheduler(
        Config(
            xml="""<allocations><queuePlacementPolicy>
        <rule name="primaryGroup"/></queuePlacementPolicy></allocations>"""
        )
    )
    assert yarn.app(yarn.submit(0, "etl", user="ann", groups=["ops", "dev"])).queue == "root.ops"


def test_an_offer_reserves_and_the_reservation_is_served():
    yarn, node, _ = started()
    container = grant(yarn, node)
    large = yarn.submit(0, "large", queue="adhoc")
    yarn.ask(0, large, 4 * TASK)
    yarn.update(0)
    assert yarn.serve_reservation(0, node) == "not_reserved"
    yarn.offer(0, node, large)
    assert (yarn.node(node).reserved_for, yarn.serve_reservation(0, node)) == (large, "waits")
    cancelled = yarn.fork()
    cancelled.ask(0, large, 4 * TASK, 0)
    assert cancelled.serve_reservation(0, node) == "dropped"
    yarn.release(0, container)
    assert (yarn.serve_reservation(0, node), yarn.usage) == ("granted", 4 * TASK)


def test_sleeping():
    yarn = FairScheduler()
    large, tiny, small = (yarn.add_node(0, str(memory), Resources(memory, 8)) for memory in (8192, 512, 1024))
    yarn.advance_to(0)
    assert (yarn.appetite(), yarn.nodes_wanting_heartbeat(), yarn.next_deadline()) == ("nothing", [], None)
    yarn.ask(100, yarn.submit(100, "etl"), TASK)
    assert yarn.next_deadline() == 500
    yarn.advance_to(500)
    assert (yarn.appetite(), yarn.wants_heartbeat(tiny), yarn.wants_heartbeat(small)) == (TASK, False, True)
    assert (yarn.nodes_wanting_heartbeat(), yarn.nodes_wanting_heartbeat(1, limit=1)) == ([large, small], [small])
    yarn.sort_nodes_by_key(lambda node: yarn.node(node).capacity.memory)
    assert yarn.nodes_wanting_heartbeat() == [small, large]


def test_an_explanation_gives_a_remedy_that_a_reload_can_apply():
    allocations = '<allocations><queue name="a"><maxRunningApps>{}</maxRunningApps></queue></allocations>'
    yarn = FairScheduler(Config(xml=allocations.format(1)))
    yarn.add_node(0, "n1", 8 * TASK)
    _, second = (yarn.submit(0, name, queue="a", master=TASK) for name in ("first", "second"))
    yarn.advance_to(0)
    explanation = yarn.explain(second)
    reason = explanation.reasons[0]
    assert (reason.queue, reason.is_hard, reason.remedy) == ("root.a", True, "set maxRunningApps of root.a to 2")
    assert reason.code == yarn.wait_cause(second) == explanation.data["admission"][0]["code"]
    assert str(explanation).startswith("second waits because")
    yarn.reload(0, xml=allocations.format(2))
    assert yarn.drain_events() == [Admitted(second)]
    assert yarn.config == Config(xml=allocations.format(2))


def test_everything_native_has_a_docstring():
    for name in yarn_fair._native.__all__:
        item = getattr(yarn_fair._native, name)
        assert item.__doc__, name
    for kind in (FairScheduler, yarn_fair.FSLeafQueue, Config, Resources, yarn_fair.Container, yarn_fair.Contender):
        assert [name for name, member in vars(kind).items() if name[0] != "_" and not member.__doc__] == []
