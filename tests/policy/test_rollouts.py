from contextlib import closing
from functools import partial

import numpy as np
import pytest
from vitacgen_cli.policy.networks import Pilot

from tests.episodes import simulator
from vitacgen_cli.core.errors import RunError
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.agent import PolicyAgent
from vitacgen_cli.policy.perception import Perception
from vitacgen_cli.policy.rollouts import Rollouts
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.settings import PolicySettings
from vitacgen_cli.policy.workers import Workers
from vitacgen_cli.sim.env import PushEnv


def test_training_sees_what_the_agent_will_and_notices_a_dead_worker():
    senses = Senses(PolicySettings(method="vitacgen-touch"), ObservationSettings(frames=3))
    agent = PolicyAgent(Pilot(Perception(senses), senses.policy), senses)
    rig, draws = simulator(observation=senses.observation), np.random.default_rng(4)

    def agree(observation, episode):
        for key, value in agent._observe([episode]).items():
            np.testing.assert_allclose(observation[key].reshape(value.shape), value, atol=1e-5)

    with closing(Workers(partial(PushEnv, observation={"frames": 3}), [4], 1)) as workers:
        rollouts = Rollouts(workers, 1, senses)
        observation, action = rollouts.reset(), np.ones((1, 2))
        for _ in range(2):
            episode, done = (
                rig.reset(episode_seed(Purpose.TRAIN, int(draws.integers(2**63)))),
                False,
            )
            while not done:
                agree(observation, episode)
                observation, _, (done,), (info,) = rollouts.step(action)
                episode.frames.append(rig.step(action[0]))
            agree(info["terminal_observation"], episode)
            assert info["TimeLimit.truncated"]
        workers.remotes[0].process.kill()
        with pytest.raises(RunError, match="worker process died"):
            rollouts.step(action)
