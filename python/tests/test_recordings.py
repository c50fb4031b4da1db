"""Every recording of Hadoop, through the methods of `FairScheduler`. docs/protocol.md has the format."""

import json
from pathlib import Path

import pytest

from yarn_fair import Allocated, Config, FairScheduler, InputError, Marked, Preempted, RejectedError, Resources

RECORDINGS = sorted((Path(__file__).parents[2] / "fixtures/recordings").glob("*/*.jsonl"))
FIGURES = ["fair_share", "steady_fair_share", "demand", "usage"]

pytestmark = pytest.mark.filterwarnings("ignore::yarn_fair.InputWarning")


def size_of(memory, vcores, resources=None):
    return Resources(memory, vcores, resources)


def pair(size):
    return [size.memory, size.vcores]


class Interpreter:
    """One method for each operation. An operation or a key that it does not know is an error."""

    def __init__(self, engine):
        self.engine = engine

    def answer(self, op, **fields):
        try:
            return getattr(self, op)(**fields) or {}
        except (RejectedError, InputError):
            return {"rejected": True}

    def configure(self, allocations, site):
        config = Config(xml=allocations, set=site, strict=True)
        self.yarn = FairScheduler(config, engine=self.engine)
        self.custom, self.preempts = config.resource_types[2:], config.to_dict()["settings"]["preemption"] is not None
        self.nodes, self.apps, self.numbers, self.containers = {}, {}, {}, {}

    def add_node(self, t, node, rack, **size):
        self.nodes[node] = self.yarn.add_node(t, node, size_of(**size), rack=rack)

    def resize_node(self, t, node, **size):
        self.yarn.resize_node(t, self.nodes[node], size_of(**size))

    def remove_node(self, t, node):
        self.yarn.remove_node(t, self.nodes.pop(node))

    def submit(self, t, app, queue, user, am):
        self.apps[app] = self.yarn.submit(t, str(app), number=app, queue=queue, user=user, master=am and size_of(**am))
        self.numbers[self.apps[app]] = app
        return {"queue": self.yarn.app(self.apps[app]).queue}

    def ask(self, t, app, priority, count, allocation_id=0, nodes=(), racks=(), relax_locality=True, **size):
        key = {"priority": priority, "allocation_id": allocation_id}
        places = {"nodes": nodes, "racks": racks, "strict": not relax_locality}
        return self.spell(self.yarn.ask(t, self.apps[app], size_of(**size), count, **key, **places))

    def blacklist(self, t, app, add, remove):
        self.yarn.blacklist(t, self.apps[app], add=add, remove=remove)

    def release(self, t, app, container):
        self.yarn.release(t, self.containers.pop((app, container)))

    def move(self, t, app, queue):
        self.yarn.move_app(t, self.apps[app], queue)
        return {"queue": self.yarn.app(self.apps[app]).queue}

    def new_attempt(self, t, app):
        self.yarn.new_attempt(t, self.apps[app])

    def finish(self, t, app):
        self.yarn.finish(t, self.apps.pop(app))

    def reload(self, t, allocations):
        self.yarn.reload(t, xml=allocations, strict=True)

    def remove_empty_queues(self, t):
        self.yarn.remove_empty_queues(t)

    def heartbeat(self, t, node):
        self.yarn.heartbeat(t, self.nodes[node])
        allocated = []
        for container in self.containers_in(Allocated):
            app = self.numbers[container.app]
            self.containers[app, container.number] = container
            key = {"allocation_id": container.allocation_id} if container.allocation_id > 0 else {}
            allocated.append({"app": app, "priority": container.priority, **key, **self.spell(container.size)})
        holder = self.yarn.node(self.nodes[node]).reserved_for
        return {"allocated": allocated, "reserved": holder and self.numbers[holder]}

    def update(self, t):
        self.yarn.update(t)
        answer = {"queues": {queue.name: self.figures(queue) for queue in self.yarn.queues()}}
        if self.preempts:
            answer["starved"] = [
                {
                    "app": app.number,
                    "fair_share": pair(app.fair_share_starvation),
                    "min_share": pair(app.min_share_starvation),
                }
                for app in map(self.yarn.app, self.yarn.starved_apps())
            ]
        return answer

    def preempt(self, t):
        self.yarn.preempt(t)
        return {"marked": self.victims(Marked)}

    def kill_due(self, t):
        self.yarn.kill_due(t)
        return {"killed": self.victims(Preempted)}

    def containers_in(self, kind):
        return [event.container for event in self.yarn.drain_events() if isinstance(event, kind)]

    def victims(self, kind):
        victims = sorted((self.numbers[container.app], container.number) for container in self.containers_in(kind))
        return [{"app": app, "container": number} for app, number in victims]

    def with_custom(self, answer, value):
        return {**answer, "resources": {name: value(name) for name in self.custom}} if self.custom else answer

    def spell(self, size):
        return self.with_custom({"memory": size.memory, "vcores": size.vcores}, lambda name: size.custom.get(name, 0))

    def figures(self, queue):
        sizes = {figure: getattr(queue, figure) for figure in FIGURES}
        return self.with_custom(
            {figure: pair(size) for figure, size in sizes.items()},
            lambda name: {figure: size.custom.get(name, 0) for figure, size in sizes.items()},
        )


def victims_by_app(answer):
    """Which containers Hadoop takes hangs on hash order, except in the recordings made with our defined orders."""
    return {
        key: sorted(victim["app"] for victim in value) if key in ("marked", "killed") else value
        for key, value in answer.items()
    }


def test_the_recordings_are_there():
    assert len(RECORDINGS) > 60


@pytest.mark.parametrize("engine", ["indexed", "naive"])
@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_recording_replays_with_no_difference(path, engine):
    interpreter = Interpreter(engine)
    comparable = dict if path.parent.name == "differential" else victims_by_app
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        line = json.loads(text)
        expected = line.pop("expect", {})
        assert comparable(interpreter.answer(**line)) == comparable(expected), f"{path}:{number}"
