"""Rigid transforms as 4 x 4 matrices, and points in the plane as complex numbers x + iy."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vitacgen_cli.core.arrays import Array

_IDENTITY = np.eye(4)


def transform(rotation: ArrayLike | None = None, position: ArrayLike = (0, 0, 0)) -> Array:
    """The transform that applies a 3 x 3 rotation and then moves to `position`."""
    matrix = _IDENTITY.copy()
    if rotation is not None:
        matrix[:3, :3] = rotation
    matrix[:3, 3] = position
    return matrix


def upright(x: float, y: float, z: float, yaw: float = 0.0) -> Array:
    """The pose of a frame at (x, y, z) that is turned by `yaw` about the vertical."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]], float)


def invert(pose: Array) -> Array:
    """The inverse of a rigid transform."""
    *axes, (x, y, z) = pose[:3].T.tolist()
    return np.array([*[(a, b, c, -a * x - b * y - c * z) for a, b, c in axes], (0, 0, 0, 1.0)])


def apply(pose: Array, points: ArrayLike) -> Array:
    """Transform points (... x 3)."""
    return np.asarray(points) @ pose[:3, :3].T + pose[:3, 3]


def wrap(angle: float) -> float:
    """The same angle in [-pi, pi]."""
    return math.remainder(angle, math.tau)


def as_complex(points: Array) -> Any:
    """x + iy from the first two entries of the last axis."""
    return points[..., 0] + 1j * points[..., 1]
