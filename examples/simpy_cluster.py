"""A SimPy simulation whose scheduling is done by `yarn-fair drive`.

Usage: python simpy_cluster.py [PATH-OF-yarn-fair]
"""

import json
import subprocess
import sys
from collections.abc import Generator
from typing import Any

import simpy

Process = Generator[simpy.Event, Any, None]

ALLOCATIONS = """<allocations>
  <queue name="batch"/>
  <queue name="adhoc"><weight>3</weight></queue>
</allocations>"""
TASK_MS = 30_000


class Cluster:
    """One node of four containers. SimPy's clock counts milliseconds."""

    def __init__(self, env: simpy.Environment, driver: subprocess.Popen[str]) -> None:
        self.env = env
        self.driver = driver
        self.grants: dict[int, simpy.Store] = {}
        self.call("configure", allocations=ALLOCATIONS)
        self.call("add_node", node="n1", memory=4096, vcores=4)
        env.process(self.heartbeats())

    def call(self, op: str, **fields: object) -> dict[str, Any]:
        """Writes one line and reads its answer."""
        assert self.driver.stdin and self.driver.stdout
        line = json.dumps({"op": op, "t": self.env.now, **fields})
        print(line, file=self.driver.stdin, flush=True)
        answer: dict[str, Any] = json.loads(self.driver.stdout.readline())
        if "error" in answer or "rejected" in answer:
            raise RuntimeError(f"{line} gave {answer}")
        return answer

    def heartbeats(self) -> Process:
        while True:
            yield self.env.timeout(1000)
            self.call("advance")
            for container in self.call("heartbeat", node="n1")["allocated"]:
                self.grants[container["app"]].put(container)

    def job(self, app: int, queue: str, start: int, tasks: int) -> Process:
        yield self.env.timeout(start)
        self.grants[app] = simpy.Store(self.env)
        self.call("advance")
        self.call("submit", app=app, queue=queue)
        self.call("ask", app=app, priority=1, memory=1024, vcores=1, count=tasks)
        running = []
        # An application's containers are numbered from 1, in the order of granting.
        for number in range(1, tasks + 1):
            yield self.grants[app].get()
            running.append(self.env.process(self.task(app, number)))
        yield self.env.all_of(running)
        self.call("finish", app=app)

    def task(self, app: int, number: int) -> Process:
        yield self.env.timeout(TASK_MS)
        self.call("advance")
        self.call("release", app=app, container=number)


def main(program: str = "yarn-fair") -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [program, "drive"], stdin=pipe, stdout=pipe, text=True
    ) as driver:
        env = simpy.Environment()
        cluster = Cluster(env, driver)
        batch = env.process(cluster.job(1, "batch", start=0, tasks=20))
        adhoc = env.process(cluster.job(2, "adhoc", start=10_000, tasks=3))
        env.run(until=adhoc)
        adhoc_end = env.now
        env.run(until=batch)

    # With three times the weight, adhoc gets the containers that come free
    # at 31, 32 and 33 s, and so needs only one round.
    assert (adhoc_end, env.now) == (63_000, 183_000), (adhoc_end, env.now)
    print(f"adhoc finished at {adhoc_end} ms, and batch at {env.now} ms")


if __name__ == "__main__":
    main(*sys.argv[1:2])
