"""Why each application of a snapshot waited, from Hadoop's own evidence alone.

docs/explain.md states the rule. The log tells what no reply does: which node was
reserved for whom, and what happened next.
"""

import gzip
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from . import saved

OPEN = "a node is open"
# Two heartbeats of every node.
SOON_MS = 2000

# MB and vcores.
Size = tuple[int, int]


def size_of(resource: Any) -> Size:
    return resource["memory"], resource["vCores"]


def fits(size: Size, room: Size) -> bool:
    return size[0] <= room[0] and size[1] <= room[1]


def less(whole: Size, part: Size) -> Size:
    return whole[0] - part[0], whole[1] - part[1]


@dataclass
class Reservation:
    node: str
    app: str
    start: float
    end: float = math.inf
    priority: int | None = None


@dataclass
class Log:
    reservations: list[Reservation] = field(default_factory=list)
    grants: list[tuple[float, str]] = field(default_factory=list)
    releases: list[float] = field(default_factory=list)


RESERVED = re.compile(
    r"Reserved container \S+ on node host: (\S+) .* application (\S+)"
)
UNRESERVED = re.compile(r"unreserved +on node host: (\S+) .* at priority (-?\d+)")
CONTAINER = re.compile(r"OPERATION=AM (Allocated|Released) Container\t.*APPID=(\S+)")


def time_of(line: str) -> float:
    time = datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f")
    return round(time.replace(tzinfo=UTC).timestamp() * 1000)


def read_log(path: Path) -> Log:
    log, latest = Log(), {}
    with gzip.open(path, "rt") as lines:
        for line in lines:
            if found := RESERVED.search(line):
                latest[found[1]] = Reservation(found[1], found[2], time_of(line))
                log.reservations.append(latest[found[1]])
            elif found := UNRESERVED.search(line):
                ended = latest[found[1]]
                ended.end, ended.priority = time_of(line), int(found[2])
            elif (found := CONTAINER.search(line)) and found[1] == "Allocated":
                log.grants.append((time_of(line), found[2]))
            elif found:
                log.releases.append(time_of(line))
    return log


def master_share(allocations: Path, queue: str) -> float:
    root = ElementTree.parse(allocations).getroot()
    element: ElementTree.Element | None = root
    for name in queue.split("."):
        child = None if element is None else element.find(f"queue[@name='{name}']")
        # The file may leave out the root.
        element = element if child is None and name == "root" else child
    own = None if element is None else element.findtext("maxAMShare")
    return float(own or root.findtext("queueMaxAMShareDefault") or 0.5)


def subtree(queue: Any) -> Iterator[Any]:
    yield queue
    for child in (queue.get("childQueues") or {}).get("queue", []):
        yield from subtree(child)


def is_within(leaf: str, queue: Any) -> bool:
    return f"{leaf}.".startswith(queue["queueName"] + ".")


def requests_of(app: Any) -> list[Any]:
    asked = app.get("resourceRequests", [])
    wanted = [r for r in asked if r["resourceName"] == "*" and r["numContainers"] > 0]
    return sorted(wanted, key=lambda r: (r["priority"], r["allocationRequestId"]))


def awaits_master(app: Any) -> bool:
    is_managed = not app["unmanagedApplication"]
    return is_managed and app["state"] == "ACCEPTED" and app["allocatedMB"] == 0


class Snapshot:
    def __init__(self, folder: Path, log: Log) -> None:
        self.log = log
        self.allocations = folder.parent / "conf" / "fair-scheduler.xml"
        live = ("ACCEPTED", "RUNNING")
        self.apps = [app for app in saved.apps(folder) if app["state"] in live]
        times = (app["startedTime"] + app["elapsedTime"] for app in self.apps)
        self.time: int = max(times, default=0)
        scheduler = saved.reply(folder, "scheduler")["scheduler"]["schedulerInfo"]
        self.queues = list(subtree(scheduler["rootQueue"]))
        self.free = {
            node["id"]: (node["availMemoryMB"], node["availableVirtualCores"])
            for node in saved.reply(folder, "nodes")["nodes"]["node"]
            if node["state"] == "RUNNING"
        }
        memory, vcores = zip(*self.free.values(), strict=True)
        self.all_free: Size = sum(memory), sum(vcores)
        held = (r for r in log.reservations if r.start <= self.time < r.end)
        self.reserved = {reservation.node: reservation for reservation in held}

    def causes(self) -> dict[str, str]:
        """The main cause of each application that has an outstanding request."""
        return {app["id"]: self.cause(app) for app in self.apps if requests_of(app)}

    def cause(self, app: Any) -> str:
        path = [queue for queue in self.queues if is_within(app["queue"], queue)]
        rooms = [
            less(size_of(queue["maxResources"]), size_of(queue["usedResources"]))
            for queue in path
            if queue["maxResources"] != queue["clusterResources"]
        ]
        allowed = [
            request
            for request in requests_of(app)
            if all(fits(size_of(request["capability"]), room) for room in rooms)
        ]
        if self.is_served_next(app):
            return OPEN
        if limit := self.limit_on_apps(app, path):
            return limit
        if not allowed:
            return "queue_max_resources"
        if awaits_master(app) and self.is_over_master_share(allowed[0], path[-1]):
            return "am_share"
        return self.room(app, allowed[0])

    def is_served_next(self, app: Any) -> bool:
        """Whether it soon got a container, on no reservation and before any came free."""
        if any(held.app == app["id"] for held in self.reserved.values()):
            return False
        releases = (time for time in self.log.releases if time > self.time)
        until = min(next(releases, math.inf), self.time + SOON_MS)
        return any(self.time < t < until and a == app["id"] for t, a in self.log.grants)

    def limit_on_apps(self, app: Any, path: list[Any]) -> str | None:
        if "maximum limit of runnable applications" not in app["diagnostics"]:
            return None
        if 'The user "' in app["diagnostics"]:
            return "user_max_apps"
        # The diagnostics stay after the application is let run.
        for queue in path:
            active = sum(leaf.get("numActiveApps", 0) for leaf in subtree(queue))
            older = sum(
                awaits_master(other) and other["startedTime"] < app["startedTime"]
                for other in self.apps
                if is_within(other["queue"], queue)
            )
            if active + older >= queue["maxApps"]:
                return "queue_max_apps"
        return None

    def is_over_master_share(self, request: Any, leaf: Any) -> bool:
        share = master_share(self.allocations, leaf["queueName"])
        fair, most = size_of(leaf["fairResources"]), size_of(leaf["maxResources"])
        memory, vcores = (
            math.ceil(share * (fair[i] or min(self.all_free[i], most[i])))
            for i in (0, 1)
        )
        room = less((memory, vcores), size_of(leaf["amUsedResources"]))
        return share >= 0 and not fits(size_of(request["capability"]), room)

    def room(self, app: Any, request: Any) -> str:
        size = size_of(request["capability"])
        with_room = {node for node, free in self.free.items() if fits(size, free)}
        own = {
            node
            for node, held in self.reserved.items()
            if (held.app, held.priority) == (app["id"], request["priority"])
        }
        if with_room - self.reserved.keys():
            acts = [time for time, _ in self.log.grants]
            acts += [held.start for held in self.log.reservations]
            is_used = any(0 < time - self.time < SOON_MS for time in acts)
            return OPEN if is_used else "unknown"
        if not fits(size, self.all_free):
            return "cluster_full"
        if with_room:
            return "own_reservation" if with_room & own else "nodes_reserved"
        if self.free.keys() - self.reserved.keys():
            return "nodes_full"
        return "own_reservation" if own else "nodes_reserved"
