"""Policies in Python: their order, their failures and their check."""

import _thread
import gc
import itertools
import math
import operator
import random
import threading
import weakref
from collections import Counter

import pytest

from yarn_fair import (
    Allocated,
    ArgumentError,
    BusyError,
    Config,
    FairScheduler,
    FSLeafQueue,
    Lost,
    NotFoundError,
    PolicyError,
    Preempted,
    Resources,
    SchedulerError,
    check_policy,
)

TASK = Resources(1024, 1)
BUSY_CLUSTER = Config(
    xml="""<allocations>
      <defaultFairSharePreemptionTimeout>1</defaultFairSharePreemptionTimeout>
      <queue name="a"><weight>2</weight></queue>
      <queue name="b"><queue name="x"/><queue name="y"><maxRunningApps>2</maxRunningApps></queue></queue>
    </allocations>""",
    set={
        "yarn.scheduler.fair.preemption": True,
        "yarn.scheduler.fair.waitTimeBeforeKill": 1000,
        "yarn.scheduler.fair.assignmultiple": True,
    },
)
CALLS = list(Counter(heartbeat=24, advance=16, ask=8, attribute=4, release=2, move=2, resize=2, explain=2).elements())
CALLS += ["finish", "policy", "fork"]


def with_apps(policy, attributes=({}, {}, {}), **keywords):
    yarn = FairScheduler(policy=policy, **keywords)
    node = yarn.add_node(0, "n1", 16 * TASK)
    for of_app in attributes:
        yarn.ask(0, yarn.submit(0, "job", queue="a", attributes=of_app), TASK, 10)
    yarn.update(0)
    return yarn, node


def order(yarn):
    return [yarn.app(app).number for app in yarn.apps_with_demand("a")]


def leaf_with_apps(policy, count=3):
    leaf = FSLeafQueue(policy)
    apps = [leaf.add_app(number) for number in range(1, count + 1)]
    for app in apps:
        leaf.set_pending(app, TASK, 10)
    leaf.update_demand()
    return leaf, apps


def newest_first(contender):
    return -contender.number


class Flaky:
    """A pure policy that fails at the chosen call."""

    orders_queues = True

    def __init__(self, failure=None):
        self.failure, self.calls_left = failure, math.inf

    def rank(self, contender):
        self.calls_left -= 1
        if self.calls_left == 0:
            return self.failure()
        return contender.attributes.get("class", 0), contender.usage.memory / (1 + contender.cluster.memory)


def raising(exception):
    def fail(*_):
        raise exception

    return fail


@pytest.mark.parametrize(
    ("name", "attribute"), [("srpt", "remaining_work"), ("las", "attained_service"), ("edf", "deadline")]
)
def test_a_shipped_policy_orders_by_its_attribute(name, attribute):
    yarn, _ = with_apps(name, [{attribute: value} for value in (30, 10, 20)])
    assert order(yarn) == [2, 3, 1]
    yarn.set_attribute(0, yarn.apps()[0].id, attribute, 5)
    assert order(yarn) == [1, 2, 3]

    leaf, apps = leaf_with_apps(name)
    for app, value in zip(apps, (30, 10, 20)):
        leaf.set_attribute(app, attribute, value)
    assert [app.number for app in leaf.fetch_apps_with_demand()] == [2, 3, 1]


@pytest.mark.parametrize("engine", ["indexed", "naive"])
def test_keys_sort_as_python_sorts_them(engine):
    numbers = [
        0,
        -0.0,
        1,
        1.0,
        1.5,
        True,
        -1,
        -2.5,
        math.inf,
        -math.inf,
        2**53 + 1,
        2.0**53,
        2**53,
        2**63,
        2**100 - 1,
        2**100,
    ]
    keys = [(number,) for number in numbers] + [(), (1, 2), (1.0, 1.5), (1, -math.inf), (2**53 + 1, -1)]
    random.Random(0).shuffle(keys)
    yarn, _ = with_apps(lambda contender: keys[contender.number - 1], [{}] * len(keys), engine=engine)
    assert order(yarn) == sorted(range(1, len(keys) + 1), key=lambda number: keys[number - 1])


def test_a_contender_tells_its_state_and_may_be_kept():
    seen = []
    yarn = FairScheduler(
        Config(set={"yarn.resource-types": "gpu"}), policy=lambda contender: seen.append(contender) or 0
    )
    size = Resources(1024, 1, {"gpu": 1})
    node = yarn.add_node(0, "n1", 4 * size)
    yarn.ask(7, yarn.submit(7, "etl", number=42, attributes={"class": 2}), size, 3)
    yarn.update(7)
    yarn.heartbeat(7, node)
    app = seen[-1]
    assert (app.usage, app.demand, app.cluster, app.min_share) == (size, 3 * size, 4 * size, 0 * size)
    assert (app.number, app.start_time, app.weight, app.attributes, app.queue_name) == (42, 7, 1, {"class": 2}, None)
    assert not any(contender.is_queue for contender in seen)


def test_a_policy_holds_beneath_its_queue_and_orders_queues_if_it_says_so():
    def first_grant(*policies):
        yarn = FairScheduler()
        node = yarn.add_node(0, "n1", TASK)
        for queue in "aabb":
            yarn.ask(0, yarn.submit(0, "job", queue=queue), TASK)
        for policy, keywords in policies:
            yarn.set_policy(policy, **keywords)
        yarn.update(0)
        yarn.heartbeat(0, node)
        return yarn.app(yarn.drain_events()[0].container.app).number

    def b_first(contender):
        return contender.queue_name != "root.b"

    assert first_grant((b_first, {})) == first_grant((newest_first, {"queue": "b"})) == 1
    assert first_grant((newest_first, {})) == 2
    assert first_grant((b_first, {"orders_queues": True})) == 3
    assert first_grant((newest_first, {"queue": "b"}), (b_first, {"orders_queues": True})) == 4


def test_what_is_no_policy_is_refused():
    yarn = FairScheduler()
    with pytest.raises(ArgumentError, match="srpt, las, edf"):
        yarn.set_policy("sjf")
    with pytest.raises(ArgumentError, match="only applications"):
        yarn.set_policy("srpt", orders_queues=True)
    with pytest.raises(NotFoundError):
        yarn.set_policy(newest_first, queue="none")
    for policy in (3, Flaky):
        with pytest.raises(TypeError, match="is not a policy"):
            yarn.set_policy(policy)


@pytest.mark.parametrize(
    ("failure", "kind", "words"),
    [
        (raising(KeyError("class")), KeyError, "class"),
        (raising(KeyboardInterrupt("stop")), KeyboardInterrupt, "stop"),
        (lambda: None, TypeError, "returned None"),
        (lambda: (1, "2"), TypeError, "tuple of numbers"),
        (lambda: math.nan, ValueError, "NaN"),
        (lambda: 2**120, ValueError, "bits"),
        (lambda: 2**200, ValueError, "bits"),
    ],
)
def test_a_failure_reaches_the_caller_and_the_call_is_undone(failure, kind, words, capfd):
    policy = Flaky(failure)
    yarn, node = with_apps(policy)
    leaf, (first, *others) = leaf_with_apps(policy)
    for call in (lambda: yarn.heartbeat(5, node), lambda: leaf.allocate(first)):
        policy.calls_left = 1
        with pytest.raises(kind, match=words):
            call()
    assert (yarn.now, yarn.drain_events(), yarn.usage, leaf.usage) == (0, [], 0 * TASK, 0 * TASK)
    yarn.heartbeat(5, node)
    leaf.allocate(first)
    assert (order(yarn), leaf.fetch_apps_with_demand()) == ([2, 3, 1], [*others, first])
    assert capfd.readouterr().err == ""


class Side:
    """A scheduler with its own handles, so that two can be given the same random calls."""

    def __init__(self, policy, engine):
        self.yarn = FairScheduler(BUSY_CLUSTER, policy=policy, engine=engine)
        self.nodes = [self.yarn.add_node(0, f"n{size}", size * TASK) for size in (3, 4, 8)]
        self.apps, self.containers, self.policy = [], [], policy

    def play(self, now, seed):
        draw, yarn = random.Random(seed), self.yarn
        node, queue, number = draw.choice(self.nodes), draw.choice(["a", "b.x", "b.y"]), draw.randrange(1, 4)
        app = draw.choice(self.apps) if len(self.apps) > 3 else None
        match draw.choice(CALLS) if app else "submit":
            case "submit":
                self.apps.append(yarn.submit(now, "job", queue=queue, master=TASK))
            case "advance":
                yarn.advance_to(now)
            case "heartbeat":
                yarn.heartbeat(now, node)
            case "release" if self.containers:
                yarn.release(now, self.containers[0])
                del self.containers[0]
            case "ask":
                yarn.ask(now, app, number * TASK, 6, priority=1)
            case "attribute":
                yarn.set_attribute(now, app, "class", number)
            case "move":
                yarn.move_app(now, app, queue)
            case "finish":
                yarn.finish(now, app)
                self.apps.remove(app)
                self.containers = [container for container in self.containers if container.app != app]
            case "resize":
                yarn.resize_node(now, node, (3 + number) * TASK)
            case "policy":
                yarn.set_policy(self.policy, queue=queue)
            case "fork":
                self.yarn = yarn.fork()
            case "explain":
                return yarn.explain(app).text

    def take_events(self):
        events = self.yarn.drain_events()
        for event in events:
            match event:
                case Allocated(container):
                    self.containers.append(container)
                case Preempted(container) | Lost(container):
                    self.containers.remove(container)
        return events

    def outcome(self, now, seed):
        try:
            return self.play(now, seed)
        except SchedulerError as refusal:
            return refusal.code

    def state(self):
        return repr((self.yarn.now, self.yarn.apps(), self.yarn.nodes(), self.yarn.queues()))


@pytest.mark.parametrize("engine", ["indexed", "naive"])
def test_after_failures_at_any_point_the_decisions_are_those_of_the_naive_engine(engine):
    seen = Counter()
    for seed in range(4):
        draw, policy = random.Random(seed), Flaky(raising(KeyboardInterrupt()))
        side, reference = Side(policy, engine), Side(Flaky(), "naive")
        for now in range(0, 50_000, 200):
            call, policy.calls_left = draw.random(), draw.choice([1, 2, 3, 4, 6, 9, math.inf])
            try:
                outcome = side.outcome(now, call)
            except KeyboardInterrupt:
                seen["failures"] += 1
                assert side.take_events() == [] and side.state() == reference.state()
                if draw.random() < 0.5:
                    continue
                outcome = side.outcome(now, call)
            policy.calls_left = math.inf
            assert outcome == reference.outcome(now, call)
            events = side.take_events()
            assert repr(events) == repr(reference.take_events())
            seen.update(type(event).__name__ for event in events)
            side.yarn.check_invariants()
    assert seen["failures"] > 50 and seen["Allocated"] > 50 and seen["Preempted"] and seen["Reserved"], seen


def test_a_policy_that_always_raises_can_be_replaced_and_replaces_none():
    broken = []

    def breaks_later(contender):
        return 1 / 0 if broken else 0

    (yarn, _), (leaf, apps) = with_apps(breaks_later), leaf_with_apps(breaks_later)
    broken.append(True)
    for owner in (yarn, leaf):
        owner.set_policy(newest_first)
        with pytest.raises(ZeroDivisionError):
            owner.set_policy(breaks_later)
    yarn.set_attribute(0, yarn.apps()[0].id, "class", 1)
    assert (order(yarn), leaf.fetch_apps_with_demand()) == ([3, 2, 1], apps[::-1])
    yarn.set_policy("fifo")
    assert order(yarn) == [1, 2, 3]


def test_a_policy_cannot_call_its_own_scheduler_but_may_call_another():
    policy = Flaky()
    yarn, node = with_apps(policy)
    leaf, apps = leaf_with_apps(policy)
    for policy.failure, call in [
        (lambda: yarn.heartbeat(0, node), lambda: yarn.heartbeat(0, node)),
        (lambda: yarn.now, lambda: yarn.heartbeat(0, node)),
        (yarn.fork, lambda: yarn.heartbeat(0, node)),
        (leaf.update_demand, lambda: leaf.allocate(apps[0])),
    ]:
        policy.calls_left = 1
        with pytest.raises(BusyError, match="only its contender"):
            call()

    def asks_another(contender):
        leaf.set_attribute(apps[0], "class", 0)
        return -contender.number

    yarn.set_policy(asks_another)
    assert order(yarn) == order(yarn.fork(naive=True)) == [3, 2, 1]


def test_a_fork_keeps_its_policy_when_the_other_side_changes():
    yarn, node = with_apps(newest_first)
    fork = yarn.fork()
    yarn.set_policy(lambda contender: contender.number)
    for side in (yarn, fork):
        side.heartbeat(0, node)
    assert (order(yarn), order(fork)) == ([1, 2, 3], [3, 2, 1])


def test_a_simulator_that_is_its_own_policy_is_freed():
    class Simulator:
        def __init__(self):
            self.owners = [FairScheduler(policy=self), FSLeafQueue(self)]
            self.owners += [owner.fork() for owner in self.owners]

        def rank(self, contender):
            return 0

    simulator = weakref.ref(Simulator())
    gc.collect()
    assert simulator() is None


def test_an_impure_policy_breaks_no_sort():
    draw = random.Random(0)
    yarn, _ = with_apps(lambda _: draw.random(), [{}] * 200, engine="naive")
    assert sorted(order(yarn)) == list(range(1, 201))


def test_a_table_outside_leaves_a_stale_order_which_the_invariants_find():
    table = {1: 1, 2: 2, 3: 3}
    yarn, _ = with_apps(lambda contender: table[contender.number])
    assert order(yarn) == [1, 2, 3]
    table[1] = 4
    with pytest.raises(AssertionError, match="demand_set"):
        yarn.check_invariants()


@pytest.mark.parametrize("policy", ["edf", Flaky()], ids=["shipped", "own"])
def test_a_pure_policy_passes_its_check(policy):
    assert check_policy(policy, 3)["grants"] > 0


@pytest.mark.parametrize("source", [itertools.count().__next__, random.Random(0).random], ids=["counter", "random"])
def test_an_impure_policy_fails_its_check(source):
    with pytest.raises(PolicyError, match="contender alone") as caught:
        check_policy(lambda _: source())
    assert caught.value.case.startswith("seed ") and "Submit" in caught.value.case


def test_the_check_passes_an_exception_on(capfd):
    with pytest.raises(KeyError, match="class"):
        check_policy(lambda contender: contender.attributes["class"])
    with pytest.raises(ArgumentError):
        check_policy("srpt", 0)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "policy", ["srpt", operator.attrgetter("weight"), newest_first], ids=["shipped", "built-in", "own"]
)
def test_the_check_stops_on_ctrl_c(policy):
    timer = threading.Timer(0.1, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        check_policy(policy, 1_000_000)
    timer.join()
