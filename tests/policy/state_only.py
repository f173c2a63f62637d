"""Learners on tasks with no images. The task's state stands where the course does."""

from types import SimpleNamespace

import gymnasium
import numpy as np
from gymnasium import spaces

from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.observation.context import COURSE
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.settings import PolicySettings
from vitacgen_cli.policy.spaces import action_space, learner_space
from vitacgen_cli.teacher.network import OBSERVED

_SPACE = learner_space(Senses(PolicySettings(), ObservationSettings()))


class Flat(gymnasium.Env):
    observation_space, action_space = spaces.Box(-9, 9, (OBSERVED,)), action_space()


class Steering(gymnasium.Env):
    """Bring a point to the origin. An action pays only in the steps after it."""

    observation_space, action_space = _SPACE, action_space()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.point, self.steps = self.np_random.uniform(-1, 1, 2), 0
        return observed(np.resize(self.point, OBSERVED)), {}

    def step(self, action):
        reward = -np.abs(self.point).sum()
        self.point, self.steps = self.point + 0.25 * action, self.steps + 1
        return observed(np.resize(self.point, OBSERVED)), reward, False, self.steps == 12, {}


def observed(states):
    """The observations from which the actor reads these states."""
    rows = {key: np.zeros(states.shape[:-1] + box.shape, np.float32) for key, box in _SPACE.items()}
    course = COURSE.stop - COURSE.start
    rows["memory"][:] = states[..., :-course].reshape(rows["memory"].shape)
    rows["context"][..., COURSE] = states[..., -course:]
    return rows


def learner(algorithm, env, **settings):
    guidance = {"teacher_weight": 0, "privileged_critic": False}
    policy = PolicySettings(
        method="visual", guidance=guidance, optimiser={"anneal": False}, **settings
    )
    pilot, experience = Pilot(Senses(policy, ObservationSettings())), SimpleNamespace(replay=())
    return algorithm(pilot, env, experience, policy, TrainingLog())
