"""What `--object` accepts."""

import re
from pathlib import Path

from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.core.spelling import spelled
from vitacgen_cli.sim.objects.body import ObjectSource
from vitacgen_cli.sim.objects.builtin import BUILT_IN
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.objects.shapes import draw_shape

SHAPES = "shapes"
NAMES = (*BUILT_IN, SHAPES)
MESH_SUFFIXES = (".obj", ".stl", ".ply", ".glb")

_GENERIC_STEM = re.compile(r"((non|un)?textured|model|mesh|object|scan|scene|visual)([-_ ].*|\d*)")


def canonical(spec: str) -> str:
    """A built-in name as it is spelled here, or else the absolute path of the mesh file."""
    name = spelled(spec, NAMES)
    if name in NAMES:
        return name
    path = Path(spec).expanduser()
    if not spec or not path.exists():
        hint = "" if path.suffix or len(path.parts) > 1 else f" {suggest(name, NAMES)}"
        raise UserError(f"'{spec}' is neither an object's name nor a file or folder.{hint}")
    # Links are kept: a mesh's textures lie beside the link, which may point into a file store.
    return str(_mesh_file(path).absolute())


def object_source(spec: str, settings: MeshSettings) -> ObjectSource:
    name = canonical(spec)
    if name == SHAPES:
        return ObjectSource(name, draw_shape)
    if name in BUILT_IN:
        body = BUILT_IN[name]()
    else:
        from vitacgen_cli.sim.objects.own import load_object

        body, name = load_object(Path(name), settings).body, short_name(Path(name))
    return ObjectSource(name, lambda rng: body)


def _mesh_file(path: Path) -> Path:
    formats = ", ".join(MESH_SUFFIXES)
    if not path.is_dir():
        if path.suffix.lower() not in MESH_SUFFIXES:
            raise UserError(f"{path} is not a mesh file. The formats are {formats}.")
        return path
    found = sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in MESH_SUFFIXES and not file.name.startswith(".")
    )
    if not found:
        raise UserError(f"The folder {path} holds no mesh file ({formats}).")
    if len(found) > 1:
        names = ", ".join(file.name for file in found)
        raise UserError(f"The folder {path} holds several meshes: {names}. Name one of them.")
    return found[0]


def short_name(file: Path) -> str:
    generic = _GENERIC_STEM.fullmatch(file.stem.lower())
    return (generic and file.parent.resolve().name) or file.stem
