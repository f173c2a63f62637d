"""The rasteriser: which face is nearest at each sample. It serves colour, shadow and touch.

A view is a 4 x 4 matrix from the scene to (column, row, nearness, 1) x w. Nearness is linear across
a face on the screen. Only what lies between 0 (far) and 1 (the near plane) is drawn.

A sample is one integer with the nearness above the face's index, so the depth test is a maximum.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.render.jit import Int, Triple, compiled, cross, dot, inlined
from vitacgen_cli.render.mesh import Mesh

FACE_BITS = 24
FACE_MASK = (1 << FACE_BITS) - 1
EMPTY = FACE_MASK  # no face, infinitely far
NEAREST = float(1 << 56)  # the sample of nearness 1

_DEPTH_STEPS = NEAREST / (1 << FACE_BITS)
_OVERLAP = 1e-6  # samples by which faces grow, so that rounding opens no crack between them

Sides = tuple[Triple, Triple, Triple]


class Geometry(NamedTuple):
    """Meshes packed end to end."""

    vertices: Array  # V x 8: position, normal and texture coordinates
    faces: Array  # F x 3
    meshes: Array  # F: the mesh of each face
    starts: Array  # (M + 1) x 2: each mesh's first vertex and first face
    frames: Array  # M: which pose moves each mesh
    spheres: Array  # M x 4: the centre and radius of a ball around each mesh


def pack(meshes: Sequence[Mesh], frames: Sequence[int]) -> Geometry:
    starts = np.cumsum([(0, 0), *((len(mesh.vertices), len(mesh.faces)) for mesh in meshes)], 0)
    vertices = np.empty((starts[-1, 0], 8), np.float32)
    faces = np.empty((starts[-1, 1], 3), np.uint32)
    for mesh, (vertex, face) in zip(meshes, starts.tolist(), strict=False):
        rows = vertices[vertex : vertex + len(mesh.vertices)]
        rows[:, :3], rows[:, 3:6], rows[:, 6:] = mesh.vertices, mesh.normals, mesh.uv
        faces[face : face + len(mesh.faces)] = mesh.faces + vertex
    low, high = (f.reduceat(vertices[:, :3], starts[:-1, 0]) for f in (np.minimum, np.maximum))
    return Geometry(
        vertices,
        faces,
        np.arange(len(meshes), dtype=np.uint32).repeat(np.diff(starts[:, 1])),
        starts,
        np.array(frames),
        np.column_stack([low + high, np.linalg.norm(high - low, axis=1)]) / 2,
    )


@compiled
def rasterise(
    geometry: Geometry, first: int, poses: Array, view: Array, stagger: float, samples: Array
) -> Array:
    """Fill `samples` with the meshes from `first` on. Returns the vertices in the view (V x 4).

    Even rows are sampled `stagger` to the left of their columns, and odd rows as far to the right.
    """
    vertices, faces, _, starts, frames, spheres = geometry
    if not (_finite(poses) and _finite(view)):
        raise ValueError("Cannot draw with a pose or a camera that is not finite.")
    height, width = samples.shape
    samples.reshape(-1)[:] = EMPTY
    clip = np.empty((len(vertices), 4))
    screen = np.empty((len(vertices), 2))
    matrix = np.empty((4, 4))
    spans = np.empty((3, height), np.int64)
    for mesh in range(first, len(frames)):
        for i in range(4):
            for j in range(4):
                matrix[i, j] = 0.0
                for k in range(4):
                    matrix[i, j] += view[i, k] * poses[frames[mesh], k, j]
        if _out_of_sight(matrix, spheres[mesh], width, height):
            continue
        for v in range(np.uint64(starts[mesh, 0]), np.uint64(starts[mesh + 1, 0])):
            x, y, z = vertices[v, 0], vertices[v, 1], vertices[v, 2]
            for i in range(4):
                clip[v, i] = matrix[i, 0] * x + matrix[i, 1] * y + matrix[i, 2] * z + matrix[i, 3]
            shrink = 1 / max(clip[v, 3], 1e-9)
            screen[v, 0], screen[v, 1] = clip[v, 0] * shrink, clip[v, 1] * shrink
        for face in range(np.uint64(starts[mesh, 1]), np.uint64(starts[mesh + 1, 1])):
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            top = np.ceil(max(min(screen[a, 1], screen[b, 1], screen[c, 1]) - _OVERLAP, 0.0))
            bottom = min(max(screen[a, 1], screen[b, 1], screen[c, 1]), height - 1.0)
            left = min(screen[a, 0], screen[b, 0], screen[c, 0])
            right = max(screen[a, 0], screen[b, 0], screen[c, 0])
            if min(clip[a, 3], clip[b, 3], clip[c, 3]) <= 1e-9:
                top, bottom = 0.0, height - 1.0
            elif (top > bottom) | (left > width) | (right < -1):
                continue
            sides, facing = edges(clip, a, b, c)
            if facing > 1e-12:
                nearness = plane(sides, facing, clip[a, 2], clip[b, 2], clip[c, 2])
                rows = int(bottom) + 1 - int(top)
                _find_spans(sides, nearness, int(top), rows, width, stagger, spans)
                _fill(samples, np.int64(face), nearness[0], int(top), rows, spans)
    return clip


@inlined
def edges(clip: Array, a: int, b: int, c: int) -> tuple[Sides, float]:
    """The line opposite each corner, positive inside, and a number that is positive from the front.

    These need no division by w, so they hold for a face that reaches behind the camera.
    """
    p = clip[a, 0], clip[a, 1], clip[a, 3]
    q = clip[b, 0], clip[b, 1], clip[b, 3]
    r = clip[c, 0], clip[c, 1], clip[c, 3]
    first = cross(r, q)
    return (first, cross(p, r), cross(q, p)), dot(first, p)


@inlined
def plane(sides: Sides, facing: float, a: float, b: float, c: float) -> Triple:
    """The linear function of (column, row, 1) that interpolates a, b and c, divided by w."""
    (e, f, g), scale = sides, 1 / facing
    return (
        (a * e[0] + b * f[0] + c * g[0]) * scale,
        (a * e[1] + b * f[1] + c * g[1]) * scale,
        (a * e[2] + b * f[2] + c * g[2]) * scale,
    )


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
def _limits(line: Triple) -> tuple[float, float, float]:
    """A line's slope in columns per row, and its column in row 0 as a start and as an end."""
    a, b, c = line
    scale = -1 / (a if abs(a) > 1e-9 * abs(b) + 1e-30 else 1e-9 * abs(b) + 1e-30)
    column = (c + _OVERLAP * (abs(a) + abs(b))) * scale
    return b * scale, column if scale < 0 else -1e99, column if scale > 0 else 1e99


@inlined
def _find_spans(
    sides: Sides, nearness: Triple, top: int, rows: int, width: int, stagger: float, spans: Array
) -> None:
    """For each row of a face: its first column, the one after its last, and its first depth.

    Kept apart from `_fill`, this loop has no branch, so the processor takes many rows at once.
    """
    across, down, base = nearness
    slope0, start0, end0 = _limits(sides[0])
    slope1, start1, end1 = _limits(sides[1])
    slope2, start2, end2 = _limits(sides[2])
    slope3, start3, end3 = _limits((-across, -down, 1 - base))  # the near plane
    for i in range(np.uint64(rows)):
        row = top + np.int64(i)
        shift = stagger if row & 1 else -stagger
        x0, x1, x2, x3 = slope0 * row, slope1 * row, slope2 * row, slope3 * row
        start = np.ceil(max(x0 + start0, x1 + start1, x2 + start2, x3 + start3, shift) - shift)
        end = np.floor(min(x0 + end0, x1 + end1, x2 + end2, x3 + end3) - shift)
        spans[0, i], spans[1, i] = min(start, width), min(max(end + 1, 0.0), width)
        spans[2, i] = (across * (start + shift) + down * row + base) * _DEPTH_STEPS


@inlined
def _fill(samples: Array, face: Int, across: float, top: int, rows: int, spans: Array) -> None:
    step = np.int64(min(max(across, -1.0), 1.0) * _DEPTH_STEPS) << FACE_BITS
    for i in range(np.uint64(rows)):
        row, sample = np.uint64(top) + i, spans[2, i] << FACE_BITS | face
        for column in range(np.uint64(spans[0, i]), np.uint64(spans[1, i])):
            samples[row, column] = max(samples[row, column], sample)
            sample += step
