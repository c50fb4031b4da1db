"""Times a heartbeat and a release from Python, and the same through `yarn-fair drive`, one line at a time.

Each cycle is a heartbeat that grants a container, the reading of that grant, and the release of the oldest container.
The two sides start alike, take turns, and must grant to the same applications.
"""

import json
import statistics
import subprocess
import time
from collections import Counter, deque
from typing import Any

from yarn_fair import Allocated, Container, FairScheduler, Resources

NODES, QUEUES, APPS, RUNNING = 100, 10, 1_000, 2_000
ROUNDS, CYCLES = 9, 2_000
WANTED = 1_000_000


class InProcess:
    def __init__(self) -> None:
        self.yarn = FairScheduler()
        self.nodes = [self.yarn.add_node(0, f"n{node}", Resources(65_536, 64)) for node in range(NODES)]
        self.numbers = {}
        for number in range(1, APPS + 1):
            app = self.yarn.submit(0, str(number), queue=f"q{number % QUEUES}", number=number)
            self.yarn.ask(0, app, Resources(1_024, 1), WANTED, priority=1)
            self.numbers[app] = number
        self.yarn.update(0)
        self.running: deque[Container] = deque()

    def run(self, times: range) -> None:
        yarn, nodes, running = self.yarn, self.nodes, self.running
        for now in times:
            yarn.heartbeat(now, nodes[now % NODES])
            (event,) = yarn.drain_events()
            assert isinstance(event, Allocated)
            running.append(event.container)
            if now >= RUNNING:
                yarn.release(now, running.popleft())

    def holders(self) -> list[tuple[int, int]]:
        return [(self.numbers[container.app], container.number) for container in self.running]


class OverPipe:
    def __init__(self, driver: subprocess.Popen[bytes]) -> None:
        assert driver.stdin and driver.stdout
        self.input, self.output = driver.stdin, driver.stdout
        self.call(op="configure")
        for node in range(NODES):
            self.call(op="add_node", node=f"n{node}", memory=65_536, vcores=64)
        for app in range(1, APPS + 1):
            self.call(op="submit", app=app, queue=f"q{app % QUEUES}")
            self.call(op="ask", app=app, priority=1, memory=1_024, vcores=1, count=WANTED)
        self.call(op="update")
        self.granted: Counter[int] = Counter()
        self.running: deque[tuple[int, int]] = deque()

    def call(self, **line: object) -> dict[str, Any]:
        self.input.write(f"{json.dumps(line)}\n".encode())
        self.input.flush()
        answer: dict[str, Any] = json.loads(self.output.readline())
        assert "error" not in answer, answer
        return answer

    def run(self, times: range) -> None:
        for now in times:
            (grant,) = self.call(op="heartbeat", t=now, node=f"n{now % NODES}")["allocated"]
            self.granted[grant["app"]] += 1
            self.running.append((grant["app"], self.granted[grant["app"]]))
            if now >= RUNNING:
                app, container = self.running.popleft()
                self.call(op="release", t=now, app=app, container=container)


def microseconds_per_cycle(side: InProcess | OverPipe, times: range) -> float:
    start = time.perf_counter()
    side.run(times)
    return (time.perf_counter() - start) * 1e6 / len(times)


def main(program: str) -> None:
    with subprocess.Popen([program, "drive"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        package, drive = InProcess(), OverPipe(driver)
        package.run(range(RUNNING))
        drive.run(range(RUNNING))
        rounds = []
        for start in range(RUNNING, RUNNING + ROUNDS * CYCLES, CYCLES):
            times = range(start, start + CYCLES)
            rounds.append((microseconds_per_cycle(package, times), microseconds_per_cycle(drive, times)))
            assert package.holders() == list(drive.running), "the two sides granted differently"

    ratios = [piped / direct for direct, piped in rounds]
    print(f"A heartbeat and a release: {NODES} nodes, {APPS} applications in {QUEUES} queues, {RUNNING} containers")
    print(f"package {statistics.median(direct for direct, _ in rounds):8.2f} us")
    print(f"drive   {statistics.median(piped for _, piped in rounds):8.2f} us")
    print(
        f"ratio   {statistics.median(ratios):8.1f}    (median of {ROUNDS} rounds, {min(ratios):.1f} to {max(ratios):.1f})"
    )
