import copy
import pickle

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

import yarn_fair
from yarn_fair.gym import OBSERVED, SET, QueueEnv

FULL = {"demo": True, "to": "20m", "nodes": 8}
# Two queues that are made on demand, each with enough work for the whole cluster.
RIVALS = {
    "trace": pd.DataFrame({"queue": ["a", "b"] * 3, "count": 100, "duration_s": 20, "memory_mb": 1024}),
    "nodes": 6,
}


def play(env, seed, act):
    steps = [(env.reset(seed=seed)[0], 0, False, False, {})]
    while not any(steps[-1][2:4]):
        steps.append(env.step(act()))
    assert all(env.observation_space.contains(step[0]) for step in steps)
    return steps


def setting(env, queue, name, exponent):
    action = np.zeros(env.action_space.shape, dtype=np.float32)
    action[env.queues.index(queue), SET.index(name)] = exponent
    return action


@pytest.mark.filterwarnings("error:.*WARN")
def test_it_passes_the_check_of_gymnasium():
    check_env(gymnasium.make("YarnFair/Queues-v0", **FULL).unwrapped)


def test_a_seed_repeats_an_episode():
    env = QueueEnv(**FULL)

    def episode(seed):
        env.action_space.seed(1)
        return [(step[0].tolist(), *step[1:]) for step in play(env, seed, env.action_space.sample)]

    assert episode(5) == episode(5) != episode(6)


def test_doing_nothing_is_a_plain_simulation():
    env = QueueEnv(interval_s=45, **FULL)
    steps = play(env, 3, lambda: np.zeros(env.action_space.shape))
    turnaround = yarn_fair.simulate(seed=3, **FULL).jobs.turnaround_time.sum()
    assert steps[-1][2] and sum(step[1] for step in steps) == pytest.approx(-turnaround / 45_000)
    assert max(step[0][:, OBSERVED.index("longest_wait_s")].max() for step in steps) > 60


@pytest.mark.parametrize(
    ("name", "exponent", "column", "expected"),
    [
        ("weight", 0, "memory_use", 0.5),
        ("weight", np.log10(3), "memory_use", 0.75),
        ("maxResources", np.log10(0.2), "memory_use", 0.2),
        ("maxRunningApps", -1, "waiting_jobs", 2),
        ("maxAMShare", -1, "waiting_jobs", 2),
    ],
)
def test_each_setting_takes_effect(name, exponent, column, expected):
    env = QueueEnv(interval_s=30, **RIVALS | {"trace": RIVALS["trace"].assign(submit_s=1)})
    env.reset(seed=0)
    for _ in range(2):
        observation = env.step(setting(env, "root.a", name, exponent))[0]
    assert observation[0, OBSERVED.index(column)] == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("name", ["maxResources", "maxRunningApps"])
@pytest.mark.parametrize("exponent", [-1e-6, 1e-6])
def test_an_action_next_to_zero_does_next_to_nothing(name, exponent):
    env = QueueEnv(demo=True)
    actions = np.zeros((2, *env.action_space.shape))
    actions[1, :, SET.index(name)] = exponent
    alone, nudged = (sum(step[1] for step in play(env, 0, lambda a=action: a)) for action in actions)
    assert nudged == pytest.approx(alone, rel=0.01)


def test_a_copy_goes_on_from_the_same_moment():
    env = QueueEnv(**FULL)
    env.reset(seed=2)
    env.action_space.seed(2)
    for _ in range(3):
        env.step(env.action_space.sample())
    action = env.action_space.sample()
    steps = [each.step(action) for each in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env)]
    assert all((step[0] == steps[2][0]).all() and step[1:] == steps[2][1:] for step in steps)
    assert steps[2][4]["time_ms"] == 240_000


def test_getting_jobs_stuck_does_not_pay():
    env = QueueEnv(**RIVALS | {"nodes": 1})
    alone, stuck = (play(env, 0, lambda a=a: setting(env, "root.a", "maxResources", a)) for a in (0, -1))
    assert stuck[-1][4]["stuck"] > 0
    assert sum(step[1] for step in stuck) < sum(step[1] for step in alone)


def test_a_bad_action_is_refused():
    env = QueueEnv(**RIVALS)
    env.reset()
    for action in (np.zeros(3), np.full(env.action_space.shape, np.nan)):
        with pytest.raises(yarn_fair.InputError, match=r"shape \(2, 4\)"):
            env.step(action)
