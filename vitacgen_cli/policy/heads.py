"""What SAC and PPO share: the critic's input, the actor's optimiser and the teacher's term."""

import math
from collections.abc import Mapping

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from vitacgen_cli.learning.optimiser import Optimiser
from vitacgen_cli.learning.settings import OptimiserSettings
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.settings import PolicySettings
from vitacgen_cli.policy.teaching import Teacher

_PRIVILEGED_KEYS = ("privileged", "memory", "context")


class PilotPolicy(BasePolicy):
    """One perception serves actor and critic. Stock SAC would run it five times an update."""

    def __init__(
        self,
        observation_space: spaces.Dict,
        action_space: spaces.Box,
        lr_schedule: object,
        use_sde: bool,
        pilot: Pilot,
        settings: PolicySettings,
    ) -> None:
        super().__init__(observation_space, action_space)
        self.pilot, self.settings = pilot, settings
        self.teacher = Teacher() if settings.guidance.teacher_weight else None
        shapes = [observation_space[key].shape or () for key in _PRIVILEGED_KEYS]
        privileged = settings.guidance.privileged_critic
        self.add_critic(sum(map(math.prod, shapes)) if privileged else pilot.size)

    def add_critic(self, size: int) -> None:
        raise NotImplementedError

    def inputs(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The actor's and the critic's. The critic trains the perception if it reads it."""
        inputs = self.pilot.inputs(observation)
        if self.settings.guidance.privileged_critic:
            return inputs, torch.cat([observation[key].flatten(1) for key in _PRIVILEGED_KEYS], 1)
        return inputs.detach(), inputs

    def guided(
        self, loss: Tensor, inputs: Tensor, observation: Mapping[str, Tensor]
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The actor's loss with the teacher's term added, and both for the log."""
        figures = {"actor_loss": loss.detach()}
        if self.teacher is None:
            return loss, figures
        term = self.teacher.loss(self.pilot.likeliest(inputs), observation)
        weight = self.settings.guidance.teacher_weight
        return loss + weight * term, figures | {"teacher_loss": term.detach()}

    def actor_optimiser(self, rate: float, *more: nn.Parameter) -> Optimiser:
        anneal = self.settings.optimiser.anneal
        adam = OptimiserSettings(kind="adam", rate=rate, weight_decay=0, anneal=anneal)
        return Optimiser([*self.pilot.parameters(), *more], adam)

    def _predict(self, observation: Mapping[str, Tensor], deterministic: bool = True) -> Tensor:  # type: ignore[override]
        return self.pilot.likeliest(self.pilot.inputs(observation))
