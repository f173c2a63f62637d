"""A mesh's material files and textures."""

import io
import math
import warnings
from pathlib import Path

import PIL.Image
import trimesh

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.inputs import read_limited
from vitacgen_cli.sim.objects.screening import as_utf8

MAX_BYTES = 200_000_000
MAX_TEXTURE_SIDE = 8192
MAX_TEXTURE_PIXELS = 300_000_000  # in all
# Pillow knows more, but hands some of them to other programs: PostScript is run by Ghostscript.
TEXTURE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "TGA")


class Companions(trimesh.resolvers.FilePathResolver):
    """Finds and checks them for trimesh, and notes the first failure, which it would pass over."""

    def __init__(self, mesh: Path) -> None:
        super().__init__(str(mesh))
        self._mesh, self._problem, self._pixels = mesh, "", 0

    def get(self, name: str) -> bytes:
        # Exporters leave their own machine's folders, and options such as `-s 1 1 1`, in the name.
        name = name.strip().strip('"').replace("\\", "/")
        places = [Path(self.parent, n) for n in (name, Path(name).name, name.rpartition(" ")[2])]
        kind = "material file" if name.lower().endswith(".mtl") else "texture"
        try:
            content = read_limited(next(p for p in places if p.is_file()), MAX_BYTES)
        except StopIteration:
            return self._failed(f"{kind} '{name}'", "it is missing; put it beside the mesh")
        except (UserError, OSError) as error:
            return self._failed(f"{kind} '{name}'", str(error).rstrip("."))
        return self.texture(f"'{name}'", content) if kind == "texture" else as_utf8(content)

    def texture(self, name: str, content: bytes) -> bytes:
        """Check an image by its header, before any pixel is unpacked."""
        try:
            self._pixels += math.prod(_texture_size(content))
            if self._pixels > MAX_TEXTURE_PIXELS:
                raise ValueError(f"the textures pass the limit of {MAX_TEXTURE_PIXELS:,} pixels")
        except ValueError as error:
            return self._failed(f"texture {name}", str(error))
        return content

    def refuse_failure(self) -> None:
        if self._problem:
            raise UserError(f"{self._mesh}: {self._problem}.")

    def _failed(self, what: str, why: str) -> bytes:
        self._problem = self._problem or f"the {what} cannot be read: {why}"
        # An exception would make trimesh print a traceback of its own.
        blank = io.BytesIO()
        PIL.Image.new("L", (1, 1)).save(blank, "PPM")
        return blank.getvalue()


def _texture_size(content: bytes) -> tuple[int, int]:
    too_large = ValueError(f"it is past the limit of {MAX_TEXTURE_SIDE:,} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore"):
            size = PIL.Image.open(io.BytesIO(content), formats=TEXTURE_FORMATS).size
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except OSError:
        raise ValueError(f"it is damaged, or is none of {', '.join(TEXTURE_FORMATS)}") from None
    if max(size) > MAX_TEXTURE_SIDE:
        raise too_large
    return size
