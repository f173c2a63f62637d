"""Plays batches of pushes in the quasi-static model, and follows their cost's gradient.

In most pushes the teacher knows only what a policy could: a pose that is as wrong as a trained
perception's, and nothing hidden. So it learns how far to trust what it sees.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.progress import console, progress
from vitacgen_cli.learning.layers import mlp
from vitacgen_cli.learning.optimiser import Optimiser
from vitacgen_cli.learning.settings import OptimiserSettings
from vitacgen_cli.observation.located import HIDDEN, POSE
from vitacgen_cli.observation.memory import blank, freshness
from vitacgen_cli.task.scene import MAX_STEPS
from vitacgen_cli.task.scoring import THRESHOLD
from vitacgen_cli.teacher.network import OBSERVED, WIDTHS
from vitacgen_cli.tuning.starts import varied
from vitacgen_cli.tuning.stride import OUTPUTS, STATE, STRIDE, Stride

_TOLD = 0.2  # the share of pushes with the true pose and the hidden values
_STEPS = range(0, MAX_STEPS + 1, STRIDE)
# Deviations of a pose's errors: fixed for a push, drifting over 40 steps, and new at each stride.
_FIXED, _DRIFTING, _JITTER = np.array(
    [[0.05, 0.11, 0.04, 0.04], [0.06, 0.13, 0.08, 0.06], [0.03, 0.05, 0.03, 0.02]]
)
_PERSISTENCE = math.exp(-STRIDE / 40)
_LEAST_ERROR, _MOST_ERROR = 0.25, 1.2  # each push scales those deviations


class Pushes(NamedTuple):
    """Each is pushes x strides. Distances are in units of the success threshold."""

    miss: Tensor
    left: Tensor
    slant: Tensor
    commands: Tensor  # the actions before their tanh


def train_teacher(starts: Array, updates: int, size: int, rng: np.random.Generator) -> nn.Module:
    network = mlp(OBSERVED + HIDDEN, WIDTHS).append(nn.Linear(WIDTHS[-1], 2))
    optimiser = Optimiser(network.parameters(), OptimiserSettings(rate=5e-3, weight_decay=0.01))
    costs = []
    with progress("Training the teacher", updates) as advance:
        for update in range(updates):
            told = rng.random(size) < _TOLD
            total = cost(play(network, varied(starts, size, rng), told, rng)).sum()
            total.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step(update / updates)
            costs.append(total.item() / size)
            if len(costs) % 200 == 0:
                console.print(f"Mean cost: {np.mean(costs[-200:]):.3f}")
            advance(1)
    return network


def play(network: nn.Module, starts: Array, told: Array, rng: np.random.Generator) -> Pushes:
    size = len(starts)
    errors = torch.from_numpy(_errors(size, rng) * ~told[:, None])
    delay = torch.from_numpy(rng.integers(3, size=(size, 1)) / STRIDE).float()
    inputs, memory = torch.zeros(size, STATE + 2), torch.from_numpy(blank(size))
    inputs[:, 3:5] = torch.view_as_real(torch.from_numpy(starts["weight"].copy()))
    action, known, places, commands = torch.zeros(size, 2), torch.tensor(told[:, None]), [], []
    for step, error in zip(_STEPS, errors, strict=True):
        state, news, course, hidden, place = Stride.apply(inputs, starts, step).split(OUTPUTS, 1)
        kept = np.prod(1 - freshness(np.arange(max(step + 1 - STRIDE, 0), step + 1)), 0)
        memory = (news + error)[:, None].lerp(memory, torch.from_numpy(kept))
        command = network(torch.cat([memory.flatten(1), course, hidden * known], 1))
        places.append(place)
        commands.append(command)
        earlier, action = action, command.tanh()
        inputs = torch.cat([state, action.lerp(earlier, delay)], 1)
    miss, left, slant = torch.stack(places, 1).unbind(2)
    return Pushes(miss / THRESHOLD, left / THRESHOLD, slant, torch.stack(commands, 1))


def cost(pushes: Pushes) -> Tensor:
    """For each push: a softened failure, the worst and the final miss, and a little for style."""
    miss, left, slant, commands = pushes
    running = (
        left.detach().roll(1, 1).index_fill(1, torch.tensor(0), 1).cummin(1).values > 0
    ).float()
    last = running.sum(1, keepdim=True).long() - 1
    # Without this, the cheapest way never to stray is to let go of the object.
    short = left.gather(1, last)[:, 0].relu()
    final = miss.gather(1, last)[:, 0] + short
    worst = (((miss * running) ** 8).sum(1) / 4) ** (1 / 8) + short
    actions = commands.tanh()
    jerk = actions.diff(dim=1, prepend=actions[:, :1])
    effort = 0.03 * actions**2 + 0.1 * jerk**2 + 0.01 * (commands.abs() - 2).relu() ** 2
    style = effort.mean(2) + 0.1 * (miss**2).log1p() + (4 * (slant.abs() - 0.7).relu() ** 2).log1p()
    return (
        3 * (6 * (worst - 1)).sigmoid()
        + 0.4 * worst.log1p()
        + 0.25 * (1.7 * (final**2 + 0.002).sqrt()).log1p()
        + (style * running).mean(1)
    )


def _errors(size: int, rng: np.random.Generator) -> Array:
    """What is added to the memory's news (strides x size x news). The tool's motion is exact."""
    draws = rng.standard_normal((3, len(_STEPS), size, POSE), np.float32)
    draws[..., 2] = 0.6 * draws[..., 1] + 0.8 * draws[..., 2]  # slant errs with the sideways place
    fixed, drifting, jitter = draws
    for stride in range(1, len(_STEPS)):
        drifting[stride] *= math.sqrt(1 - _PERSISTENCE**2)
        drifting[stride] += _PERSISTENCE * drifting[stride - 1]
    scale = np.exp(rng.uniform(math.log(_LEAST_ERROR), math.log(_MOST_ERROR), (size, 1)))
    errors = scale * (_FIXED * fixed[0] + _DRIFTING * drifting + _JITTER * jitter)
    return np.pad(errors.astype(np.float32), ((0, 0), (0, 0), (0, OUTPUTS[1] - POSE)))
