"""Reads a mesh file with its colours, or says what is wrong with it."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import trimesh

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.inputs import read_limited
from vitacgen_cli.sim.objects.companions import MAX_BYTES, Companions
from vitacgen_cli.sim.objects.screening import screen
from vitacgen_cli.sim.objects.surface import Spots, Surface

MAX_TRIANGLES = 2_000_000

_FARTHEST = 1e15
_TEXTURE_SIDE = 1024  # finer than the spots at which it is read
_GREY = (180, 180, 180)


@dataclass(frozen=True, eq=False)
class Scan:
    """A file's triangles, in its own units and axes."""

    surface: Surface
    spots: Spots
    colours: Array | None  # RGB at each spot, if the file has any


def read_mesh(file: Path) -> Scan:
    content = read_limited(file, MAX_BYTES)
    pieces = _load(file, content)
    surface = _joined(file, pieces)
    # OBJ states no counts, so one that is cut off among its faces still parses.
    if file.suffix.lower() == ".obj" and surface.has_holes and content[-1] not in b"\r\n":
        raise UserError(
            f"{file} seems cut off: its surface has holes and its last line is unfinished. "
            "If it is whole, end it with a line break."
        )
    spots = surface.scatter()
    try:
        return Scan(surface, spots, _colours(pieces, spots))
    except (OSError, ValueError, SyntaxError) as error:
        raise UserError(f"{file}: its texture cannot be used ({error}).") from None


def _load(file: Path, content: bytes) -> list[Any]:
    kind = file.suffix.lower().removeprefix(".")
    try:
        # Vertices that are NaN or huge get a message of their own.
        with np.errstate(all="ignore"):
            return _parse(file, kind, content)
    except UserError:
        raise
    except NotImplementedError as error:
        raise UserError(f"{file} cannot be read: {error}.") from None
    # trimesh's parsers let through whatever error a bad file happens to cause.
    except Exception as error:
        raise UserError(
            f"{file} is damaged, or is not in {kind.upper()} format ({error})."
        ) from None


def _parse(file: Path, kind: str, content: bytes) -> list[Any]:
    screened, companions = screen(kind, content), Companions(file)
    _check_count(file, screened.faces)
    for name, texture in screened.textures.items():
        companions.texture(name, texture)
    companions.refuse_failure()
    scene = trimesh.load_scene(io.BytesIO(screened.content), kind, companions, process=False)
    companions.refuse_failure()
    nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
    placed = [(pose, scene.geometry[name]) for pose, name in nodes]
    placed = [(pose, m) for pose, m in placed if isinstance(m, trimesh.Trimesh) and len(m.faces)]
    count = sum(len(mesh.faces) for _, mesh in placed)
    _check_count(file, count)
    if kind == "ply" and count < screened.faces:
        raise UserError(f"{file} is cut off: it has {count:,} of its {screened.faces:,} faces.")
    return [
        trimesh.Trimesh(
            trimesh.transform_points(mesh.vertices, pose),
            mesh.faces[:, :: -1 if np.linalg.det(pose) < 0 else 1],
            visual=mesh.visual,
            process=False,
        )
        for pose, mesh in placed
    ]


def _check_count(file: Path, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise UserError(f"{file} has {count:,} faces, past the limit of {MAX_TRIANGLES:,}.")


def _joined(file: Path, pieces: list[Any]) -> Surface:
    if not pieces:
        raise UserError(f"{file} has no faces: it is empty, cut off or a point cloud.")
    for piece in pieces:
        if not (np.abs(piece.vertices) < _FARTHEST).all():
            raise UserError(f"{file} has vertices that are NaN, infinite or past {_FARTHEST:g}.")
        if piece.faces.min() < 0 or piece.faces.max() >= len(piece.vertices):
            raise UserError(f"{file} is damaged: its faces use vertices that it does not have.")
    surface = Surface(
        *trimesh.util.append_faces(*zip(*[(p.vertices, p.faces) for p in pieces], strict=True))
    )
    if not surface.areas.sum() > 0:
        raise UserError(f"{file} has no faces with any area.")
    return surface


def _colours(pieces: list[Any], spots: Spots) -> Array | None:
    colours = np.full((len(spots.faces), 3), _GREY, np.uint8)
    first, coloured = 0, False
    for piece in pieces:
        own = (spots.faces >= first) & (spots.faces < first + len(piece.faces))
        found = _piece_colours(piece, Spots(spots.faces[own] - first, spots.weights[own]))
        if found is not None:
            colours[own], coloured = found[..., :3], True
        first += len(piece.faces)
    return colours if coloured else None


def _piece_colours(piece: Any, spots: Spots) -> Array | None:
    visual = piece.visual
    if visual.kind == "face":
        return np.asarray(visual.face_colors[spots.faces])
    if visual.kind == "vertex":
        return spots.blend(visual.vertex_colors[piece.faces])
    if visual.kind != "texture":
        return None
    if "color" in visual.vertex_attributes:
        return spots.blend(trimesh.visual.to_rgba(visual.vertex_attributes["color"])[piece.faces])
    material = visual.material
    if isinstance(material, trimesh.visual.material.PBRMaterial):
        image, colour = material.baseColorTexture, material.baseColorFactor
    else:
        # An image with no file format is the placeholder for a mesh with uv and no material.
        if material.image is not None and material.image.format is None:
            return None
        image, colour = material.image, material.diffuse
    if image is None or visual.uv is None:
        return None if colour is None else np.asarray(colour)
    return _look_up(image, spots.blend(np.nan_to_num(visual.uv)[piece.faces]))


def _look_up(image: PIL.Image.Image, uv: Array) -> Array:
    pixels = np.asarray(image.convert("RGB").reduce(max(1, max(image.size) // _TEXTURE_SIDE)))
    size = np.array(pixels.shape[1::-1])
    columns, rows = (np.floor(uv * size).astype(int) % size).T
    return pixels[-1 - rows, columns]
