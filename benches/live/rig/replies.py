"""Saves the ResourceManager's REST replies while a workload runs."""

import gzip
import json
import urllib.request
from pathlib import Path
from typing import Any

POLL_SECONDS = 4
# A proxy named in the environment cannot be reached from the namespace.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(name: str) -> bytes:
    request = urllib.request.Request(
        f"http://127.0.0.1:8088/ws/v1/cluster/{name}",
        headers={"Accept": "application/json"},
    )
    with OPENER.open(request, timeout=60) as reply:
        return bytes(reply.read())


def metrics() -> Any:
    return json.loads(get("metrics"))["clusterMetrics"]


def poll(out: Path, number: int) -> None:
    """Adds to the series of /apps, and saves a snapshot if the scheduler stood still."""
    before = get("scheduler")
    replies = {name: get(name) for name in ("apps", "nodes", "scheduler")}
    with gzip.open(out / f"apps-every-{POLL_SECONDS}s.json.gz", "ab") as series:
        series.write(replies["apps"] + b"\n")
    if replies["scheduler"] == before:
        folder = out / f"snap-{number:03}"
        folder.mkdir()
        for name, reply in replies.items():
            (folder / f"{name}.json.gz").write_bytes(gzip.compress(reply))


def save_final(out: Path) -> None:
    folder = out / "final"
    folder.mkdir()
    for name in ("apps", "nodes", "scheduler", "metrics", "info"):
        (folder / f"{name}.json").write_bytes(get(name))
