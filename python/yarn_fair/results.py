"""What the studies return. The tables need pandas, which is the extra `yarn-fair[pandas]`."""

from __future__ import annotations

import html
import io
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._listener import Listener
from .errors import Error

if TYPE_CHECKING:
    from pandas import DataFrame


class _Documents:
    """Each is written when it is asked for. A pickle takes the texts of those that are `kept`."""

    def __init__(self, native: _native.Documents, kept: tuple[str, ...], progress: bool) -> None:
        self._native: _native.Documents | None = native
        self._kept, self._progress = kept, progress
        self._texts: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return self._native is not None or name in self._texts

    def __getitem__(self, name: str) -> str:
        if self._native is None:
            return self._texts[name]
        with Listener(self._progress) as listener:
            return self._native.get(name, listener)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_native": None, "_texts": {name: self[name] for name in self._kept}}

    def __deepcopy__(self, _: object) -> _Documents:
        return self


class Result:
    """What a command found. `str` gives what it prints, and a notebook shows its report. It pickles."""

    _kept: tuple[str, ...] = ("text",)

    passed: bool
    """Whether the command's exit code is 0."""
    notes: list[str]
    """What was assumed."""
    warnings: list[str]
    """What may make the result wrong. Each was also issued as an `InputWarning`."""

    def __init__(self, documents: _native.Documents, listener: Listener) -> None:
        self._documents = _Documents(documents, self._kept, listener.draws)
        self.passed, self.notes, self.warnings = documents.passed, listener.notes, listener.warnings

    def __repr__(self) -> str:
        return self._documents["text"].rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _table(self, document: str) -> DataFrame:
        # A job may be called `007`, or `NA`. Hadoop 2.10 is not 2.1.
        texts = dict.fromkeys(["job", "name", "queue", "user", "hadoop"], str)
        text = io.StringIO(self._documents[document])
        table: DataFrame = _pandas().read_csv(
            text, dtype=texts, keep_default_na=False, na_values=[""], low_memory=False
        )
        return table


class SummarizedResult(Result):
    """That of a command that has `--json`."""

    _kept: tuple[str, ...] = ("text", "json")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        summary: dict[str, Any] = json.loads(self._documents["json"])
        return summary


class ReportedResult(SummarizedResult):
    """That of a command that writes `report.html`."""

    _kept: tuple[str, ...] = ("text", "json", "page")

    @cached_property
    def report(self) -> str:
        """The text of `report.html`. That of `simulate` tries its advice first, within `budget`."""
        if "page" not in self._documents:
            raise Error("this result was pickled before its report was made; read `report` first")
        return self._documents["page"]

    def _repr_html_(self) -> str:
        if "page" not in self._documents and "report" not in vars(self):
            return super()._repr_html_()
        # A frame keeps the page's style and script to itself. The base keeps its links within it.
        page = html.escape(self.report.replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = "width: 100%; height: 40em; border: 0; resize: vertical"
        return f'<iframe title="yarn-fair" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


class SimulateResult(ReportedResult):
    """A simulation. It has `passed` unless jobs are stuck. Times in the tables are in milliseconds."""

    # The report takes further simulations, so a pickle has it only if it was read.
    _kept = ("text", "json", "jobs", "queues", "users")

    @cached_property
    def jobs(self) -> DataFrame:
        """`jobs.csv`."""
        return self._table("jobs")

    @cached_property
    def queues(self) -> DataFrame:
        """`queues.csv`."""
        return self._table("queues")

    @cached_property
    def users(self) -> DataFrame:
        """`users.csv`."""
        return self._table("users")


class CheckResult(SummarizedResult):
    """A configuration. It has `passed` if Hadoop loads it and nothing is denied."""

    @cached_property
    def queues(self) -> DataFrame:
        """A row for each queue, with its limits and its steady share."""
        return _rows([{"queue": name, **queue} for name, queue in self.summary["queues"].items()], "queue")

    @cached_property
    def findings(self) -> DataFrame:
        """A row for each finding."""
        return _rows(self.summary["findings"], "code", "severity", "message")


class ExplainResult(ReportedResult):
    """Why applications wait at one moment."""

    @cached_property
    def reasons(self) -> DataFrame:
        """A row for each reason why a request waits. The first of a request is its main one."""
        rows = [
            {"app": request.get("app", self.summary.get("name")), "request": number, **reason}
            for number, request in enumerate(self.summary["requests"])
            for reason in request["reasons"]
        ]
        return _rows(rows, "app", "request", "code")


class CompareResult(ReportedResult):
    """Candidates against a baseline. It has `passed` unless one fails the gate."""

    @cached_property
    def changes(self) -> DataFrame:
        """A row for each candidate, queue and figure. `before` and `after` are means over the seeds."""
        rows = [
            {"candidate": candidate["file"], "queue": name, "figure": figure, **change}
            | {side: (change[side] or {}).get("mean") for side in ("before", "after")}
            for candidate in self.summary["candidates"]
            for name, queue in candidate["queues"].items()
            for figure, change in queue["figures"].items()
        ]
        return _rows(rows, "candidate", "queue", "figure")


class SweepResult(Result):
    """The cases of a grid."""

    @cached_property
    def csv(self) -> str:
        """The text of `sweep.csv`. A shard has none."""
        return self._documents["text"]

    @cached_property
    def cases(self) -> DataFrame:
        """`sweep.csv`: a row for each queue of each case."""
        return self._table("text") if self.csv else _rows([], "case")

    def _repr_html_(self) -> str:
        return self.cases.to_html(max_rows=60, max_cols=20, index=False)


class TuneResult(SummarizedResult):
    """The edits that were found. It has `passed` if they meet every goal."""

    @cached_property
    def goals(self) -> DataFrame:
        """A row for each goal, with its figure before and after."""
        return _rows(self.summary["goals"], "goal")

    @cached_property
    def edits(self) -> DataFrame:
        """A row for each edit."""
        return _rows(self.summary["edits"], "scope", "target", "setting", "before", "after")

    @cached_property
    def effects(self) -> DataFrame:
        """A row for each leaf that fares otherwise, losses first."""
        return _rows(self.summary["effects"], "queue")


def _rows(rows: list[dict[str, Any]], *first: str) -> DataFrame:
    """The `first` columns are there even if no row is."""
    table: DataFrame = _pandas().json_normalize(rows)
    return table.reindex(columns=[*first, *(column for column in table.columns if column not in first)])


def _pandas() -> Any:
    try:
        import pandas
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError("tables need pandas; pip install pandas", name="pandas") from missing
    return pandas
