import numpy as np
import torch
from stable_baselines3.common.vec_env import DummyVecEnv

from tests.policy.state_only import Steering, learner
from vitacgen_cli.policy.ppo import GuidedPpo


def final_distance(ppo):
    env, distances = Steering(), []
    for seed in range(100, 120):
        observation, truncated = env.reset(seed=seed)[0], False
        while not truncated:
            observation, _, _, truncated, _ = env.step(ppo.predict(observation)[0])
        distances.append(np.abs(env.point).sum())
    return np.mean(distances)


def test_it_learns_to_steer_with_no_teacher():
    torch.manual_seed(0)
    envs = DummyVecEnv([Steering] * 16)
    envs.seed(0)
    ppo = learner(
        GuidedPpo, envs, ppo={"horizon": 24, "epochs": 4, "batch_size": 128, "gamma": 0.9}
    )
    before = final_distance(ppo)
    for number in range(20):
        ppo.play_round(np.random.default_rng(number))
    print(f"Final distance: {before:.3f} before, {final_distance(ppo):.3f} after")
    assert final_distance(ppo) < 0.15 < 0.7 < before
