"""The rasteriser: which face is nearest at each sample. It serves colour, shadow and touch.

A view is a 4 x 4 matrix from the scene to (column, row, nearness, 1) x w. Nearness is linear across
a face on the screen. Only what is behind the near plane, where it is 1, is drawn.
"""

import math

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled, inlined
from vitacgen_cli.core.triples import dot, transformed
from vitacgen_cli.render.geometry import Geometry
from vitacgen_cli.render.lane_memory import append, load_rows, store_rows
from vitacgen_cli.render.lanes import LANES, Lanes, counting, maximum
from vitacgen_cli.render.outlines import BOTTOM, outline
from vitacgen_cli.render.spans import draw_face, spans_for


@compiled
def rasterise(
    geometry: Geometry,
    first: int,
    poses: Array,
    view: Array,
    size: tuple[int, int],
    stagger: float,
    face_mask: int,
) -> tuple[Array, Array, Array]:
    """Draw the meshes from `first` on, at a width and a height. Faces are numbered from 1.

    Even rows are sampled `stagger` to the left of their columns, and odd rows as far to the right.
    Returns the samples, whose rows go on past the width; the vertices in the view, each followed
    by its column and row (V x 8); and the indices of the faces that may show, in order.
    """
    vertices, faces, _, starts, frames, spheres = geometry
    if not (_finite(poses) and _finite(view)):
        raise ValueError("Cannot draw with a pose or a camera that is not finite.")
    width, height = size
    samples = np.zeros((height, (width + 15) // 16 * 16 + LANES), np.int32)
    clip, matrix = np.empty_like(vertices), np.empty((4, 4), np.float32)
    drawn, count = np.empty(faces.shape[1], np.int32), 0
    table, spans = np.empty((BOTTOM + 1, LANES), np.float32), spans_for(height)
    for mesh in range(first, len(frames)):
        if mesh == first or frames[mesh] != frames[mesh - 1]:
            _multiply(view, poses[frames[mesh]], matrix)
        if _out_of_sight(matrix, spheres[mesh], width, height):
            continue
        for vertex in range(starts[mesh, 0], starts[mesh + 1, 0], LANES):
            store_rows(clip, vertex, _projected(vertices, vertex, matrix))
        for group in range(starts[mesh, 1], starts[mesh + 1, 1], LANES):
            index = group + counting()
            showing = outline(clip, faces, group, index < starts[mesh + 1, 1], size, table)
            before, count = count, append(drawn, count, index, showing)
            for face in drawn[before:count]:
                column = table[:, np.uint64(face - group)]
                draw_face(column, face + 1, face_mask, width, stagger, spans, samples)
    return samples, clip, drawn[:count]


def depths(
    geometry: Geometry, first: int, poses: Array, view: Array, size: tuple[int, int]
) -> Array:
    """The samples alone, on a plain grid and with no faces' numbers."""
    return rasterise(geometry, first, poses, view, size, 0.0, 0)[0]


@inlined
def _multiply(view: Array, pose: Array, product: Array) -> None:
    for i in range(4):
        for j in range(4):
            turned = dot((view[i, 0], view[i, 1], view[i, 2]), (pose[0, j], pose[1, j], pose[2, j]))
            product[i, j] = turned + view[i, 3] * pose[3, j]


@inlined
def _finite(values: Array) -> bool:
    """By the exponent's bits, as fast maths assumes the answer to `isfinite`."""
    worst = 0
    for value in values.flat:
        worst = max(worst, int(np.float64(value).view(np.int64) >> 52) & 0x7FF)
    return worst < 0x7FF


@inlined
def _out_of_sight(matrix: Array, sphere: Array, width: int, height: int) -> bool:
    for axis, sign, limit in ((0, 1, 1), (0, -1, width), (1, 1, 1), (1, -1, height)):
        distance, length = sign * matrix[axis, 3] + limit * matrix[3, 3], 0.0
        for i in range(3):
            slope = sign * matrix[axis, i] + limit * matrix[3, i]
            distance += slope * sphere[i]
            length += slope * slope
        if distance < -sphere[3] * math.sqrt(length):
            return True
    return False


@inlined
def _projected(vertices: Array, first: int, matrix: Array) -> tuple[Lanes, ...]:
    place = load_rows(vertices, first)[:3]
    x, y, z = transformed(matrix, place, True)
    w = dot(place, (matrix[3, 0], matrix[3, 1], matrix[3, 2])) + matrix[3, 3]
    shrink = 1 / maximum(w, 1e-9)
    return x, y, z, w, x * shrink, y * shrink, w, w
