"""The keywords of the studies, for editors and type checkers. `yarn-fair COMMAND --help` describes each.

A keyword is a flag's name with `_` for `-`, and `from_` for `--from`. A flag that may be repeated takes a list.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from ._native import Resources

if TYPE_CHECKING:
    from pandas import DataFrame

File: TypeAlias = str | os.PathLike[str]
Time: TypeAlias = str | timedelta
"""Such as `"90s"` or `"1h30m"`."""
Size: TypeAlias = str | Resources
"""Such as `"8192 mb, 4 vcores"`."""
Texts: TypeAlias = str | Sequence[str]


class ConfigOptions(TypedDict, total=False):
    """Hadoop's configuration, and the cluster."""

    allocations: File | None
    site: File | Sequence[File] | None
    conf_dir: File | None
    set: Mapping[str, str | float | bool] | Texts | None
    profiles: File | None
    node_size: Size | None
    hadoop: str | None
    nodes: int | File | None
    master_size: Size | None


class RunOptions(ConfigOptions, total=False):
    """All that describes a simulation."""

    trace: File | DataFrame | Sequence[File | DataFrame] | None
    format: str | None
    demo: bool
    container_size: Size | None
    load: float | None
    slack: float | None
    master_model: Literal["stages", "mapreduce", "rigid"] | None
    from_: Time | None
    to: Time | None
    master_startup: Time | None
    master_linger: Time | None
    launch_time: Time | None
    task_startup: Time | None
    task_rate: int | None
    task_limit: Time | None
    map_time: Time | None
    reduce_time: Time | None
    map_size: Size | None
    reduce_size: Size | None
    queues: str | None
    users: int | str | None
    engine: Literal["indexed", "naive"] | None
    seed: int | None
    policy: Texts | None
    fail_node: Texts | None
    reload: Texts | None
    verbose: bool


class StudyOptions(RunOptions, total=False):
    """Those of every study that simulates."""

    out: File | None
    threads: int | None


class SimulateOptions(StudyOptions, total=False):
    """Those of `simulate`."""

    jobruntime: bool
    seeds: int | None
    budget: int | None


class CheckOptions(ConfigOptions, total=False):
    """Those of `check`."""

    against: File | None
    deny: Literal["warnings"] | None
    user: str | None
    groups: Texts | None
    queue: str | None


class ExplainOptions(StudyOptions, total=False):
    """Those of `explain`."""

    app: str | int | None
    at: Time | None
    apps: File | None
    scheduler: File | None
    logs: File | None
    budget: int | None


class CompareOptions(StudyOptions, total=False):
    """Those of `compare`."""

    seeds: int | None
    threshold: Time | Sequence[Time] | None
    goal: Texts | None
    allow_moves: bool


class SweepOptions(StudyOptions, total=False):
    """Those of `sweep`, and the `[base]` of a grid that is given as a mapping."""

    seeds: int | None
    shard: str | None
    merge: File | Sequence[File] | None


class TuneOptions(StudyOptions, total=False):
    """Those of `tune`."""

    pin: Texts | None
    minimize: Literal["nodes"] | None
    budget: int | None
    max_edits: int | None
    seeds: int | None
