"""What the UR5e looks like, and where its links are."""

import math
from functools import cache

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import invert, transform, upright
from vitacgen_cli.render.mesh import Mesh, Part
from vitacgen_cli.render.primitives import lathe
from vitacgen_cli.render.textures import plain, random_colour
from vitacgen_cli.sim.kinematics import DH_A, forward, inverse
from vitacgen_cli.task.scene import BASE_LINK

BASE = BASE_LINK @ upright(0, 0, 0, math.pi)  # the controller's `base` frame in the task frame

_TASK_IN_BASE = invert(BASE)
_SEGMENTS = 16
_X, _Y, _Z = np.eye(3)
_FACTORY_COLOURS = {
    "housing": (140, 145, 148),
    "cap": (125, 175, 215),
    "tube": (200, 203, 205),
    "seal": (35, 35, 38),
}


def link_poses(flange: Array, side: int) -> Array:
    """The frames (7 x 4 x 4) that `arm_parts` move with, for a flange pose in the task frame."""
    return BASE @ forward(inverse(_TASK_IN_BASE @ flange, side))


def arm_parts(rng: np.random.Generator) -> list[list[Part]]:
    """The parts of each link: in the maker's colours, in those link by link, or in any."""
    scheme = rng.random()
    if scheme < 0.75:
        gain = rng.uniform(0.7, 1.2)
        paints = {k: plain(rng.normal(rgb, 4) * gain) for k, rgb in _FACTORY_COLOURS.items()}
    else:
        paints = {name: plain(random_colour(rng)) for name in _FACTORY_COLOURS}
    links = []
    for pieces in _links():
        # Other simulators often give a whole link one colour.
        choices = [*paints.values(), plain(random_colour(rng))]
        whole = choices[rng.integers(len(choices))] if 0.45 < scheme < 0.85 else None
        links.append([Part(mesh, paints[k] if whole is None else whole) for k, mesh in pieces])
    return links


@cache
def _links() -> list[list[tuple[str, Mesh]]]:
    shoulder, elbow = -DH_A[1] * _X, -DH_A[2] * _X  # in the frames of the links that they carry
    upper, fore = 0.138 * _Z, 0.007 * _Z  # how far each tube is from the arm's plane
    foot = [(0.075, 0), (0.075, 0.015), (0.062, 0.035), (0.06, 0.099)]
    flange = [(0.038, -0.046), (0.038, -0.014), (0.0315, -0.008), (0.0315, 0), (0, 0)]
    return [
        [("housing", lathe(foot, _SEGMENTS))],
        [*_joint(0 * _Y, _Y, 0.06, 0.064), ("housing", _rod(0 * _Z, 0.074 * _Z, 0.058))],
        [
            *_joint(shoulder + upper, _Z, 0.06, 0.064),
            *_joint(upper, _Z, 0.06, 0.064),
            *_tube(upper, shoulder + upper, 0.052),
        ],
        [
            *_joint(elbow + fore, -_Z, 0.057, 0.067),
            *_joint(fore, -_Z, 0.039, 0.052),
            *_tube(fore, elbow + fore, 0.038),
        ],
        [*_joint(0 * _Z, -_Z, 0.039, 0.054), ("housing", _rod(-0.075 * _Y, 0 * _Y, 0.038))],
        [*_joint(0 * _Z, -_Z, 0.039, 0.054), ("housing", _rod(0 * _Y, 0.046 * _Y, 0.038))],
        [("tube", lathe(flange, _SEGMENTS))],
    ]


def _joint(centre: Array, axis: Array, radius: float, depth: float) -> list[tuple[str, Mesh]]:
    """A motor's housing, with a cap at the end that `axis` points to and a seal `depth` behind."""
    top = radius + 0.015
    profiles = {
        "seal": [(0, -depth), (radius, -depth), (radius, 0.004 - depth)],
        "housing": [(radius, 0.004 - depth), (radius, top - 0.022)],
        "cap": [
            (radius, top - 0.022),
            (0.95 * radius, top - 0.008),
            (0.75 * radius, top),
            (0, top),
        ],
    }
    pose = _along(centre, axis)
    return [(name, lathe(profile, _SEGMENTS).moved(pose)) for name, profile in profiles.items()]


def _tube(start: Array, end: Array, radius: float) -> list[tuple[str, Mesh]]:
    collar = 0.075 * (end - start) / np.linalg.norm(end - start)
    return [
        ("housing", _rod(start, start + collar, radius)),
        ("tube", _rod(start + collar, end - collar, radius)),
        ("housing", _rod(end - collar, end, radius)),
    ]


def _rod(start: Array, end: Array, radius: float) -> Mesh:
    length = math.dist(start, end)
    rod = lathe([(radius, 0), (radius, length)], _SEGMENTS)
    return rod.moved(_along(start, (end - start) / length))


def _along(origin: Array, axis: Array) -> Array:
    """A frame whose z is one of the six directions along x, y and z."""
    across = np.roll(axis, 1)
    return transform(np.column_stack([across, np.cross(axis, across), axis]), origin)
