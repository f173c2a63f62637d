"""What stands still: the room, the table, the arm's plate and clutter. All in the task frame."""

import cmath
import math
from dataclasses import replace

import numpy as np

from vitacgen_cli.core.arrays import Image
from vitacgen_cli.core.geometry import upright
from vitacgen_cli.core.triples import Triple
from vitacgen_cli.render.labels import label_texture
from vitacgen_cli.render.mesh import Mesh, Part
from vitacgen_cli.render.primitives import box, lathe
from vitacgen_cli.render.textures import plain, random_colour, random_texture
from vitacgen_cli.task.scene import BASE_LINK

CORRIDOR_Y = 0.20  # to each side

_BASE_X, _BASE_Y, _PLATE_HEIGHT = BASE_LINK[:3, 3].tolist()
_BASE_RADIUS = 0.09
_FLOOR = -0.75
_ROOM = 4.0  # metres to the walls


def backdrop(table_texture: Image, rng: np.random.Generator) -> list[Part]:
    """The room, seen from inside, and the table, whose top is z = 0."""
    room = _block((-_ROOM, -_ROOM, _FLOOR), (_ROOM, rng.uniform(1.2, _ROOM), _ROOM))
    room = Mesh(room.vertices, -room.normals, room.uv, room.faces[:, ::-1])
    table = _block(
        (rng.uniform(-0.8, -0.15), rng.uniform(-0.8, -0.35), -0.04),
        (rng.uniform(0.65, 1.2), rng.uniform(0.7, 1.1), 0.0),
    )
    return [
        Part(_tiled(room, rng.uniform(0.5, 3), rng), random_texture(rng)),
        Part(_tiled(table, math.exp(rng.uniform(-2, 0)), rng), table_texture),
    ]


def base_plate(rng: np.random.Generator) -> Part:
    left, right, front = rng.uniform(0.1, (0.28, 0.42, 0.27)).tolist()
    plate = _block((_BASE_X - left, _BASE_Y - front, 0), (_BASE_X + right, 0.69, _PLATE_HEIGHT))
    texture = plain(random_colour(rng)) if rng.random() < 0.7 else random_texture(rng)
    return Part(_tiled(plate, 0.3, rng), texture)


def clutter(rng: np.random.Generator) -> list[Part]:
    """Things beyond the push corridor, and flat ones before it that cannot hide the tool."""
    parts = []
    for _ in range(rng.integers(2, 8)):
        radius, height = rng.uniform(0.02, 0.07), rng.uniform(0.025, 0.16)
        x, y = rng.uniform(-0.08, 0.58), CORRIDOR_Y + radius + rng.uniform(0, 0.12)
        if rng.random() < 0.2:
            y, height = -CORRIDOR_Y - radius - rng.uniform(0, 0.02), rng.uniform(0.001, 0.004)
        if math.hypot(x - _BASE_X, y - _BASE_Y) > _BASE_RADIUS + radius:
            mesh = _thing(radius, height, rng).moved(upright(x, y, 0, rng.uniform(0, math.tau)))
            parts.append(Part(mesh, random_paint(rng)))
    return parts


def random_paint(rng: np.random.Generator) -> Image:
    """The look of a household thing: white or grey, a plain colour, a pattern or a label."""
    kind = rng.random()
    if kind < 0.12:
        return plain([min(rng.uniform(150, 290), 255)] * 3)
    if kind < 0.36:
        return plain(random_colour(rng))
    return random_texture(rng) if kind < 0.5 else label_texture(rng)


def _thing(radius: float, height: float, rng: np.random.Generator) -> Mesh:
    if rng.random() < 0.5:
        corner = cmath.rect(radius, rng.uniform(0.3, 0.8))
        return _block((-corner.real, -corner.imag, 0), (corner.real, corner.imag, height))
    foot, top = radius * np.minimum(rng.uniform(0.4, 1.6, 2), 1)
    return lathe(
        [(foot, 0), (radius, height * rng.uniform(0.3, 0.8)), (top, height), (0, height)], 12
    )


def _block(low: Triple, high: Triple) -> Mesh:
    return box(np.subtract(high, low)).moved(upright(*np.add(low, high) / 2))


def _tiled(block: Mesh, period: float, rng: np.random.Generator) -> Mesh:
    """Repeat the texture every `period` metres over an upright block, square to it or askew."""
    flat = block.vertices[:, :2] + block.vertices[:, 2:] * np.abs(block.normals[:, :2])
    angle = rng.uniform(0, math.tau) if rng.random() < 0.5 else rng.integers(2) * math.pi / 2
    return replace(block, uv=flat @ upright(0, 0, 0, angle)[:2, :2] / period + rng.random(2))
