"""What a mesh file says of itself, which is known long before it has been parsed."""

import base64
import json
import re
from dataclasses import dataclass, field
from typing import Any

_STL_HEADER, _STL_TRIANGLE = 84, 50
_GLB_JSON = 20  # where it starts, after its length and type
_COMPRESSIONS = ("draco", "meshopt", "basisu")


@dataclass(frozen=True)
class Screened:
    content: bytes  # as the parser takes it
    faces: int  # it has at least this many
    textures: dict[str, bytes] = field(default_factory=dict)  # the colours embedded in it


def screen(kind: str, content: bytes) -> Screened:
    return {"obj": _obj, "stl": _stl, "ply": _ply, "glb": _glb}[kind](content)


def as_utf8(content: bytes) -> bytes:
    """Only comments and names can be in another encoding."""
    return content.decode("utf-8-sig", "replace").encode()


def _obj(content: bytes) -> Screened:
    return Screened(as_utf8(content), content.count(b"\nf "))


def _stl(content: bytes) -> Screened:
    stated = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    if len(content) == _STL_HEADER + _STL_TRIANGLE * stated:
        return Screened(content, stated)
    return Screened(as_utf8(content), content.count(b"endfacet"))


def _ply(content: bytes) -> Screened:
    stated = re.search(rb"element face (\d+)", content.partition(b"end_header")[0])
    return Screened(content, int(stated[1]) if stated else 0)


def _glb(content: bytes) -> Screened:
    length = int.from_bytes(content[_GLB_JSON - 8 : _GLB_JSON - 4], "little")
    index = json.loads(content[_GLB_JSON : _GLB_JSON + length])
    for extension in index.get("extensionsRequired", ()):
        if any(name in extension for name in _COMPRESSIONS):
            raise NotImplementedError(f"it is compressed with {extension}. Export it uncompressed")
    corners = max((accessor["count"] for accessor in index.get("accessors", ())), default=0)
    return Screened(content, corners // 3, _embedded(index, content[_GLB_JSON + length + 8 :]))


def _embedded(index: dict[str, Any], binary: bytes) -> dict[str, bytes]:
    looks = [material.get("pbrMetallicRoughness", {}) for material in index.get("materials", ())]
    used = [look["baseColorTexture"]["index"] for look in looks if "baseColorTexture" in look]
    textures = {}
    for texture in (index["textures"][number] for number in set(used)):
        source = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
        image, name = index["images"][source], f"number {source}"
        if "bufferView" in image:
            view = index["bufferViews"][image["bufferView"]]
            start = view.get("byteOffset", 0)
            textures[name] = binary[start : start + view["byteLength"]]
        elif "base64," in image["uri"]:
            textures[name] = base64.b64decode(image["uri"].partition("base64,")[2])
    return textures
