"""Times `simulate(...).summary` against `yarn-fair simulate --json`, in turn. Their summaries must be equal."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yarn_fair

LOAD = Path(__file__).parents[2] / "fixtures/load"
ROUNDS, SCALE = 7, 10
SCRIPT = "import json, sys, yarn_fair; print(json.dumps(yarn_fair.simulate(**json.loads(sys.argv[1])).summary))"


def summary_of(*command: str) -> Any:
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def compare(name: str, program: str, keywords: dict[str, Any]) -> None:
    flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in keywords.items()]
    sides: list[Callable[[], Any]] = [
        lambda: summary_of(program, "simulate", "--json", *flags),
        lambda: yarn_fair.simulate(**keywords).summary,
        lambda: summary_of(sys.executable, "-c", SCRIPT, json.dumps(keywords)),
    ]
    rounds = []
    for _ in range(ROUNDS):
        times, summaries = [], []
        for side in sides:
            start = time.perf_counter()
            summaries.append(side())
            times.append(time.perf_counter() - start)
        assert summaries[0] == summaries[1] == summaries[2], "the summaries differ"
        rounds.append(times)
    command = statistics.median(times[0] for times in rounds)
    call, script = (statistics.median(times[side] / times[0] for times in rounds) for side in (1, 2))
    print(f"{name:8} command {command:6.3f} s, call {call:.2f}x, with the interpreter's start {script:.2f}x")


def main(program: str) -> None:
    print(f"simulate, medians of {ROUNDS} rounds")
    compare("demo", program, {"demo": True})
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "jobs.csv")
        trace.write_bytes(subprocess.check_output([sys.executable, LOAD / "jobs.py", str(SCALE)]))
        files = {"trace": trace, "site": LOAD / "site.xml", "allocations": LOAD / "fair-timeout.xml"}
        cluster = {"nodes": 25 * SCALE, "set": "yarn.scheduler.fair.preemption=true"}
        compare("preempt", program, {key: str(path) for key, path in files.items()} | cluster)
