"""The commands as functions. Their keywords are the flags' names: see `yarn_fair.options`.

Each releases the GIL, stops on Ctrl-C, and shows progress in a terminal or a notebook unless `progress` says
otherwise. Bad input raises `InputError`. An answer of "no" does not: see the result's `passed`.
"""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from . import options as typed
from ._keywords import Keywords
from ._listener import Listener
from .options import File, Texts
from .results import CheckResult, CompareResult, ExplainResult, Result, SimulateResult, SweepResult, TuneResult

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client
    from typing_extensions import Unpack

R = TypeVar("R", bound=Result)
F = TypeVar("F", bound=Callable[..., Result])


def _takes(options: type) -> Callable[[F], F]:
    """Lists the keywords where `help()` shows them."""

    def document(study: F) -> F:
        listing = f"`yarn-fair {study.__name__} --help` describes the keywords: {', '.join(options.__annotations__)}."
        own = "\n".join(line.strip() for line in (study.__doc__ or "").strip().splitlines())
        study.__doc__ = f"{own}\n\n{textwrap.fill(listing, 100)}"
        return study

    return document


@_takes(typed.SimulateOptions)
def simulate(*, progress: bool | None = None, **options: Unpack[typed.SimulateOptions]) -> SimulateResult:
    """Runs a workload in virtual time: `demo=True`, or a `trace` that is a file, a folder or a DataFrame."""
    return _run(SimulateResult, "simulate", Keywords(options), progress)


@_takes(typed.CheckOptions)
def check(
    file: File | None = None, *, progress: bool | None = None, **options: Unpack[typed.CheckOptions]
) -> CheckResult:
    """Shows the queues of an allocation file, what is wrong with it, and what it changes `against` another."""
    return _run(CheckResult, "check", Keywords({"file": file, **options}), progress)


@_takes(typed.ExplainOptions)
def explain(*, progress: bool | None = None, **options: Unpack[typed.ExplainOptions]) -> ExplainResult:
    """Says why an `app` waits, or all that do, in a simulation or in the saved `apps` of a real cluster."""
    return _run(ExplainResult, "explain", Keywords(options), progress)


@_takes(typed.CompareOptions)
def compare(
    *files: File | Sequence[File],
    executor: Executor | Client | None = None,
    progress: bool | None = None,
    **options: Unpack[typed.CompareOptions],
) -> CompareResult:
    """Runs one workload under several allocation files, or under each `policy`. The first is the baseline.

    `executor`, a Dask client or a `concurrent.futures.Executor`, runs the simulations, `threads` at a time.
    """
    return _run(CompareResult, "compare", Keywords({"files": files, **options}), progress, executor)


@_takes(typed.SweepOptions)
def sweep(
    grid: File | Mapping[str, Any],
    *,
    executor: Executor | Client | None = None,
    progress: bool | None = None,
    **options: Unpack[typed.SweepOptions],
) -> SweepResult:
    """Runs every case of a grid: a sweep file, or its `[grid]` as a mapping, whose `[base]` is then the keywords.

    Cases that are finished in the folder `out` are not run again. `executor` is as for `compare`.
    """
    if isinstance(grid, Mapping):
        keywords = Keywords(options)
        keywords.add_grid(grid)
    else:
        keywords = Keywords({"file": grid, **options})
    return _run(SweepResult, "sweep", keywords, progress, executor)


@_takes(typed.TuneOptions)
def tune(
    goal: Texts,
    *,
    executor: Executor | Client | None = None,
    progress: bool | None = None,
    **options: Unpack[typed.TuneOptions],
) -> TuneResult:
    """Finds the fewest edits that meet each goal, such as `"root.adhoc wait.p95 <= 60s"`.

    `out` gets the tuned configuration. `executor` is as for `compare`.
    """
    return _run(TuneResult, "tune", Keywords({"goal": goal, **options}), progress, executor)


def _run(
    result: type[R], command: str, keywords: Keywords, progress: bool | None, executor: Executor | Client | None = None
) -> R:
    tasks = None
    if executor is not None:
        # Importing it takes longer than a small study.
        from ._executors import tasks_for

        tasks = tasks_for(executor)
        keywords.options.setdefault("threads", [str(tasks.at_once)])
    with Listener(progress, tasks) as listener:
        return result(keywords.study(command).run(listener), listener)
