"""Sends a study's simulations to a Dask client or to any `concurrent.futures.Executor`.

Each task is small, and names its jobs by a digest. The jobs go to each worker once.
"""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _native

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")

MOST_AT_ONCE = 1_024
# A seed or a load may give other jobs, so a study can have thousands of lists of them.
MOST_BYTES_KEPT = 256 << 20


class Recent(Generic[T]):
    """Values by key. The oldest go when their sizes add up to too much."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[T, int]] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        entry = self._entries.get(key)
        return None if entry is None else entry[0]

    def put(self, key: str, value: T, size: int) -> T:
        with self._lock:
            while self._entries and size + sum(each for _, each in self._entries.values()) > MOST_BYTES_KEPT:
                del self._entries[next(iter(self._entries))]
            self._entries[key] = (value, size)
        return value


_jobs_of_this_worker: Recent[bytes] = Recent()


def simulation(key: str, setting: bytes, jobs: bytes | None, stop: threading.Event | None = None) -> bytes | None:
    """Runs on a worker. It returns `None` if it is given no jobs, and has not had them before."""
    known = _jobs_of_this_worker.get(key)
    if known is None and jobs is not None:
        known = _jobs_of_this_worker.put(key, jobs, len(jobs))
    return None if known is None else _native.run_task(key, setting, known, stop)


class Tasks:
    """The tasks of one study. `at_once` of them keep the workers busy."""

    def __init__(self, at_once: int) -> None:
        self.at_once = max(1, min(at_once, MOST_AT_ONCE))
        self._open: set[Any] = set()

    def submit(self, task: _native.Task) -> None:
        raise NotImplementedError

    def cancel(self) -> None:
        for future in self._open.copy():
            future.cancel()

    def _watch(self, task: _native.Task, future: Any, then: Callable[[Any], None]) -> None:
        def on_done(future: Any) -> None:
            self._open.discard(future)
            try:
                then(future.result())
            except BaseException as error:  # noqa: BLE001 (the study raises it in its caller's thread)
                task.fail(error)

        self._open.add(future)
        future.add_done_callback(on_done)


class PoolTasks(Tasks):
    """An executor cannot address a worker, so one that lacks the jobs says so, and the task goes again with them."""

    def __init__(self, executor: Executor) -> None:
        # With no more tasks than workers, the second try goes to the worker that asked, as no other is idle.
        super().__init__(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)
        self._executor = executor
        # Other processes get Ctrl-C themselves.
        self._stop = threading.Event() if isinstance(executor, ThreadPoolExecutor) else None

    def cancel(self) -> None:
        super().cancel()
        if self._stop is not None:
            self._stop.set()

    def submit(self, task: _native.Task, jobs: bytes | None = None) -> None:
        def then(results: bytes | None) -> None:
            if results is None:
                self.submit(task, task.jobs())
            else:
                task.finish(results)

        self._watch(task, self._executor.submit(simulation, task.key, task.setting, jobs, self._stop), then)


class DaskTasks(Tasks):
    """The jobs are a task of their own. Unlike scattered data, that outlives the workers that hold it."""

    def __init__(self, client: Client) -> None:
        # Twice, so that a worker's next task is there as one ends. A cluster that adapts may have no worker yet.
        threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        super().__init__(max(2 * threads, 16))
        self._client = client
        self._jobs: Recent[Any] = Recent()

    def submit(self, task: _native.Task) -> None:
        shared = self._jobs.get(task.key)
        if shared is None:
            jobs = task.jobs()
            shared = self._jobs.put(task.key, self._client.submit(bytes, jobs, key=_key("jobs")), len(jobs))
        future = self._client.submit(_native.run_task, task.key, task.setting, shared, key=_key("simulation"))
        self._watch(task, future, task.finish)


def _key(kind: str) -> str:
    return f"{kind}-{uuid.uuid4().hex}"


def tasks_for(executor: Executor | Client) -> Tasks:
    if isinstance(executor, Executor):
        return PoolTasks(executor)
    if hasattr(executor, "nthreads"):
        return DaskTasks(executor)
    raise TypeError(f"executor is a {type(executor).__name__}; give a Dask client or a concurrent.futures.Executor")
