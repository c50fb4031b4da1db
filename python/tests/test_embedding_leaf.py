"""`FSLeafQueue`."""

import copy

import pytest

from yarn_fair import ArgumentError, Config, FSLeafQueue, NotFoundError, Resources

TASK = Resources(1024, 1)


def filled(leaf, *sizes):
    apps = [leaf.add_app(number) for number in range(1, len(sizes) + 1)]
    for app, size in zip(apps, sizes):
        leaf.set_pending(app, size, 100)
    leaf.update_demand()
    return apps


def serve(leaf, free):
    while app := leaf.first_that_fits(free):
        free -= leaf.allocate(app, within=free)


def test_containers_go_by_weight():
    leaf = FSLeafQueue()
    light, heavy, huge = filled(leaf, TASK, TASK, 50 * TASK)
    leaf.set_weight(heavy, 3)
    serve(leaf, 8 * TASK)
    assert [leaf.attempt(app).usage.vcores for app in (light, heavy, huge)] == [2, 6, 0]
    assert (leaf.usage, leaf.demand, len(leaf)) == (8 * TASK, 5200 * TASK, 3)
    leaf.release(heavy, TASK)
    assert (leaf.fetch_apps_with_demand(), leaf.fetch_apps_with_demand(2)) == ([huge, heavy, light], [huge, heavy])
    assert leaf.allocate(huge, within=TASK) is None
    with pytest.raises(ArgumentError, match="holds less"):
        leaf.release(huge, TASK)


def test_drf_needs_the_cluster_and_sees_custom_resources():
    config = Config(set={"yarn.resource-types": "gpu"})
    leaf = FSLeafQueue("drf", config=config)
    filled(leaf, TASK, Resources(1024, 1, {"gpu": 1}))
    for call in (lambda: leaf.first_that_fits(TASK), lambda: FSLeafQueue().set_policy("drf")):
        with pytest.raises(ArgumentError, match="set_cluster"):
            call()
    cluster = Resources(12 * 1024, 12, {"gpu": 4})
    leaf.set_cluster(cluster)
    serve(leaf, cluster)
    assert [app.usage.vcores for app in leaf.attempts()] == [9, 3]
    assert leaf.cluster == FSLeafQueue(config=config, cluster=cluster).cluster == cluster


def test_priorities_and_start_times():
    leaf = FSLeafQueue("fifo")
    late, early = leaf.add_app(1, start_time=10.5), leaf.add_app(2, start_time=9)
    for app in (late, early):
        leaf.set_pending(app, TASK, priority=2)
        leaf.set_pending(app, 2 * TASK, priority=1)
    leaf.update_demand()
    assert [app.number for app in leaf.fetch_apps_with_demand()] == [2, 1]
    assert [leaf.allocate(early) for _ in range(3)] == [2 * TASK, TASK, None]


@pytest.mark.parametrize("fork_of", [FSLeafQueue.fork, copy.copy, copy.deepcopy])
def test_handles_are_good_only_where_they_were_made(fork_of):
    leaf = FSLeafQueue()
    (shared,), (foreign,) = filled(leaf, TASK), filled(FSLeafQueue(), TASK)
    fork = fork_of(leaf)
    ours, _ = leaf.add_app(2), fork.add_app(3)
    fork.allocate(copy.deepcopy(shared))
    assert (leaf.usage, fork.usage) == (0 * TASK, TASK)
    leaf.remove_app(shared)
    leaf.add_app(4)
    for side, app in [(leaf, foreign), (fork, ours), (leaf, shared)]:
        with pytest.raises(NotFoundError):
            side.allocate(app)
