"""What varies across each face, as linear functions of (column, row, 1) that give it divided by w.

A face has two sets of eight values, which each begin with 1. Those of its surface go on with its
texture's u and v and the three `strengths`, and end with two that are not divided: the texels that
a pixel covers at w = 1, and the texture's number. Those of its shadow go on with its column, row
and nearness in the shadow map.
"""

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import Int, compiled, inlined
from vitacgen_cli.core.triples import Triple, transformed
from vitacgen_cli.render.geometry import Geometry
from vitacgen_cli.render.lane_memory import load, load_rows, store, store_rows
from vitacgen_cli.render.lanes import LANES, Lanes, cast
from vitacgen_cli.render.lighting import Light, strengths
from vitacgen_cli.render.mipmaps import Mipmaps, texel_count
from vitacgen_cli.render.outlines import LEAST_FACING, Sides, edges
from vitacgen_cli.render.shadows import ShadowMap

SURFACE, SHADOW = 0, 1
_AREA, _TEXTURE = 6, 7


@compiled
def face_planes(
    geometry: Geometry,
    mipmaps: Mipmaps,
    light: Light,
    shadows: ShadowMap,
    poses: Array,
    eye: Triple,
    clip: Array,
    drawn: Array,
) -> Array:
    """Sets x faces' numbers x 3 x 8. Only the `drawn` faces are filled in. Number 0 is black."""
    vertices, faces, meshes, starts, frames, _ = geometry
    sets, last, singles = 2 if light.shadow else 1, -1, poses.astype(np.float32)
    values = np.empty((sets, len(vertices), LANES), np.float32)
    planes = np.empty((sets, len(meshes) + 1, 3, LANES), np.float32)
    planes[:, 0] = 0
    planes[:, 0, 2, 0] = 1
    for face in drawn:
        mesh = meshes[face]
        if mesh != last:
            last, pose = mesh, singles[frames[mesh]]
            for first in range(starts[mesh, 0], starts[mesh + 1, 0], LANES):
                _at_vertices(vertices, first, pose, eye, light, shadows, mesh, values)
        a, b, c = np.uint64(faces[0, face]), np.uint64(faces[1, face]), np.uint64(faces[2, face])
        sides, facing = edges(_corner(clip, a), _corner(clip, b), _corner(clip, c))
        facing = max(facing, LEAST_FACING)  # as it was for `drawn`, but for rounding
        for kind in range(sets):
            first = kind * len(vertices)
            corners = first + np.int64(a), first + np.int64(b), first + np.int64(c)
            _fit(values, corners, sides, facing, planes, kind * planes.shape[1] + face + 1)
        share = _texture_area(vertices, a, b, c) / facing  # for each sample, four to a pixel
        planes[SURFACE, face + 1, 2, _AREA] = 4 * share * texel_count(mipmaps, mesh)
        planes[SURFACE, face + 1, 2, _TEXTURE] = mesh
    return planes


@inlined
def _at_vertices(
    vertices: Array,
    first: int,
    pose: Array,
    eye: Triple,
    light: Light,
    shadows: ShadowMap,
    mesh: int,
    values: Array,
) -> None:
    columns = load_rows(vertices, first)
    place, normal = transformed(pose, columns[:3], True), transformed(pose, columns[3:6], False)
    zero = cast(0, np.float32)
    one, (ambient, diffuse, highlight) = zero + 1, strengths(place, normal, eye, light)
    surface = one, columns[6], columns[7], ambient, diffuse, highlight, zero, zero
    store_rows(values, first, surface)
    if light.shadow:
        off = shadows.clearance[mesh]
        lifted = place[0] + off * normal[0], place[1] + off * normal[1], place[2] + off * normal[2]
        x, y, nearness = transformed(shadows.projection, lifted, True)
        store_rows(values, len(vertices) + first, (one, x, y, nearness, zero, zero, zero, zero))


@inlined
def _corner(clip: Array, vertex: Int) -> Triple:
    return np.float64(clip[vertex, 0]), np.float64(clip[vertex, 1]), np.float64(clip[vertex, 3])


@inlined
def _texture_area(vertices: Array, a: Int, b: Int, c: Int) -> float:
    """Twice over, as `facing` is."""
    u, v = vertices[a, 6], vertices[a, 7]
    rising = (vertices[b, 6] - u) * (vertices[c, 7] - v)
    return abs(rising - (vertices[c, 6] - u) * (vertices[b, 7] - v))


@inlined
def _fit(
    values: Array, corners: tuple[Int, ...], sides: Sides, facing: float, planes: Array, index: int
) -> None:
    """By differences from the first corner, which single precision can bear on a thin face."""
    a, scale = load(values, LANES * corners[0]), 1 / facing
    to_b, to_c = load(values, LANES * corners[1]) - a, load(values, LANES * corners[2]) - a
    for i in range(3):
        e, f, g = sides[0][i] * scale, sides[1][i] * scale, sides[2][i] * scale
        store(planes, LANES * (3 * index + i), a * (e + f + g) + to_b * f + to_c * g)


@inlined
def interpolate(planes: Array, kind: int, number: int, x: float, y: float) -> Lanes:
    """One face's values, divided by w, at one point."""
    at = 3 * LANES * (kind * planes.shape[1] + number)
    return load(planes, at) * x + (load(planes, at + LANES) * y + load(planes, at + 2 * LANES))
