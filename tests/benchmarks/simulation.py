"""The environment's step, and `collect` through the executable."""

import importlib.util
import os
import subprocess
import tempfile
import time

import gymnasium
import numpy as np

from tests.episodes import teacher_for_one_episode
from tests.executable import VITACGEN
from vitacgen_cli.sim import ENV_ID
from vitacgen_cli.sim.objects.builtin import BUILT_IN
from vitacgen_cli.sim.tactile_gym import open_env

PAPER_VIEW = {"view": "full", "size": 128, "touch_size": 128}
_EPISODES = 10


def measure() -> list[dict]:
    return [*_steps(), *_collect()]


def _tactile_gym():
    """Its step with both images at 128 px, where it is installed."""
    if not importlib.util.find_spec("tactile_gym"):
        return {}
    env, steps = open_env("visuotactile", 128), 40
    started = time.perf_counter()
    for _ in range(steps):
        env.step(np.array([0.25, 0, 0]))
    return {"peer": 1000 * (time.perf_counter() - started) / steps, "peer_name": "Tactile Gym 2"}


def _steps():
    peer = _tactile_gym()
    for label, observation in (("64 px tool view", {}), ("128 px full view", PAPER_VIEW)):
        for name in BUILT_IN:
            env = gymnasium.make(ENV_ID, sim={"objects": [name]}, observation=observation)
            _push(env, _EPISODES)  # compiles
            steps, seconds = np.sum([_push(env, seed) for seed in range(_EPISODES)], 0)
            row = {"work": f"Environment step, {name}, {label}", "ours": 1000 * seconds / steps}
            yield row | {"unit": "ms", **peer, **({} if observation else {"target": 1.0})}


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


def _collect():
    command = [VITACGEN, "collect", "--object", "mug", "--episodes", "1000", "--workers", "2"]
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    assert status == 0
    work = "collect, 1,000 episodes, 2 workers"
    yield {"work": work, "ours": seconds, "unit": "s", "target": 240}
    # Linux reports the largest of the processes, in KiB, so this is an upper bound for the three.
    yield {
        "work": f"{work}: memory",
        "ours": 3 * usage.ru_maxrss / 1024,
        "unit": "MiB",
        "target": 1900,
    }
