"""Spells keywords as the command line takes them. All that they mean is settled on the native side."""

from __future__ import annotations

import csv
import io
import json
import numbers
import os
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, TypeGuard

from . import _native
from .errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

GRID = "<grid>"


class Keywords:
    """The options of one study, and the texts that stand for files."""

    def __init__(self, keywords: Mapping[str, object]) -> None:
        self.texts: list[tuple[str, str]] = []
        self.options = {
            name.rstrip("_").replace("_", "-"): self._words(name, value)
            for name, value in keywords.items()
            if value is not None
        }

    def study(self, command: str) -> _native.Study:
        return _native.Study(command, list(self.options.items()), self.texts)

    def add_grid(self, grid: Mapping[str, Any]) -> None:
        """Writes a sweep file, whose `[base]` takes all the options that are not the sweep's own."""
        own = {name: self.options.pop(name) for name in ("out", "threads", "shard", "merge") if name in self.options}
        grid = {name.replace("_", "-"): values for name, values in grid.items()}
        if "seeds" not in grid and len(self.options.get("seeds", [])) == 1:
            (grid["seeds"],) = self.options.pop("seeds")
        base = {name: words for name, words in self.options.items() if words}
        self.texts.append((GRID, "\n".join(["version = 1", *_toml(["base"], base), *_toml(["grid"], grid), ""])))
        self.options = own | {"file": [GRID]}

    def _words(self, name: str, value: object) -> list[str]:
        if name == "trace" and hasattr(value, "to_csv"):
            self.texts.append((f"<DataFrame {len(self.texts) + 1}>", _csv(value)))  # type: ignore[arg-type]
            return [self.texts[-1][0]]
        if name == "set" and isinstance(value, Mapping):
            return [f"{key}={_word(each)}" for key, each in value.items() if each is not None]
        if isinstance(value, _native.Resources):
            amounts = {"memory-mb": value.memory, "vcores": value.vcores} | value.custom
            return [", ".join(f"{resource}={amount}" for resource, amount in amounts.items())]
        if _is_list(value) and not isinstance(value, Mapping | io.IOBase):
            return [word for each in value for word in self._words(name, each)]
        # NumPy's scalars have `item`.
        if isinstance(value, str | bytes | os.PathLike | timedelta | numbers.Number) or hasattr(value, "item"):
            return [_word(value)]
        remedy = "give a path or a DataFrame" if name == "trace" else "give a path, text or number, as the flag takes"
        raise refusal(name, f"a {type(value).__name__} cannot be used here", remedy)


def refusal(keyword: str, cause: str, remedy: str) -> InputError:
    error = InputError(f"{keyword}: {cause}; {remedy}")
    error.file, error.cause, error.remedy = keyword, cause, remedy
    return error


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _word(value: object) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, timedelta):
        return f"{round(value / timedelta(milliseconds=1))}ms"
    # `linspace` gives floats, and a missing value turns a whole column into them.
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    # NumPy's truth values are no `bool`.
    return {"True": "true", "False": "false"}.get(str(value), str(value))


def _toml(keys: list[str], value: object) -> Iterable[str]:
    if isinstance(value, Mapping):
        return [line for key, inner in value.items() for line in _toml([*keys, key], inner)]
    words = [_word(each) for each in value] if _is_list(value) else _word(value)
    # JSON's strings and lists are TOML's too.
    key = ".".join(json.dumps(part, ensure_ascii=False) for part in keys)
    return [f"{key} = {json.dumps(words, ensure_ascii=False)}"]


def _csv(frame: DataFrame) -> str:
    """An index counts as columns if it has names."""
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(names) if names else frame
    frame = frame.astype(object)
    times = frame.columns.isin(["submit_s", "deadline_s", "until_s"])
    frame.loc[:, times] = frame.loc[:, times].map(_seconds, na_action="ignore")
    return frame.map(_cell, na_action="ignore").to_csv(index=False, quoting=csv.QUOTE_ALL)


def _seconds(value: object) -> object:
    """From 1970, for a timestamp. With no zone it is taken as UTC, so that no machine's zone decides."""
    return value.replace(tzinfo=value.tzinfo or timezone.utc).timestamp() if isinstance(value, datetime) else value


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        return _cell(value.total_seconds())
    if isinstance(value, float) and not value.is_integer():
        # `2.500` may be read as 2,500, where `2.500000` cannot.
        return f"{value:.6f}"
    return " ".join(map(_cell, value)) if _is_list(value) else _word(value)
