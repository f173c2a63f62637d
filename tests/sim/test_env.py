import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tests.episodes import teacher_for_one_episode
from vitacgen_cli.sim import ENV_ID


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", [{}, {"view": "full", "size": 128, "touch_size": 128}])
def test_check_env(observation):
    env = gymnasium.make(ENV_ID, observation=observation, sim={"tier": "hard"})
    check_env(env.unwrapped)
    assert env.reset(seed=0)[0]["rgb"].shape[0] == observation.get("size", 64)


@pytest.mark.parametrize("taught", [True, False])
def test_only_success_terminates(taught):
    env = gymnasium.make(ENV_ID)
    observation, info = env.reset(seed=1)
    teacher, terminated, truncated = teacher_for_one_episode(), False, False
    while not (terminated or truncated):
        action = teacher(observation, info) if taught else np.ones(2)
        observation, reward, terminated, truncated, info = env.step(action)
        assert reward < 0
    assert (terminated, truncated) == (taught, not taught)


def test_help_and_workers_do_not_load_torch():
    modules = "commands.main", "commands.jobs", "sim.env", "policy.workers", "policy.labels"
    code = "".join(f"import vitacgen_cli.{name}; " for name in modules)
    subprocess.run(
        [sys.executable, "-c", code + "import sys; exit('torch' in sys.modules)"], check=True
    )
