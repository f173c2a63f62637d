"""What an agent knows beside images: how it views the tool, the tool's motion, and the path ahead.

Nothing here depends on the object. Values are scaled to be of order one.
"""

import cmath
import math
from typing import Protocol

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.camera import Camera
from vitacgen_cli.core.jit import compiled
from vitacgen_cli.task.actions import SPEED, YAW_RATE
from vitacgen_cli.task.paths import PushPath, line_length, nearest_station, point_at
from vitacgen_cli.task.scene import STEP_SECONDS

_ROUTE_POINTS, _ROUTE_SPACING, _ROUTE_SCALE = 6, 0.032, 0.02

VIEW = slice(0, 4)
MOTION = slice(VIEW.stop, VIEW.stop + 2)  # sideways and turning, since the last step
COURSE = slice(MOTION.stop, MOTION.stop + 3 + 2 * _ROUTE_POINTS)
CONTEXT_SIZE = COURSE.stop

_BLUR = np.zeros(CONTEXT_SIZE, np.float32)
_BLUR[VIEW] = (0.04, 0.04, 0.12, 0.04)


class Setup(Protocol):
    """What stays the same through an episode."""

    @property
    def path(self) -> PushPath: ...
    @property
    def camera(self) -> Camera: ...
    @property
    def tool_height(self) -> float: ...


def context(tcps: Array, steps: Array, setup: Setup) -> Array:
    """The context (len(steps) x CONTEXT_SIZE) at some steps, given the tool's poses from step 0."""
    return context_at(tcps[steps], tcps[np.maximum(steps - 1, 0)], steps, setup)


def context_at(now: Array, before: Array, steps: Array, setup: Setup) -> Array:
    """The same, given only the poses at those steps and one step earlier."""
    rows = np.empty((len(steps), CONTEXT_SIZE), np.float32)
    rows[:, VIEW] = view_context(now, setup.camera, setup.tool_height)
    for index, step in enumerate(steps.tolist()):
        write_course(now[index], before[index], 1, step, setup.path.line, rows[index, VIEW.stop :])
    return rows


@compiled
def write_course(now: Array, before: Array, gap: int, step: int, line: Array, out: Array) -> None:
    """Fill in MOTION and COURSE, from two poses of the tool that are `gap` steps apart."""
    tool, to_tool = complex(now[0], now[1]), cmath.rect(1.0, -now[2])
    station, seconds = nearest_station(line, tool), gap * STEP_SECONDS
    out[0] = 2 * ((tool - complex(before[0], before[1])) * to_tool).imag / (SPEED * seconds)
    out[1] = 2 * (now[2] - before[2]) / (YAW_RATE * seconds)
    out[2] = min(step / 80, 1)
    out[3] = now[2] / 0.3
    out[4] = min((line_length(line) - station) / 0.1, 2)
    for index in range(_ROUTE_POINTS):
        ahead = index * _ROUTE_SPACING
        point = ((point_at(line, station + ahead) - tool) * to_tool - ahead) / _ROUTE_SCALE
        out[5 + 2 * index], out[6 + 2 * index] = point.real, point.imag


def view_context(tcps: Array, camera: Camera, tool_height: float) -> Array:
    """For each pose of the tool: the camera's bearing and elevation from it, and its height."""
    eye_x, eye_y, eye_z = camera.position.tolist()
    height, rows = tool_height / 0.01 - 3, []
    for x, y, yaw in tcps.tolist():
        distance, bearing = cmath.polar(complex(eye_x - x, eye_y - y) * cmath.rect(1, -yaw))
        elevation = (math.atan2(eye_z, distance) - 0.73) / 0.15
        rows.append((math.cos(bearing) / 0.3, (math.sin(bearing) + 1) / 0.3, elevation, height))
    return np.array(rows, np.float32).reshape(-1, VIEW.stop)


def blurred(contexts: Array, rng: np.random.Generator) -> Array:
    """For training: with noise too small to mislead, but enough to hide which episode this is."""
    return contexts + _BLUR * rng.standard_normal(contexts.shape, np.float32)
