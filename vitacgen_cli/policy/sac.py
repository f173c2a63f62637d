"""Stable-Baselines3's SAC, on a shared perception and with guidance."""

import copy
from typing import Any

import numpy as np
import torch
from stable_baselines3 import SAC
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import ContinuousCritic
from stable_baselines3.common.type_aliases import RolloutReturn
from stable_baselines3.common.utils import polyak_update
from torch import Tensor
from torch.nn import functional

from vitacgen_cli.learning.checkpoint import Fields, Parts
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.learning.rows import tensors
from vitacgen_cli.policy.experience import Experience
from vitacgen_cli.policy.heads import PilotPolicy
from vitacgen_cli.policy.pilot import Pilot, head_arguments
from vitacgen_cli.policy.replay import Transitions
from vitacgen_cli.policy.rollouts import Rollouts
from vitacgen_cli.policy.settings import PolicySettings


class SacPolicy(PilotPolicy):
    def add_critic(self, size: int) -> None:
        arguments = head_arguments(size, self.settings.network)
        self.actor = self.pilot.actor
        self.critic = ContinuousCritic(**arguments, share_features_extractor=False)
        self.critic_target = copy.deepcopy(self.critic).requires_grad_(False)


class GuidedSac(SAC):
    policy: SacPolicy  # type: ignore[assignment]
    horizon = 1  # steps of each environment in a round

    def __init__(
        self,
        pilot: Pilot,
        rollouts: Rollouts,
        experience: Experience,
        settings: PolicySettings,
        log: TrainingLog,
    ) -> None:
        sac = settings.sac
        super().__init__(
            SacPolicy,  # type: ignore[arg-type]
            rollouts,
            learning_rate=sac.critic_rate,
            learning_starts=0,
            batch_size=sac.batch_size,
            tau=sac.tau,
            gamma=sac.gamma,
            gradient_steps=sac.updates,
            ent_coef=f"auto_{sac.initial_temperature}",
            target_entropy=sac.target_entropy,
            policy_kwargs={"pilot": pilot, "settings": settings},
            device=pilot.device,
            _init_setup_model=False,
        )
        self.replay_buffer = experience.replay  # type: ignore[assignment]
        self._setup_model()
        self.set_logger(Logger(None, []))
        self._rollouts, self._experience = rollouts, experience
        self._settings, self._log = settings, log
        self._optimiser = self.policy.actor_optimiser(sac.actor_rate)
        self._critic_optimiser = torch.optim.Adam(
            self.critic.parameters(), sac.critic_rate, fused=True
        )

    @property
    def parts(self) -> Parts:
        assert self.log_ent_coef is not None and self.ent_coef_optimizer
        return {
            "critic": self.critic,
            "critic_target": self.critic_target,
            "temperature": self._temperature,
            "temperature_optimiser": self.ent_coef_optimizer,
            "actor_optimiser": self._optimiser,
            "critic_optimiser": self._critic_optimiser,
            "learner": Fields(self, "num_timesteps", "_last_obs"),
        }

    def _setup_model(self) -> None:
        super()._setup_model()
        assert self.log_ent_coef is not None
        self.ent_coef_optimizer = torch.optim.Adam(
            [self.log_ent_coef], self.lr_schedule(1), fused=True
        )
        self._temperature = torch.nn.Module()  # through which a checkpoint loads it in place
        self._temperature.register_buffer("logarithm", self.log_ent_coef.detach())

    def play_round(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.learn(self.n_envs, reset_num_timesteps=False)

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> RolloutReturn:
        """Finish the step that is under way and start the next, which runs during the update."""
        if not self.num_timesteps:
            self._start_step()
        self._last_obs, _, dones, _ = self._rollouts.step_wait()
        self.num_timesteps += self.n_envs
        self._start_step()
        return RolloutReturn(self.n_envs, int(dones.sum()), continue_training=True)

    @torch.no_grad()
    def _start_step(self) -> None:
        assert isinstance(self._last_obs, dict)
        actions = self.actor(self.policy.pilot.inputs(tensors(self._last_obs, self.device)))
        noise = self._settings.sac.noise * self._rollouts.exploration()
        self._rollouts.step_async((actions.cpu().numpy() + noise).clip(-1, 1))

    def train(self, gradient_steps: int, batch_size: int = 64) -> None:
        keys, reach = self._rollouts.keys, self._settings.sac.n_steps
        for _ in range(gradient_steps):
            self.update(
                self._experience.transitions(batch_size, keys, self._rng, self.gamma, reach)
            )

    def update(self, batch: Transitions) -> None:
        """One step of SAC (Haarnoja et al., 2018)."""
        observation = tensors(batch.observations, self.device)
        inputs, critic_inputs = self.policy.inputs(observation)
        actions, log_prob = self.actor.action_log_prob(inputs)
        temperature = self._update_temperature(log_prob)
        critic_loss = self._update_critic(critic_inputs, batch, temperature)

        self.critic.requires_grad_(False)
        values = torch.cat(self.critic(critic_inputs.detach(), actions), 1).min(1).values
        self.critic.requires_grad_(True)
        loss, figures = self.policy.guided(
            (temperature * log_prob - values).mean(), inputs, observation
        )
        loss.backward()
        self._optimiser.step(self.num_timesteps / self._settings.steps)

        polyak_update(self.critic.parameters(), self.critic_target.parameters(), self.tau)
        self._log.record({**figures, "critic_loss": critic_loss, "temperature": temperature})

    def _update_temperature(self, log_prob: Tensor) -> Tensor:
        assert self.log_ent_coef is not None and self.ent_coef_optimizer
        temperature = self.log_ent_coef.detach().exp()
        self.log_ent_coef.grad = -(log_prob.detach() + float(self.target_entropy)).mean()[None]
        self.ent_coef_optimizer.step()
        return temperature[0]

    def _update_critic(self, inputs: Tensor, batch: Transitions, temperature: Tensor) -> Tensor:
        actions, rewards, discounts = (torch.from_numpy(a).to(self.device) for a in batch[1:4])
        with torch.no_grad():
            for_actor, for_critic = self.policy.inputs(tensors(batch.successors, self.device))
            next_actions, log_prob = self.actor.action_log_prob(for_actor)
            values = torch.cat(self.critic_target(for_critic, next_actions), 1).min(1).values
            target = (rewards + discounts * (values - temperature * log_prob))[:, None]
        errors = [functional.mse_loss(value, target) for value in self.critic(inputs, actions)]
        loss = torch.stack(errors).sum() / 2
        self._critic_optimiser.zero_grad()
        loss.backward()
        self._critic_optimiser.step()
        return loss.detach()
