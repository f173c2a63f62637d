"""How the teacher guides the actor: as its starting point, and as a term in its loss.

The teacher is shown the policy's own memory and nothing hidden, so the actor can always follow it.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitacgen_cli.observation.context import COURSE
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.settings import PolicyNetwork
from vitacgen_cli.teacher.network import OBSERVED, WIDTHS, layers

_LOG_DEVIATION = -3.0  # of SAC's own noise at the start, or its first pushes would be random


class Teacher(nn.Sequential):
    def __init__(self) -> None:
        super().__init__()
        for index, (weight, bias) in enumerate(layers()):
            told = torch.tensor(weight if index else weight[:, :OBSERVED])
            layer = nn.Linear(told.shape[1], len(told))
            layer.load_state_dict({"weight": told, "bias": torch.tensor(bias)})
            self.extend([layer, nn.ReLU() if index < len(WIDTHS) else nn.Tanh()])
        self.requires_grad_(False)

    def loss(self, actions: Tensor, observation: Mapping[str, Tensor]) -> Tensor:
        inputs = torch.cat([observation["memory"].flatten(1), observation["context"][:, COURSE]], 1)
        return functional.mse_loss(actions, self(inputs))


@torch.no_grad()
def start_as_teacher(pilot: Pilot, settings: PolicyNetwork) -> None:
    """Copy the teacher into the actor, if it has the teacher's shape. Features start unread."""
    if not settings.memory or settings.course or settings.head != WIDTHS:
        return
    *ours, deviation = (m for m in pilot.actor.modules() if isinstance(m, nn.Linear))
    theirs = (module for module in Teacher() if isinstance(module, nn.Linear))
    for layer, taught in zip(ours, theirs, strict=True):
        layer.weight.zero_()[:, : taught.in_features] = taught.weight
        layer.bias.copy_(taught.bias)
    deviation.weight.zero_()
    deviation.bias.fill_(_LOG_DEVIATION)
