"""Checks a workload file, so that a slip shows before a cluster starts."""

import re
from pathlib import Path

from . import RigError

TASKS = r"(\s+\d{1,6}){3}"
JOB = re.compile(
    rf"\S+\s+\d{{1,6}}\s+\S+\s+(?P<user>[\w.-]+)\s+(ds{TASKS}|mr{TASKS}({TASKS})?)",
    re.ASCII,
)


def users(workload: Path) -> list[str]:
    """The user of each job."""
    found = []
    for number, line in enumerate(workload.read_text().splitlines(), 1):
        if text := line.partition("#")[0].strip():
            if not (job := JOB.fullmatch(text)):
                raise RigError(
                    f"{workload}:{number}: expected NAME SECOND QUEUE USER mr|ds "
                    f"TASKS MB SECONDS [REDUCES MB SECONDS], found {text!r}"
                )
            found.append(job["user"])
    if not found:
        raise RigError(f"{workload} has no jobs")
    return found
