"""Estimates a training run's memory and disk, in bytes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.processes import simulating_cores
from vitacgen_cli.core.room import PROCESS_BYTES, require_memory
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.learning.drill_pool import CAPACITY
from vitacgen_cli.learning.layers import parameter_count
from vitacgen_cli.observation.context import CONTEXT_SIZE
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.spaces import image_gap

Network = TypeVar("Network", bound=nn.Module)

_PARAMETER_BYTES = 28  # the weight, its gradient, two moments, the best copy and a checkpoint's
_VGG_VALUES = 2 * 448  # that the perceptual loss keeps for each pixel
_ENV_BYTES = 25e6


@dataclass(frozen=True)
class Needs:
    parameters: int
    activations: float  # values kept for one backward pass
    stored: float  # bytes of frames, which checkpoints hold too
    other: float

    def memory(self, device: torch.device) -> float:
        network = _PARAMETER_BYTES * self.parameters + 4 * self.activations
        return 3 * PROCESS_BYTES + self.other + self.stored + network * (device.type == "cpu")

    @property
    def disk(self) -> float:
        return 2 * _PARAMETER_BYTES * self.parameters + 1.5 * self.stored


def built(make: Callable[[], Network]) -> Network:
    """Make a network, unless its weights alone would exhaust the memory."""
    with torch.device("meta"):
        count = parameter_count(make())
    require_memory(f"A network of {count:,} parameters", _PARAMETER_BYTES * count)
    return make()


def generator_needs(network: VTGen, recipe: Recipe, steps: int) -> Needs:
    settings, shown = recipe.generator, recipe.observation
    rgb = torch.zeros(1, shown.size, shown.size, shown.frames, shown.channels, dtype=torch.uint8)
    values = _activations(network, rgb, torch.zeros(1, CONTEXT_SIZE))
    values += _VGG_VALUES * shown.touch_size**2 * bool(settings.perceptual_weight)
    window, drilled = rgb.numel() + shown.touch_size**2, bool(settings.drills.batch)
    other = settings.validation_frames * window + 4 * CONTEXT_SIZE * steps
    return Needs(
        parameter_count(network),
        values * (settings.batch_size + settings.drills.batch),
        CAPACITY * window * drilled,
        other + PROCESS_BYTES * simulating_cores() * drilled,
    )


def policy_needs(pilot: Pilot, senses: Senses) -> Needs:
    settings, drilled = senses.policy, bool(senses.policy.drills.batch)
    images = {
        k: torch.zeros(1, *shape, dtype=torch.uint8) for k, shape in senses.image_shapes.items()
    }
    values = _activations(pilot.perception, images | {"context": torch.zeros(1, CONTEXT_SIZE)})
    window = sum(image.numel() for image in images.values())
    frame = sum(image[..., 0, :].numel() for image in images.values()) / image_gap(senses)
    reinforced = getattr(settings, settings.algorithm).batch_size * bool(settings.network.features)
    other = frame * settings.guidance.demonstration_steps + _ENV_BYTES * settings.envs
    if settings.algorithm == "ppo" and reinforced:
        other += 2 * window * settings.ppo.horizon * settings.envs
    return Needs(
        parameter_count(pilot),
        values * max(settings.batch_size + settings.drills.batch, reinforced),
        frame * min(settings.replay_steps, settings.steps) + CAPACITY * window * drilled,
        other + PROCESS_BYTES * simulating_cores() * (1 + drilled),
    )


@torch.no_grad()
def _activations(network: nn.Module, *inputs: Any) -> int:
    sizes: list[int] = []

    def count(module: nn.Module, arguments: Any, output: Tensor) -> None:
        sizes.append(output.numel())

    leaves = [module for module in network.modules() if not list(module.children())]
    hooks = [
        m.register_forward_hook(count) for m in leaves if not isinstance(m, nn.ReLU | nn.Identity)
    ]
    network.eval()(*inputs)
    for hook in hooks:
        hook.remove()
    return sum(sizes)
