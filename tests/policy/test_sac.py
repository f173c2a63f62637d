from types import SimpleNamespace

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import SAC
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import nn
from torch.nn.utils import parameters_to_vector
from vitacgen_cli.policy.networks import Pilot, action_space

from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.observation.located import LOCATED
from vitacgen_cli.policy.perception import Percept
from vitacgen_cli.policy.replay import Transitions
from vitacgen_cli.policy.sac import VTCon
from vitacgen_cli.policy.settings import PolicySettings

PLAIN_SAC = PolicySettings(
    network={"head": (256, 256)},
    contrastive={"kind": "none"},
    guidance={"teacher_weight": 0, "privileged_critic": False},
    optimiser={"kind": "adam", "rate": 1e-3, "weight_decay": 0, "anneal": False},
    sac={"rate": 1e-3, "initial_temperature": 0.5, "target_entropy": -2},
)


class StateOnly(gymnasium.Env):
    observation_space, action_space = spaces.Box(-9, 9, (5,)), action_space()


class PassThrough(nn.Module):
    size = 5

    def forward(self, observation):
        return Percept(observation["state"], observation["privileged"], {})


def test_updates_equal_stock_sacs(tmp_path):
    stock = SAC("MlpPolicy", StateOnly(), 1e-3, buffer_size=1, ent_coef="auto_0.5", device="cpu")
    stock.set_logger(Logger(None, []))
    pilot, log = Pilot(PassThrough(), PLAIN_SAC), TrainingLog(tmp_path)
    ours = VTCon(pilot, StateOnly(), SimpleNamespace(), None, None, PLAIN_SAC, log, seed=0)
    names = ("actor", "critic", "critic_target")
    for name in names:
        getattr(ours, name).load_state_dict(getattr(stock, name).state_dict())

    def weights(learner):
        parts = [parameters_to_vector(getattr(learner, name).parameters()) for name in names]
        return [part.detach().clone() for part in (*parts, learner.log_ent_coef)]

    start, rng = weights(stock), np.random.default_rng(0)
    for update in range(3):
        states, successors = rng.normal(size=(2, 32, 5)).astype(np.float32)
        actions = rng.uniform(-1, 1, (32, 2)).astype(np.float32)
        rewards, ended = np.float32([rng.normal(size=32), rng.random(32) < 0.3])
        arrays = states, actions, successors, ended[:, None], rewards[:, None]
        samples = ReplayBufferSamples(*map(torch.from_numpy, arrays))
        stock.replay_buffer.sample = lambda *_, samples=samples, **__: samples
        torch.manual_seed(update)
        stock.train(1, 32)
        unused = {"privileged": np.zeros((32, LOCATED), np.float32)}
        now, then = ({"state": array} | unused for array in (states, successors))
        torch.manual_seed(update)
        ours.update(Transitions(now, actions, rewards, ended, then))
    for before, expected, actual in zip(start, weights(stock), weights(ours), strict=True):
        assert (actual - expected).norm() < 1e-3 * (expected - before).norm()
