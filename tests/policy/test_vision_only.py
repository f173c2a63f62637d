"""True touch and true state must not reach an agent that claims to do without them."""

import shutil
from dataclasses import replace
from functools import partial

import gymnasium
import h5py
import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector
from vitacgen_cli.policy.networks import Pilot

from tests.episodes import push, simulator
from vitacgen_cli.commands.agents import find_model, load_generator
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.learning import drill_pool
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.policy import training, workers
from vitacgen_cli.policy.perception import Perception
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.sim.drills import drill_batches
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


class SameProcess:
    """Stands in for `Remote`, to spare each training run its workers' start-up."""

    def __init__(self, start):
        self.generator = start()
        self.send()

    def send(self, message=None):
        self.reply = self.generator.send(message)

    def receive(self):
        return self.reply

    def close(self):
        pass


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
        ({"method": "visual-tactile", "guidance": {"privileged_critic": False}}, False),
    ],
)
def test_only_touch_methods_learn_from_true_touch(chain, tmp_path, monkeypatch, changes, same):
    for module in (workers, drill_pool):
        monkeypatch.setattr(module, "Remote", SameProcess)
    recipe, clean = find_model(str(chain[0] / "ckpt")).recipe, chain[0] / "data/mug.h5"
    guidance = {"extra_batch": 0, "demonstration_steps": 100, **changes.get("guidance", {})}
    values = recipe.policy.model_dump() | changes | {"steps": 20, "envs": 2, "guidance": guidance}
    settings = type(recipe.policy)(**values)
    senses = Senses(settings, recipe.observation, load_generator(chain[0] / "ckpt", "cpu"))
    noisy, rng = shutil.copy(clean, tmp_path / "noisy.h5"), np.random.default_rng(0)
    with h5py.File(noisy, "r+") as file:
        for demo in file["data"].values():
            for key in ("obs/touch", "closing/touch"):
                demo[key][:] = noise_like(demo[key], rng)

    clean_drills = partial(drill_batches, recipe.sim, recipe.mesh, recipe.observation)

    def noisy_drills(size, seed):
        for batch in clean_drills(size, seed):
            yield batch | {"touch": noise_like(batch["touch"], rng)}

    def learned(make_env, data, source):
        torch.manual_seed(0)
        pilot, log = Pilot(Perception(senses), settings), TrainingLog(tmp_path / "log")
        drills = drill_pool.DrillPool(source, settings.drills, senses.observe_still, 1, 0)
        training.train_policy(pilot, senses, make_env, [Dataset(data)], drills, log, 0)
        return parameters_to_vector(weight.contiguous() for weight in pilot.parameters())

    weights = learned(PushEnv, clean, clean_drills), learned(noisy_touch_env, noisy, noisy_drills)
    assert torch.equal(*weights) == same
