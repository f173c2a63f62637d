"""The user's own object: from a mesh file to a body that stands before the tool."""

import math
import multiprocessing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.geometry import upright
from vitacgen_cli.core.progress import console
from vitacgen_cli.sim.objects.baking import baked, lifted, wrapped
from vitacgen_cli.sim.objects.body import Body
from vitacgen_cli.sim.objects.collision import collision_hulls
from vitacgen_cli.sim.objects.footing import footing, levelling
from vitacgen_cli.sim.objects.outline import split_handles, squaring
from vitacgen_cli.sim.objects.reading import read_mesh
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.objects.surface import Surface

TRIANGLES = 2000
MIN_SIZE, MAX_SIZE = 0.02, 0.4  # of the longest side
MIN_HEIGHT = 0.015  # anything lower slips under the pad
DENSITY = 800.0  # kg per cubic metre

_MIN_THICKNESS = 0.005
_MIN_MARGIN = 0.004
_UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "metres": 1.0}
_DEFINED_UP = {".glb": "y"}  # the other formats leave it to the exporter
# Turns, in degrees about x and y, that bring an axis up or a side down. The tool faces the front.
_UP = {"x": (0, -90), "y": (90, 0), "z": (0, 0)}
_REST = {
    "bottom": (0, 0),
    "top": (180, 0),
    "left": (-90, 0),
    "right": (90, 0),
    "front": (0, -90),
    "back": (0, 90),
}


@dataclass(frozen=True, eq=False)
class OwnObject:
    body: Body
    file_triangles: int
    up: str
    rotation: Array  # 3 x 3, from the file's axes to the body's


@lru_cache(maxsize=16)  # a worker builds dozens of environments from the same file
def load_object(file: Path, settings: MeshSettings) -> OwnObject:
    scan = read_mesh(file)
    _check_size(file, float(np.ptp(scan.surface.corners, axis=(0, 1)).max()), settings.scale)
    simple = scan.surface.simplified(TRIANGLES)
    vertices = simple.vertices * settings.scale
    _check_solid(file, vertices)
    defined = _DEFINED_UP.get(file.suffix.lower())
    up = settings.up or defined or "z"
    either_way = not (settings.up or settings.rest_on) and _stands_either_way(file, vertices, up)

    points = np.vstack([vertices, simple.scatter().blend(vertices[simple.faces])])
    rotation = _settled(_turn(_UP[up]), vertices, points)
    if settings.rest_on:
        rotation = _settled(_turn(_REST[settings.rest_on]) @ rotation, vertices, points)
    rotation = upright(0, 0, 0, math.radians(settings.turn_deg))[:3, :3] @ rotation
    trunk, handles = split_handles(points @ rotation.T)
    base = footing(trunk)

    def stood(surface: Surface) -> Surface:
        return Surface(surface.vertices * settings.scale @ rotation.T - base.centre, surface.faces)

    surface = stood(simple)
    _check_stands(file, base.margin, surface.vertices[:, 2].max())
    if either_way and not defined:
        _say_which_way(file, surface)
    hulls = collision_hulls(base, trunk, handles)
    mass = settings.mass_kg or _mass(surface)
    if scan.colours is None:
        body = Body(wrapped(surface), hulls, mass)
    else:
        mesh, atlas = baked(surface, lifted(stood(scan.surface), scan.spots), scan.colours)
        body = Body(mesh, hulls, mass, atlas)
    return OwnObject(body, len(scan.surface.faces), up, rotation)


def _turn(degrees: tuple[int, int]) -> Array:
    return np.asarray(Rotation.from_euler("xy", degrees, degrees=True).as_matrix())


def _settled(rotation: Array, vertices: Array, points: Array) -> Array:
    """`rotation`, followed by levelling the base and squaring to the push."""
    rotation = levelling(vertices @ rotation.T) @ rotation
    return upright(0, 0, 0, squaring(*split_handles(points @ rotation.T)))[:3, :3] @ rotation


def _mass(surface: Surface) -> float:
    # An open sheet, such as a cup modelled with no thickness, encloses no volume to speak of.
    bulk = ConvexHull(surface.vertices).volume
    return max(0.01, DENSITY * float(np.clip(surface.volume, 0.1 * bulk, bulk)))


def _check_size(file: Path, size: float, scale: float) -> None:
    if MIN_SIZE <= size * scale <= MAX_SIZE:
        return
    advice = ", or ".join(
        f"if it is in {unit}, pass --set mesh.scale={factor:g}"
        for unit, factor in _UNITS.items()
        if MIN_SIZE <= size * factor <= MAX_SIZE
    )
    advice = advice or "pass --set mesh.scale=METRES_PER_UNIT"
    raise UserError(
        f"{file} is {size * scale:.4g} m long at a scale of {scale:g}, and an object must be "
        f"{MIN_SIZE:g} to {MAX_SIZE:g} m long. {advice[0].upper()}{advice[1:]}."
    )


def _check_solid(file: Path, vertices: Array) -> None:
    if len(vertices) >= 4:
        _, axes = np.linalg.eigh(np.cov(vertices.T))
        if np.ptp(vertices @ axes, axis=0).min() >= _MIN_THICKNESS:
            return
    raise UserError(
        f"{file} is flat: an object must be at least {_MIN_THICKNESS * 1000:g} mm thick."
    )


def _stands_either_way(file: Path, vertices: Array, up: str) -> bool:
    """Whether nothing tells the two usual vertical axes apart. If the other fits, it is refused."""
    other = "z" if up == "y" else "y"
    steady, grounded = {}, {}
    for axis in (up, other):
        points = vertices @ _turn(_UP[axis]).T
        steady[axis] = footing(points @ levelling(points).T).margin
        grounded[axis] = abs(points[:, 2].min()) / np.ptp(points[:, 2])
    least = 0.2 * np.ptp(vertices, axis=0).min()
    rolls = {axis: steady[axis] < min(least, max(steady.values()) / 1.4) for axis in steady}
    # Fruit has no flat base either way up, but a scanner leaves it on the origin's level.
    on_the_ground = grounded[up] < 0.1 < grounded[other]
    sunk = grounded[other] < 0.05 and grounded[up] > 0.2
    if on_the_ground or (rolls[other] and not sunk) or steady[other] < _MIN_MARGIN:
        return False
    if rolls[up] or sunk:
        clue = "it has no flat base" if rolls[up] else "it reaches far from the origin's level"
        raise UserError(
            f"{file} seems to have {other} up: with {up} up {clue}. Pass --set mesh.up={other}, "
            f"or --set mesh.up={up} to push it as it lies."
        )
    return True


def _say_which_way(file: Path, surface: Surface) -> None:
    if multiprocessing.parent_process() is None:  # every worker loads it again
        length, width, height = 1000 * np.ptp(surface.vertices, axis=0)
        console.print(
            f"{file} could have y or z up. With z it is {height:.0f} mm high, on {length:.0f} x "
            f"{width:.0f} mm. If that is lying down, pass --set mesh.up=y; mesh.up=z confirms it."
        )


def _check_stands(file: Path, margin: float, height: float) -> None:
    if margin < _MIN_MARGIN or height < MIN_HEIGHT:
        cause = (
            "would topple" if margin < _MIN_MARGIN else f"is under {MIN_HEIGHT * 1000:g} mm high"
        )
        raise UserError(
            f"{file} {cause} as it stands. Name its vertical axis with --set mesh.up=x, y or z, "
            f"or another side with --set mesh.rest_on=SIDE ({', '.join(_REST)})."
        )
