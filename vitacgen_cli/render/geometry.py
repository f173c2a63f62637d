"""Meshes packed end to end, as the renderer takes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.render.lanes import LANES
from vitacgen_cli.render.mesh import Mesh


class Geometry(NamedTuple):
    """Vertices and faces end with eight blank ones, for the last lanes to read."""

    vertices: Array  # V x 8: position, normal and texture coordinates
    faces: Array  # 3 x F
    meshes: Array  # F: the mesh of each face
    starts: Array  # (M + 1) x 2: each mesh's first vertex and first face
    frames: Array  # M: which pose moves each mesh
    spheres: Array  # M x 4: the centre and radius of a ball around each mesh


def pack(meshes: Sequence[Mesh], frames: Sequence[int]) -> Geometry:
    starts = np.cumsum([(0, 0), *((len(mesh.vertices), len(mesh.faces)) for mesh in meshes)], 0)
    vertices = np.zeros((starts[-1, 0] + LANES, 8), np.float32)
    faces = np.zeros((3, starts[-1, 1] + LANES), np.int32)
    for mesh, (vertex, face) in zip(meshes, starts.tolist(), strict=False):
        rows = vertices[vertex : vertex + len(mesh.vertices)]
        rows[:, :3], rows[:, 3:6], rows[:, 6:] = mesh.vertices, mesh.normals, mesh.uv
        faces[:, face : face + len(mesh.faces)] = mesh.faces.T + vertex
    places = vertices[:-LANES, :3]
    low, high = (extreme.reduceat(places, starts[:-1, 0]) for extreme in (np.minimum, np.maximum))
    return Geometry(
        vertices,
        faces,
        np.arange(len(meshes)).repeat(np.diff(starts[:, 1])),
        starts,
        np.array(frames),
        np.column_stack([low + high, np.linalg.norm(high - low, axis=1)]) / 2,
    )
