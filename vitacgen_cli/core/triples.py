"""Vectors of three, as tuples, for compiled code. Their entries may be numbers or lanes."""

from typing import TypeAlias

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import inlined

Triple: TypeAlias = tuple[float, float, float]


@inlined
def cross(p: Triple, q: Triple) -> Triple:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@inlined
def dot(p: Triple, q: Triple) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@inlined
def transformed(matrix: Array, vector: Triple, is_point: bool) -> Triple:
    """The first three rows of a matrix, times a point or a direction."""
    w = np.float32(is_point)
    return (
        dot(vector, (matrix[0, 0], matrix[0, 1], matrix[0, 2])) + matrix[0, 3] * w,
        dot(vector, (matrix[1, 0], matrix[1, 1], matrix[1, 2])) + matrix[1, 3] * w,
        dot(vector, (matrix[2, 0], matrix[2, 1], matrix[2, 2])) + matrix[2, 3] * w,
    )
