"""How often `yarn-fair explain` names the main cause that truth.py finds."""

import json
from collections import Counter
from pathlib import Path

from . import saved, truth

OPEN_CODES = {
    "awaiting_heartbeat",
    "others_ahead",
    "demand_not_seen",
    "earlier_request",
}
INPUTS = (["apps", "nodes"], ["apps", "nodes", "scheduler"])

# How often each true cause met each of ours.
Tally = Counter[tuple[str, str]]


def explained(program: Path, snapshot: Path, inputs: list[str]) -> dict[str, str]:
    flags = [f"--{name}={saved.path_of(snapshot, name)}" for name in inputs]
    conf = f"--conf-dir={snapshot.parent / 'conf'}"
    answer = json.loads(saved.output_of(program, "explain", "--json", conf, *flags))
    return {
        app: truth.OPEN if cause["code"] in OPEN_CODES else cause["code"]
        for cause in answer["causes"]
        for app in cause["apps"]
    }


def tally(program: Path, run: Path, inputs: list[str]) -> Tally:
    log, found = truth.read_log(run / "rm.log.gz"), Tally()
    for snapshot in sorted(run.glob("snap-*")):
        if true := truth.Snapshot(snapshot, log).causes():
            ours = explained(program, snapshot, inputs)
            found.update((true[app], ours.get(app, "nothing")) for app in true)
    return found


def part(right: int, whole: int) -> str:
    return f"{right} of {whole}" + (f" ({right / whole:.1%})" if whole else "")


def figures(found: Tally) -> list[str]:
    right = sum(count for (true, ours), count in found.items() if true == ours)
    said = sum(count for (_, ours), count in found.items() if ours == truth.OPEN)
    was = sum(count for (true, _), count in found.items() if true == truth.OPEN)
    both = found[truth.OPEN, truth.OPEN]
    return [part(right, found.total()), part(both, said), part(both, was)]


def print_errors(program: Path, runs: list[Path]) -> None:
    for inputs in INPUTS:
        print(f"\nThe main cause of each wait, explained from /{', /'.join(inputs)}\n")
        tallies = {run.name: tally(program, run, inputs) for run in runs}
        tallies["all"] = sum(tallies.values(), Tally())
        rows = [["run", "right", "open, when we say so", "we say so, when open"]]
        rows += [[name, *figures(found)] for name, found in tallies.items()]
        saved.print_table(rows, 1)
        for (true, ours), count in tallies["all"].most_common():
            if true != ours:
                print(f"  {count} wrong: {ours}, in truth {true}")
