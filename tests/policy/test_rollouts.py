from contextlib import closing
from functools import partial

import numpy as np
import pytest

from tests.episodes import simulator
from vitacgen_cli.core.errors import RunError
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.agent import PolicyAgent
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.replay import FrameReplay
from vitacgen_cli.policy.rollouts import Rollouts
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.settings import PolicySettings
from vitacgen_cli.policy.spaces import replay_space
from vitacgen_cli.policy.workers import Workers
from vitacgen_cli.sim.env import PushEnv


def test_training_sees_what_the_agent_will_and_notices_a_dead_worker():
    settings = PolicySettings(method="vitacgen-touch", network={"features": 4})
    senses = Senses(settings, ObservationSettings(frames=3))
    pilot, rig, seen = Pilot(senses), simulator(observation=senses.observation), {}
    pilot.perception.register_forward_hook(lambda _, inputs, __: seen.update(inputs[0]))
    agent, replay = (
        PolicyAgent(pilot, senses),
        FrameReplay(99, replay_space(senses), senses.observation),
    )

    def agree(observation, episode):
        episode.decisions += agent.decide([episode])
        for key, value in (seen | {"memory": episode.decisions[-1].memory}).items():
            np.testing.assert_allclose(observation[key].reshape(value.shape), value, atol=1e-5)

    with closing(Workers(partial(PushEnv, observation={"frames": 3}), 1, 4, 1)) as workers:
        rollouts = Rollouts(workers, pilot, senses, replay, TrainingLog())
        observation, action = rollouts.reset(), np.ones((1, 2))
        for number in range(2):
            _, info = PushEnv().reset(seed=episode_seed(Purpose.TRAIN, 4, 0, number))
            episode, done = rig.reset(info["seed"]), False
            while not done:
                agree(observation, episode)
                observation, _, (done,), (info,) = rollouts.step(action)
                episode.frames.append(rig.step(action[0]))
            agree(info["terminal_observation"], episode)
            assert info["TimeLimit.truncated"]
        workers.remotes[0].process.kill()
        with pytest.raises(RunError, match="worker process died"):
            rollouts.step(action)
