"""A few control steps of the quasi-static model, as an operation that torch can differentiate."""

import cmath
import math
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.context import COURSE, MOTION, write_course
from vitacgen_cli.observation.located import HIDDEN, POSE, pose, secrets
from vitacgen_cli.sim.tiers import SLIDE_PER_STEP, SLIDE_STEPS
from vitacgen_cli.task.actions import SPEED
from vitacgen_cli.task.paths import line_length, nearest_station, point_at
from vitacgen_cli.task.scene import STEP_SECONDS
from vitacgen_cli.tuning.push_model import Pose, Shape, advance, contact

STRIDE = 4  # control steps in one step of the model

# A stride takes a state (x, y and yaw of the tool, then of the centre of mass) and an action. It
# gives the next state, the memory's news, the course, the hidden values, and the object's place:
# its distance from the path, how much of the path is left, and the contact's slant.
STATE = 6
OUTPUTS = (STATE, POSE + MOTION.stop - MOTION.start, COURSE.stop - COURSE.start, HIDDEN, 3)
_SIZE = sum(OUTPUTS)
_SECRETS = _SIZE - 3 - HIDDEN
_NUDGES = np.array([1e-5, 1e-5, 1e-4, 1e-5, 1e-5, 1e-4, 1e-2, 1e-2])
_UNITS = torch.tensor([0.02, 0.02, 0.3, 0.02, 0.02, 0.3, 1, 1])
_STEEPEST = 10.0


class Stride(torch.autograd.Function):
    @staticmethod
    def forward(record: Any, inputs: Tensor, starts: Array, step: int) -> Tensor:
        """At step 0 nothing moves: the outputs describe the start."""
        outputs, slopes = _strides(inputs.detach().numpy(), starts, step, inputs.requires_grad)
        record.slopes = torch.from_numpy(slopes)
        return torch.from_numpy(outputs)

    @staticmethod
    def backward(record: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        gradient = (record.slopes * gradient[:, None]).sum(2)
        # A push that is out of control is unstable, and its gradient would drown all the others.
        steepness = (gradient * _UNITS).norm(dim=1, keepdim=True)
        return gradient * (_STEEPEST / steepness.clamp(min=_STEEPEST)), None, None


@njit(fastmath=True)
def _strides(inputs: Array, starts: Array, step: int, differentiate: bool) -> tuple[Array, Array]:
    """The outputs, and their slopes by finite differences."""
    outputs = np.empty((len(inputs), _SIZE), np.float32)
    slopes = np.empty((len(inputs), len(_NUDGES) * differentiate, _SIZE), np.float32)
    values, plain, nudged = np.empty(len(_NUDGES)), np.empty(_SIZE), np.empty(_SIZE)
    for row in range(len(inputs)):
        values[:] = inputs[row]
        _stride(values, starts[row], step, plain)
        outputs[row] = plain
        for column in range(slopes.shape[1]):
            values[column] += _NUDGES[column]
            _stride(values, starts[row], step, nudged)
            values[column] = inputs[row, column]
            for index in range(_SIZE):
                slopes[row, column, index] = (nudged[index] - plain[index]) / _NUDGES[column]
    return outputs, slopes


@njit(fastmath=True)
def _stride(values: Array, start: Any, step: int, out: Array) -> None:
    heading, turned = cmath.rect(1.0, values[2]), cmath.rect(1.0, values[5])
    sliding = min(step - start["slide_start"], SLIDE_STEPS) - max(
        step - start["slide_start"] - STRIDE, 0
    )
    slide = 1j * heading * start["slide"] * SLIDE_PER_STEP * max(sliding, 0)
    now = Pose(
        complex(values[0], values[1]), heading, complex(values[3], values[4]) + slide, turned
    )
    if step:
        cone = complex(1, start["pad_friction"]) / math.sqrt(1 + start["pad_friction"] ** 2)
        shape = Shape(start["arc"], start["gyration"], cone)
        now = advance(now, shape, values[6], values[7], STRIDE * STEP_SECONDS * SPEED)
    out[0], out[1], out[3], out[4] = now.tool.real, now.tool.imag, now.weight.real, now.weight.imag
    out[2] = values[2] + (now.heading * heading.conjugate()).imag
    out[5] = values[5] + (now.turned * turned.conjugate()).imag
    write_course(out, values, STRIDE, step, start["line"], out[STATE + POSE :])
    _observe(now, start, out)


@njit(fastmath=True)
def _observe(now: Pose, start: Any, out: Array) -> None:
    to_tool, line = now.heading.conjugate(), start["line"]
    centre = now.weight + start["centre"] * now.turned
    slant = cmath.phase(contact((now.weight + start["arc"] * now.turned - now.tool) * to_tool)[1])
    for index, value in enumerate(
        pose((centre - now.tool) * to_tool, slant, start["surface_radius"])
    ):
        out[STATE + index] = value
    for index, value in enumerate(secrets((now.weight - centre) * to_tool, start["pad_friction"])):
        out[_SECRETS + index] = value
    station = nearest_station(line, centre)
    miss = centre - point_at(line, station)
    out[-3] = math.sqrt(miss.real**2 + miss.imag**2 + 1e-7)
    out[-2], out[-1] = line_length(line) - station, slant
