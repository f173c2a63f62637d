"""Meshes of simple solids. Seen from outside, a texture on their sides is upright."""

import math

import numpy as np
from numpy.typing import ArrayLike

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import as_complex
from vitacgen_cli.render.mesh import Mesh, join

_SHARP = math.radians(40)  # an outline that turns by more than this has a hard edge

_BOX_NORMALS = np.array(
    [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], float
)
_BOX_UPS = np.array([(0, 0, 1)] * 4 + [(0, 1, 0)] * 2, float)
_BOX_UV = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
_BOX_CORNERS = (
    _BOX_NORMALS[:, None] / 2
    + (_BOX_UV[:, :1] - 0.5) * np.cross(_BOX_UPS, _BOX_NORMALS)[:, None]
    + (0.5 - _BOX_UV[:, 1:]) * _BOX_UPS[:, None]
).reshape(-1, 3)
_BOX_FACES = (4 * np.arange(6)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
_CUBE = Mesh(_BOX_CORNERS, _BOX_NORMALS.repeat(4, 0), np.tile(_BOX_UV, (6, 1)), _BOX_FACES)


def box(size: ArrayLike) -> Mesh:
    """A box centred on the origin, with the whole texture on each face."""
    return Mesh(_CUBE.vertices * size, _CUBE.normals, _CUBE.uv, _CUBE.faces)


def lathe(profile: ArrayLike, segments: int) -> Mesh:
    """Turn (radius, z) points, listed from bottom to top along the outside, about the z axis.

    u runs round the axis, and v along the profile from 1 at its start to 0 at its end.
    """
    points, normals, along, starts = _creased(as_complex(np.asarray(profile, float)), closed=False)
    poles = (points.real == 0) & (np.abs(normals.real) < math.sin(_SHARP / 2))
    normals[poles] = 1j * np.sign(normals[poles].imag)
    u = np.linspace(0, 1, segments + 1)
    turn = np.exp(2j * np.pi * (u % 1))

    def turned(rows: Array) -> Array:
        flat = rows.real[:, None] * turn
        return _columns(flat.real, flat.imag, rows.imag[:, None])

    faces = grid_faces(starts, segments)
    on_axis = np.repeat(points.real == 0, segments + 1)
    faces = faces[on_axis[faces].sum(1) < 2]
    return Mesh(turned(points), turned(normals), _columns(u, 1 - along[:, None]), faces)


def prism(outline: ArrayLike, height: float) -> Mesh:
    """Raise a convex, anticlockwise (x, y) outline from z = 0. u runs round it and v down it."""
    corners = np.asarray(outline, float)
    points, normals, along, starts = _creased(as_complex(corners), closed=True)
    v = np.array([0.0, 1.0])
    side = Mesh(
        _columns(points.real[:, None], points.imag[:, None], height * (1 - v)),
        _columns(normals.real[:, None], normals.imag[:, None], 0 * v),
        _columns(along[:, None], v),
        grid_faces(starts, 1),
    )
    uv = (corners - corners.min(0)) / np.ptp(corners, axis=0) * (1, -1) + (0, 1)
    second = np.arange(1, len(corners) - 1)
    fan = _columns(0, second, second + 1)
    up = np.tile((0.0, 0.0, 1.0), (len(corners), 1))
    top = Mesh(_columns(*corners.T, height), up, uv, fan)
    bottom = Mesh(_columns(*corners.T, 0.0), -up, uv, fan[:, ::-1])
    return join([side, top, bottom])


def tube(points: ArrayLike, radius: float, segments: int) -> Mesh:
    """A round tube with open ends along a line of (x, y, z) points."""
    centres = np.asarray(points, float)
    tangents = np.gradient(centres, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    # Each ring starts where the one before did, so that the tube does not twist.
    across = np.empty_like(centres)
    previous = np.eye(3)[np.abs(tangents[0]).argmin()]
    for ring, tangent in enumerate(tangents):
        previous = previous - previous @ tangent * tangent
        across[ring] = previous = previous / np.linalg.norm(previous)
    u = np.linspace(0, 1, segments + 1)
    turn = np.exp(2j * np.pi * (u % 1))[:, None]
    normals = turn.real * across[:, None] + turn.imag * np.cross(tangents, across)[:, None]
    return Mesh(
        (centres[:, None] + radius * normals).reshape(-1, 3),
        normals.reshape(-1, 3),
        _columns(u, np.linspace(1, 0, len(centres))[:, None]),
        grid_faces(np.arange(len(centres) - 1), segments),
    )


def _creased(line: Array, closed: bool) -> tuple[Array, Array, Array, Array]:
    """Double the sharp corners of a line of complex points whose outside is on its right.

    Returns the points, their normals, their share of the length, and each edge's first point.
    """
    line = np.append(line, line[0]) if closed else line
    line = line[np.append(True, np.abs(np.diff(line)) > 1e-9)]
    edges = np.diff(line)
    # Weighting by length keeps a flat side flat right up to a small rounded corner.
    before = -1j * np.append(edges[-1 if closed else 0], edges)
    after = -1j * np.append(edges, edges[0 if closed else -1])
    sharp = np.abs(np.angle(after / before)) > _SHARP
    normals = np.column_stack([before + after * ~sharp, after + before * ~sharp])
    keep = np.column_stack([sharp, np.ones_like(sharp)])
    normals = normals[keep]
    along = np.append(0, np.cumsum(np.abs(edges)))
    copies = 1 + sharp
    starts = np.cumsum(copies)[:-1] - 1
    return line.repeat(copies), normals / np.abs(normals), along.repeat(copies) / along[-1], starts


def grid_faces(rows: Array, cells: int) -> Array:
    """The faces between each of `rows` and the next, in a grid that is `cells` wide."""
    width = cells + 1
    corners = (rows[:, None] * width + np.arange(cells)).reshape(-1, 1)
    return (corners + np.array([0, 1, width + 1, 0, width + 1, width])).reshape(-1, 3)


def _columns(*values: Array | float) -> Array:
    table = np.empty((*np.broadcast(*values).shape, len(values)), np.result_type(*values))
    for column, value in enumerate(values):
        table[..., column] = value
    return table.reshape(-1, len(values))
