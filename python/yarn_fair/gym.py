"""A Gymnasium environment, in which an agent sets the queues' weights and limits. It needs `yarn-fair[gymnasium]`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._keywords import Keywords, refusal
from ._listener import Listener

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._native import Episode, _Sight
    from .options import RunOptions

OBSERVED = ("memory_use", "vcore_use", "memory_demand", "vcore_demand", "apps", "waiting_jobs", "longest_wait_s")
"""The columns of an observation. The first four are parts of the cluster. A job waits until its first task."""
SET = ("weight", "maxResources", "maxRunningApps", "maxAMShare")
"""The columns of an action."""

Matrix = NDArray[np.float32]


class QueueEnv(gymnasium.Env[Matrix, Matrix]):
    """A simulated cluster that an agent steers every `interval_s` seconds. The other keywords are `simulate`'s.

    Observations and actions have a row for each of `queues`. An action of `a`, from -1 to 1, makes a setting
    `10 ** a` times what is configured, so zeros change nothing. The reward is minus the mean number of jobs that
    are in the cluster during the step. So the return follows the jobs' mean turnaround.

    An episode ends with the last job, and is cut off after `max_steps`: by default, twice what the scenario takes
    when it is left alone. Jobs that get stuck end it too, and are charged for every step that is left.
    """

    queues: list[str]
    """The full names of the queues below the root in which the scenario has jobs, parents first."""

    def __init__(self, interval_s: float = 60, max_steps: int | None = None, **options: Unpack[RunOptions]) -> None:
        if not 0.001 <= interval_s <= 1e9:
            raise refusal("interval_s", f"it is {interval_s}", "give from 0.001 to 1e9 seconds")
        if max_steps is not None and max_steps < 1:
            raise refusal("max_steps", f"it is {max_steps}", "give at least 1")
        self._keywords = Keywords(options)
        self._episode = self._read()
        self._seed: int | None = None
        self._actions: list[list[list[float]]] = []
        self._interval = round(interval_s * 1_000)
        self._first_seed = options.get("seed")
        self._job_time = 0.0
        self.queues = self._episode.queues
        self.max_steps = max_steps or max(1, math.ceil(2 * self._episode.duration / self._interval))
        self.observation_space = gymnasium.spaces.Box(0, np.finfo(np.float32).max, (len(self.queues), len(OBSERVED)))
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(self.queues), len(SET)))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Matrix, dict[str, Any]]:
        """Starts the run that `simulate` makes with this seed. With none, it draws one from the last that was given."""
        seed, self._first_seed = self._first_seed if seed is None else seed, None
        super().reset(seed=seed)
        self._job_time = 0.0
        self._seed, self._actions = int(self.np_random.integers(2**63)) if seed is None else seed, []
        return _observed(self._episode.reset(self._seed))

    def step(self, action: Matrix) -> tuple[Matrix, float, bool, bool, dict[str, Any]]:
        """Sets the queues as a reload does, and runs for one interval. An action outside -1 to 1 is clipped."""
        exponents = np.asarray(action, dtype=np.float64)
        if exponents.shape != self.action_space.shape or np.isnan(exponents).any():
            raise refusal(
                "action", "its shape is wrong, or it has a NaN", f"give numbers in the shape {self.action_space.shape}"
            )
        factors = (10 ** exponents.clip(-1, 1)).tolist()
        sight = self._episode.step(factors, self._interval)
        self._actions.append(factors)
        jobs = (sight["job_time"] - self._job_time) / self._interval
        self._job_time = sight["job_time"]
        left = max(0, self.max_steps - len(self._actions))
        observation, info = _observed(sight)
        return observation, -jobs - sight["stuck"] * left, sight["has_ended"], not (left or sight["has_ended"]), info

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_episode"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy reads the scenario again, and repeats the episode so far."""
        vars(self).update(state)
        self._episode = self._read()
        if self._seed is not None:
            self._episode.reset(self._seed)
        for factors in self._actions:
            self._episode.step(factors, self._interval)

    def _read(self) -> Episode:
        with Listener(progress=False) as listener:
            return self._keywords.study("simulate").episode(listener)


def _observed(sight: _Sight) -> tuple[Matrix, dict[str, Any]]:
    observation = np.array(sight["queues"], dtype=np.float32).reshape(-1, len(OBSERVED))
    return observation, {"time_ms": sight["time"], "stuck": sight["stuck"]}


gymnasium.register("YarnFair/Queues-v0", entry_point=f"{__name__}:QueueEnv")
