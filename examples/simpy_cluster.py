"""A SimPy simulation whose scheduling is done by the package `yarn_fair`.

Usage: python simpy_cluster.py
"""

from collections.abc import Generator
from typing import Any

import simpy
from yarn_fair import Allocated, AppId, Config, FairScheduler, NodeId, Resources

Process = Generator[simpy.Event, Any, None]

ALLOCATIONS = """<allocations>
  <queue name="batch"/>
  <queue name="adhoc"><weight>3</weight></queue>
</allocations>"""
TASK_MS = 30_000


class Cluster:
    """One node of four containers. SimPy's clock counts milliseconds."""

    def __init__(self, env: simpy.Environment) -> None:
        self.env = env
        self.yarn = FairScheduler(Config(xml=ALLOCATIONS))
        self.grants: dict[AppId, simpy.Store] = {}
        node = self.yarn.add_node(env.now, "n1", Resources(4096, 4))
        env.process(self.heartbeats(node))

    def catch_up(self) -> float:
        """Runs the scheduler's ticks up to the present, and returns the time."""
        self.yarn.advance_to(self.env.now)
        return self.env.now

    def heartbeats(self, node: NodeId) -> Process:
        while True:
            yield self.env.timeout(1000)
            self.yarn.heartbeat(self.catch_up(), node)
            for event in self.yarn.drain_events():
                match event:
                    case Allocated(container):
                        self.grants[container.app].put(container)

    def job(self, queue: str, start: int, tasks: int) -> Process:
        yield self.env.timeout(start)
        app = self.yarn.submit(self.catch_up(), f"{queue} job", queue=queue)
        self.yarn.ask(self.env.now, app, Resources(1024, 1), count=tasks)
        self.grants[app] = simpy.Store(self.env)
        yield self.env.all_of([self.env.process(self.task(app)) for _ in range(tasks)])
        self.yarn.finish(self.catch_up(), app)

    def task(self, app: AppId) -> Process:
        container = yield self.grants[app].get()
        yield self.env.timeout(TASK_MS)
        self.yarn.release(self.catch_up(), container)


def main() -> None:
    env = simpy.Environment()
    cluster = Cluster(env)
    batch = env.process(cluster.job("batch", start=0, tasks=20))
    adhoc = env.process(cluster.job("adhoc", start=10_000, tasks=3))
    env.run(until=adhoc)
    adhoc_end = env.now
    env.run(until=batch)

    # With three times the weight, adhoc gets the containers that come free
    # at 31, 32 and 33 s, and so needs only one round.
    assert (adhoc_end, env.now) == (63_000, 183_000), (adhoc_end, env.now)
    print(f"adhoc finished at {adhoc_end} ms, and batch at {env.now} ms")


if __name__ == "__main__":
    main()
