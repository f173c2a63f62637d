"""Stable-Baselines3's PPO, on the same networks and with the same guidance as SAC."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import DictRolloutBufferSamples
from torch import Tensor, nn
from torch.distributions import Independent, Normal
from torch.nn import functional

from vitacgen_cli.learning.checkpoint import Fields, Parts
from vitacgen_cli.learning.layers import mlp
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.policy.experience import Experience
from vitacgen_cli.policy.heads import PilotPolicy
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.rollouts import Rollouts
from vitacgen_cli.policy.settings import PolicySettings


class PpoPolicy(PilotPolicy):
    """Actions are Gaussian around the pilot's likeliest, so a saved policy runs as SAC's does."""

    def add_critic(self, size: int) -> None:
        head = self.settings.network.head
        self.critic = mlp(size, head).append(nn.Linear((size, *head)[-1], 1))
        self.log_deviation = nn.Parameter(torch.full((2,), math.log(self.settings.ppo.noise)))

    def distribution(self, inputs: Tensor) -> Independent:
        return Independent(Normal(self.pilot.likeliest(inputs), self.log_deviation.exp()), 1)

    def forward(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        inputs, critic_inputs = self.inputs(observation)
        distribution = self.distribution(inputs)
        actions = distribution.sample()
        return actions, self.critic(critic_inputs), distribution.log_prob(actions)

    def predict_values(self, observation: Mapping[str, Tensor]) -> Tensor:
        return self.critic(self.inputs(observation)[1])


class GuidedPpo(PPO):
    policy: PpoPolicy  # type: ignore[assignment]

    def __init__(
        self,
        pilot: Pilot,
        rollouts: Rollouts,
        experience: Experience,
        settings: PolicySettings,
        log: TrainingLog,
    ) -> None:
        ppo = settings.ppo
        super().__init__(
            PpoPolicy,  # type: ignore[arg-type]
            rollouts,
            n_steps=ppo.horizon,
            batch_size=ppo.horizon * rollouts.num_envs,  # `train` cuts its own, so none to warn of
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            policy_kwargs={"pilot": pilot, "settings": settings},
            device=pilot.device,
        )
        self.set_logger(Logger(None, []))
        self.horizon, self._settings, self._log = ppo.horizon, settings, log
        self._optimiser = self.policy.actor_optimiser(ppo.actor_rate, self.policy.log_deviation)
        self._critic_optimiser = torch.optim.Adam(
            self.policy.critic.parameters(), ppo.critic_rate, fused=True
        )

    @property
    def parts(self) -> Parts:
        return {
            "policy": self.policy,
            "actor_optimiser": self._optimiser,
            "critic_optimiser": self._critic_optimiser,
            "learner": Fields(self, "num_timesteps", "_last_obs", "_last_episode_starts"),
        }

    def play_round(self, rng: np.random.Generator) -> None:
        np.random.seed(rng.integers(2**32))  # noqa: NPY002 (the rollout buffer shuffles with it)
        self.learn(self.horizon * self.n_envs, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]

    def train(self) -> None:
        for _ in range(self._settings.ppo.epochs):
            for batch in self.rollout_buffer.get(self._settings.ppo.batch_size):
                self.update(batch)  # type: ignore[arg-type]

    def update(self, batch: DictRolloutBufferSamples) -> None:
        """One step on the clipped objective (Schulman et al., 2017)."""
        settings, advantages = self._settings, batch.advantages
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        inputs, critic_inputs = self.policy.inputs(batch.observations)
        ratio = (
            self.policy.distribution(inputs).log_prob(batch.actions) - batch.old_log_prob
        ).exp()
        clipped = ratio.clamp(1 - settings.ppo.clip, 1 + settings.ppo.clip)
        surrogate = torch.min(ratio * advantages, clipped * advantages).mean()
        loss, figures = self.policy.guided(-surrogate, inputs, batch.observations)
        critic_loss = functional.mse_loss(self.policy.critic(critic_inputs)[:, 0], batch.returns)
        self._critic_optimiser.zero_grad()
        (loss + critic_loss).backward()
        self._critic_optimiser.step()
        self._optimiser.step((self.num_timesteps - self.horizon * self.n_envs / 2) / settings.steps)
        self._log.record({**figures, "critic_loss": critic_loss.detach()})
