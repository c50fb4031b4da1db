"""What a scheduler or a leaf tells of its state. Each is a snapshot, which later calls do not change."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ._native import AppId, AttemptId, NodeId, Resources


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What an application still wants under one priority and allocation id."""

    priority: int
    allocation_id: int
    size: Resources
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class NodeView:
    """A node.

    - `position`: its place in a round of `nodes_wanting_heartbeat`.
    - `free`: what no container holds. It is negative if the node has shrunk under its containers.
    - `has_claims`: whether it is reserved, or preemption is freeing room on it.
    """

    id: NodeId
    name: str
    rack: str
    position: int
    capacity: Resources
    free: Resources
    reserved_for: AppId | None
    has_claims: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class AppView:
    """An application. Its `demand`, `fair_share` and starvation are as of the last tick.

    - `queue`: the full name of its leaf.
    - `start_time`: when its present attempt began.
    - `is_runnable`: whether the limits on running applications let it run.
    - `headroom`: what YARN tells its master that it can still get.
    - `requests`: in the order in which they are tried.
    """

    id: AppId
    name: str
    number: int
    user: str
    queue: str
    start_time: int
    is_runnable: bool
    usage: Resources
    demand: Resources
    fair_share: Resources
    headroom: Resources
    fair_share_starvation: Resources
    min_share_starvation: Resources
    requests: tuple[Request, ...]
    attributes: dict[str, int] = field(hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueView:
    """A queue. Names are full, figures include the queues beneath, and `demand` is as of the last tick.

    - `is_declared`: whether it stays when it is empty.
    - `policy`: the configured one, which divides shares even where `set_policy` gave another order.
    - `max_resources`: in the present cluster. An amount of `2**63 - 1` is no limit.
    - `fair_share`: among the queues that had a runnable application at the last tick. This one decides.
    - `steady_fair_share`: if every queue were active.
    - `waiting_apps`: how many a limit on running applications holds back.
    """

    name: str
    parent: str | None
    children: tuple[str, ...]
    is_leaf: bool
    is_declared: bool
    policy: Literal["fair", "drf", "fifo"]
    weight: float
    min_resources: Resources
    max_resources: Resources
    max_running_apps: int | None
    max_am_share: float | None
    usage: Resources
    demand: Resources
    fair_share: Resources
    steady_fair_share: Resources
    runnable_apps: int
    waiting_apps: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AttemptView:
    """An application in an `FSLeafQueue`. Its `demand` is as of the last `update_demand`."""

    id: AttemptId
    number: int
    start_time: int
    weight: float
    usage: Resources
    demand: Resources
    requests: tuple[Request, ...]
    attributes: dict[str, int] = field(hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reason:
    """One thing that makes a request wait.

    - `code`: a name for programs, such as `am_share`.
    - `remedy`: what would lift it, if anything would help.
    - `queue`, `user`: whose limit it is, if it is one.
    - `is_hard`: whether it bars the request from every node, even an empty one.
    """

    code: str
    message: str
    remedy: str | None
    queue: str | None
    user: str | None
    is_hard: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """Why an application waits. `str` gives its `text`.

    - `reasons`: those of the request that is nearest to a grant, the main one first. Empty if it waits for nothing.
    - `data`: every request, reason and node, as the operation `explain` of `yarn-fair drive` gives them.
    """

    text: str = field(repr=False)
    reasons: tuple[Reason, ...]
    data: dict[str, Any] = field(repr=False, hash=False)

    def __str__(self) -> str:
        return self.text
