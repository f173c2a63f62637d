"""All that a saved policy holds: the perception and the actor."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.sac.policies import Actor
from torch import Tensor, nn

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.learning.layers import mlp
from vitacgen_cli.learning.rows import tensors
from vitacgen_cli.observation.context import COURSE
from vitacgen_cli.observation.memory import MEMORY_SHAPE, remember
from vitacgen_cli.policy.perception import Perception
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.settings import PolicyNetwork
from vitacgen_cli.policy.spaces import action_space


def head_arguments(size: int, settings: PolicyNetwork) -> dict[str, Any]:
    """For Stable-Baselines3's actor or critic, on a flat input."""
    return {
        "observation_space": spaces.Box(-np.inf, np.inf, (size,)),
        "action_space": action_space(),
        "net_arch": list(settings.head),
        "features_extractor": nn.Identity(),
        "features_dim": size,
    }


class Pilot(nn.Module):
    """It is in evaluation mode, except while `Lessons` updates the perception."""

    def __init__(self, senses: Senses) -> None:
        super().__init__()
        self._settings = settings = senses.policy.network
        self.perception = Perception(senses)
        course = COURSE.stop - COURSE.start
        self.course = mlp(course, settings.course)
        remembered = math.prod(MEMORY_SHAPE) * settings.memory
        self.size = remembered + (course, *settings.course)[-1] + settings.features
        self.actor = Actor(**head_arguments(self.size, settings))
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.actor.device

    def inputs(self, observation: Mapping[str, Tensor], features: Tensor | None = None) -> Tensor:
        """What the actor reads. The perception runs only if its features are needed."""
        parts = [observation["memory"].flatten(1)] * self._settings.memory
        parts.append(self.course(observation["context"][:, COURSE]))
        if self._settings.features:
            parts.append(self.perception(observation).features if features is None else features)
        return torch.cat(parts, 1)

    def likeliest(self, inputs: Tensor) -> Tensor:
        return self.actor.mu(self.actor.latent_pi(inputs)).tanh()

    @torch.inference_mode()
    def watch(
        self, observation: Mapping[str, Array], memories: Array, steps: Array
    ) -> tuple[Array, Tensor]:
        """The memories brought up to these steps, and the features seen at them."""
        percept = self.perception(tensors(observation, self.device))
        estimates = percept.estimate.cpu().numpy()
        return remember(memories, estimates, observation["context"], steps), percept.features

    @torch.inference_mode()
    def act(
        self, observation: Mapping[str, Array], memories: Array, steps: Array
    ) -> tuple[Array, Array]:
        """The likeliest actions at these steps, and the memories brought up to them."""
        memories, features = self.watch(observation, memories, steps)
        known = tensors({"memory": memories, "context": observation["context"]}, self.device)
        return self.likeliest(self.inputs(known, features)).cpu().numpy(), memories
