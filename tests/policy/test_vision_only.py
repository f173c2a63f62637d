"""True touch and true state must not reach an agent that claims to do without them."""

import shutil
from dataclasses import replace
from functools import partial

import gymnasium
import h5py
import numpy as np
import pytest
import torch

from tests.episodes import push, simulator
from tests.policy.in_process import drills, learned
from vitacgen_cli.commands.agents import find_model
from vitacgen_cli.sim.env import PushEnv
from vitacgen_cli.task.state import TrueState


class Scrambled:
    def __init__(self, rig):
        self.rig, self.rng = rig, np.random.default_rng(0)

    def scramble(self, frame):
        state = TrueState(*self.rng.normal(size=len(frame.state)))
        return replace(frame, touch=noise_like(frame.touch, self.rng), state=state)

    def reset(self, seed):
        episode = self.rig.reset(seed)
        return replace(episode, frames=[self.scramble(episode.frames[0])])

    def step(self, action):
        return self.scramble(self.rig.step(action))


def noise_like(image, rng):
    return rng.integers(256, size=image.shape, dtype=np.uint8)


def noisy_touch_env():
    env = PushEnv()
    scramble = partial(noise_like, rng=np.random.default_rng(0))
    return gymnasium.wrappers.TransformObservation(
        env, lambda seen: seen | {"touch": scramble(seen["touch"])}, env.observation_space
    )


def test_it_acts_and_stops_the_same_without_true_touch_or_state(chain):
    model = find_model(str(chain[0] / "ckpt"))
    agent, rig = model.agent("cpu"), simulator(observation=model.recipe.observation)
    honest, scrambled = push(rig, 0, agent), push(Scrambled(rig), 0, agent)
    actions = np.array([decision.action for decision in honest.decisions])
    assert actions.std(0).min() > 0
    assert np.array_equal(actions, [decision.action for decision in scrambled.decisions])


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({"method": "vitacgen"}, True),
        ({"method": "visual"}, True),
        ({"method": "vitacgen-touch", "fusion": "add", "contrastive": {"kind": "simclr"}}, False),
        ({"method": "tactile"}, False),
        ({"method": "visual-tactile", "algorithm": "ppo"}, False),
    ],
)
def test_only_touch_methods_learn_from_true_touch(chain, tmp_path, changes, same):
    clean = chain[0] / "data/mug.h5"
    noisy, rng = shutil.copy(clean, tmp_path / "noisy.h5"), np.random.default_rng(0)
    with h5py.File(noisy, "r+") as file:
        for demo in file["data"].values():
            for key in ("obs/touch", "closing/touch"):
                demo[key][:] = noise_like(demo[key], rng)

    def noisy_drills():
        source, order = drills(), None
        while True:
            batch = source.send(order)
            order = yield batch and batch | {"touch": noise_like(batch["touch"], rng)}

    first = learned(chain, changes, tmp_path / "first")
    second = learned(chain, changes, tmp_path / "second", noisy_touch_env, noisy, noisy_drills)
    assert torch.equal(first, second) == same
