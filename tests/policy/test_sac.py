import numpy as np
import torch
from stable_baselines3 import SAC
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch.nn.utils import parameters_to_vector

from tests.policy.state_only import Flat, Steering, learner, observed
from vitacgen_cli.policy.replay import Transitions
from vitacgen_cli.policy.sac import GuidedSac
from vitacgen_cli.teacher.network import OBSERVED


def test_updates_equal_stock_sacs():
    stock = SAC("MlpPolicy", Flat(), 1e-3, buffer_size=1, ent_coef="auto_0.5", device="cpu")
    stock.set_logger(Logger(None, []))
    sac = {"actor_rate": 1e-3, "initial_temperature": 0.5, "target_entropy": -2}
    ours = learner(GuidedSac, Steering(), network={"head": (256, 256)}, sac=sac)
    names = ("actor", "critic", "critic_target")
    for name in names:
        getattr(ours, name).load_state_dict(getattr(stock, name).state_dict())

    def weights(learner):
        parts = [parameters_to_vector(getattr(learner, name).parameters()) for name in names]
        return [part.detach().clone() for part in (*parts, learner.log_ent_coef)]

    start, rng = weights(stock), np.random.default_rng(0)
    for update in range(3):
        states, successors = rng.normal(size=(2, 32, OBSERVED)).astype(np.float32)
        actions = rng.uniform(-1, 1, (32, 2)).astype(np.float32)
        rewards, ended = np.float32([rng.normal(size=32), rng.random(32) < 0.3])
        arrays = states, actions, successors, ended[:, None], rewards[:, None]
        samples = ReplayBufferSamples(*map(torch.from_numpy, arrays))
        stock.replay_buffer.sample = lambda *_, samples=samples, **__: samples
        torch.manual_seed(update)
        stock.train(1, 32)
        torch.manual_seed(update)
        discounts = stock.gamma * (1 - ended)
        ours.update(
            Transitions(observed(states), actions, rewards, discounts, observed(successors))
        )
    for before, expected, actual in zip(start, weights(stock), weights(ours), strict=True):
        assert (actual - expected).norm() < 1e-3 * (expected - before).norm()
