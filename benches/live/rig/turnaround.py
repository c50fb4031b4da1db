"""Each queue's mean turnaround: observed, replayed, and predicted from the base run."""

import csv
import functools
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from . import RigError, saved

SEEDS = range(10)
BASE, BASE_AGAIN = "base", "base-again"

# Seconds, by queue.
Means = dict[str, float]


def means(times_ms: Iterable[tuple[str, float]]) -> Means:
    by_queue = defaultdict(list)
    for queue, time in times_ms:
        by_queue[queue].append(time / 1000)
    return {queue: fmean(times) for queue, times in sorted(by_queue.items())}


def observed(run: Path) -> Means:
    apps = saved.apps(run / "final")
    return means((a["queue"], a["finishedTime"] - a["startedTime"]) for a in apps)


@functools.cache
def simulated(program: Path, log_of: Path, conf_of: Path) -> Means:
    """One run's log under another's configuration. Every job must finish at every seed."""
    queues = {app["id"]: app["queue"] for app in saved.apps(log_of / "final")}
    inputs = ["--conf-dir", f"{conf_of}/conf", "--trace", f"{log_of}/rm.log.gz"]
    times = []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as out:
            flags = [*inputs, "--seed", str(seed), "--out", out]
            saved.output_of(program, "simulate", *flags)
            with open(Path(out) / "jobs.csv", newline="") as file:
                jobs = {j["job"]: j["turnaround_time"] for j in csv.DictReader(file)}
        for app, queue in queues.items():
            if not jobs.get(app):
                raise RigError(f"{app} of {log_of} did not finish at seed {seed}")
            times.append((queue, float(jobs[app])))
    return means(times)


def change(new: float, old: float) -> str:
    return f"{new / old - 1:+.1%}"


def has_workload_of(run: Path, base: Path) -> bool:
    return (run / "workload.txt").read_bytes() == (base / "workload.txt").read_bytes()


def print_replays(program: Path, runs: list[Path], gaps: dict[str, str]) -> None:
    print("Mean turnaround in seconds, replayed from each run's own log\n")
    rows = [["run", "queue", "observed", "replayed", "error", "gap of base runs"]]
    for run in runs:
        replayed = simulated(program, run, run)
        for queue, live in observed(run).items():
            ours = replayed[queue]
            figures = [f"{live:.1f}", f"{ours:.1f}", change(ours, live)]
            rows.append([run.name, queue, *figures, gaps.get(queue, "-")])
    saved.print_table(rows, 2)


def print_predictions(program: Path, base: Path, others: list[Path]) -> None:
    print("\nPredicted from the base's log alone, and the change from the base\n")
    live_base, our_base = observed(base), simulated(program, base, base)
    titles = ["observed", "predicted", "error", "live change", "our change"]
    rows = [["run", "queue", *titles, "direction"]]
    for run in others:
        predicted = simulated(program, base, run)
        for queue, live in observed(run).items():
            ours = predicted[queue]
            is_right = (live - live_base[queue]) * (ours - our_base[queue]) > 0
            direction = "right" if is_right else "WRONG"
            rows.append(
                [run.name, queue, f"{live:.1f}", f"{ours:.1f}", change(ours, live)]
                + [change(live, live_base[queue]), change(ours, our_base[queue])]
                + ["-" if run.name == BASE_AGAIN else direction]
            )
    saved.print_table(rows, 2)


def print_errors(program: Path, runs: list[Path]) -> None:
    named = {run.name: run for run in runs}
    base, gaps = named.get(BASE), {}
    if base and BASE_AGAIN in named:
        first, second = observed(base), observed(named[BASE_AGAIN])
        gaps = {
            queue: f"{abs(second[queue] / first[queue] - 1):.1%}" for queue in first
        }
    print_replays(program, runs, gaps)
    if base and (others := [r for r in runs if r != base and has_workload_of(r, base)]):
        print_predictions(program, base, others)
