"""What the native side tells while a study runs."""

from __future__ import annotations

import sys
import warnings
from typing import TYPE_CHECKING, NoReturn

from .errors import InputWarning

if TYPE_CHECKING:
    from tqdm import tqdm

    from ._executors import Tasks


class Listener:
    """Gathers notes and warnings, and draws the bar. Leaving its `with` block clears up."""

    def __init__(self, progress: bool | None, tasks: Tasks | None = None) -> None:
        self.tasks = tasks
        self.notes: list[str] = []
        self.warnings: list[str] = []
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.draws = is_watched if progress is None else progress
        self._bar: tqdm[NoReturn] | None = None

    def __enter__(self) -> Listener:  # noqa: PYI034 (`Self` needs Python 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()
        if self.tasks is not None:
            self.tasks.cancel()

    def note(self, message: str) -> None:
        self.notes.append(message)

    def warn(self, warning: InputWarning) -> None:
        self.warnings.append(str(warning))
        # Above this are `run`, the study's function, and its caller.
        warnings.warn(warning, stacklevel=4)

    def show(self, done: int, total: int, unit: str) -> None:
        if not self.draws:
            return
        if self._bar is None or (self._bar.total, self._bar.unit) != (total, unit):
            # Importing it takes longer than a small study.
            from tqdm import tqdm

            self._close_bar()
            self._bar = tqdm(initial=done, total=total, unit=unit, leave=False)
        self._bar.update(done - self._bar.n)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
