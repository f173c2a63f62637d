"""The environment's step, beside Tactile Gym's where that is installed."""

import importlib.util
import time

import gymnasium
import numpy as np

from tests.episodes import teacher_for_one_episode
from vitacgen_cli.sim import ENV_ID
from vitacgen_cli.sim.objects.builtin import BUILT_IN
from vitacgen_cli.sim.tactile_gym import open_env

PAPER_VIEW = {"view": "full", "size": 128, "touch_size": 128}
_EPISODES = 10


def _tactile_gym():
    """Its step with both images at 128 px."""
    if not importlib.util.find_spec("tactile_gym"):
        return {}
    env, steps = open_env("visuotactile", 128), 40
    started = time.perf_counter()
    for _ in range(steps):
        env.step(np.array([0.25, 0, 0]))
    return {"peer": 1000 * (time.perf_counter() - started) / steps, "peer_name": "Tactile Gym 2"}


def measure():
    peer = _tactile_gym()
    for label, observation in (("64 px tool view", {}), ("128 px full view", PAPER_VIEW)):
        for name in BUILT_IN:
            env = gymnasium.make(ENV_ID, sim={"objects": [name]}, observation=observation)
            _push(env, _EPISODES)  # compiles
            steps, seconds = np.sum([_push(env, seed) for seed in range(_EPISODES)], 0)
            row = {"work": f"Environment step, {name}, {label}", "ours": 1000 * seconds / steps}
            yield row | {
                "unit": "ms",
                **peer,
                **({"times": 100} if observation else {"target": 1.0}),
            }


def _push(env, seed):
    """Steps, and the seconds spent in the environment, its reset included."""
    started = time.perf_counter()
    observation, info = env.reset(seed=seed)
    teacher, steps, seconds, ended = (
        teacher_for_one_episode(),
        0,
        time.perf_counter() - started,
        False,
    )
    while not ended:
        action = teacher(observation, info)
        started = time.perf_counter()
        observation, _, terminated, truncated, info = env.step(action)
        seconds += time.perf_counter() - started
        steps, ended = steps + 1, terminated or truncated
    return steps, seconds
