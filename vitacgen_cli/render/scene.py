"""Parts packed once, and drawn in any pose from any camera."""

from collections.abc import Sequence

import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.camera import Camera
from vitacgen_cli.render.fragments import STAGGER, find_fragments
from vitacgen_cli.render.geometry import pack
from vitacgen_cli.render.lighting import Light
from vitacgen_cli.render.mesh import Part
from vitacgen_cli.render.mipmaps import pack_textures
from vitacgen_cli.render.planes import face_planes
from vitacgen_cli.render.raster import depths, rasterise
from vitacgen_cli.render.shading import shade
from vitacgen_cli.render.shadows import ShadowMap, fit_shadows
from vitacgen_cli.render.spans import nearness_of

NEAR = 0.01  # metres from the camera within which nothing is drawn

_SHADOW_SIZES = (96, 360)
_SHADOW_CLEARANCE = 1.5  # samples
_TO_SAMPLES = {
    n: np.array([(n, 0, (n - 1) / 2), (0, n, (n - 1) / 2), (0, 0, 0), (0, 0, 1)]) for n in (1, 2)
}


class Scene:
    """Groups of parts that each move as one, under a light.

    The parts of `backdrop` move with the first group. They show shadows but cast none.
    """

    def __init__(
        self, groups: Sequence[Sequence[Part]], light: Light, backdrop: Sequence[Part] = ()
    ) -> None:
        parts = [*backdrop, *(part for group in groups for part in group)]
        frames = [0] * len(backdrop) + [i for i, group in enumerate(groups) for _ in group]
        self._geometry = pack([part.mesh for part in parts], frames)
        self._mipmaps = pack_textures([part.texture for part in parts])
        self._light = light
        self._first_caster = len(backdrop)
        self._clearance = _SHADOW_CLEARANCE * (np.arange(len(parts)) >= len(backdrop))
        self._no_shadows = ShadowMap(np.zeros((1, 1), np.int32), np.eye(4), self._clearance)
        self._face_mask = (1 << len(self._geometry.meshes).bit_length()) - 1

    def draw(self, camera: Camera, poses: Array) -> Image:
        """The picture with each group at its pose (groups x 4 x 4)."""
        geometry, light, mask = self._geometry, self._light, self._face_mask
        width, height, eye = camera.width, camera.height, tuple(camera.position.tolist())
        shadows = self._shadows(camera, poses) if light.shadow else self._no_shadows
        view, size = _view(camera, 2), (2 * width, 2 * height)
        samples, clip, drawn = rasterise(geometry, 0, poses, view, size, STAGGER, mask)
        planes = face_planes(geometry, self._mipmaps, light, shadows, poses, eye, clip, drawn)
        fragments = find_fragments(samples, mask, width)
        return shade(fragments, planes, self._mipmaps, light, shadows.samples, (width, height))

    def depth(self, camera: Camera, poses: Array) -> Array:
        """Metres along the optical axis at each pixel's centre: infinite where there is nothing."""
        size = camera.width, camera.height
        samples = depths(self._geometry, 0, poses, _view(camera, 1), size)
        return np.where(samples, NEAR / nearness_of(samples), np.inf)[:, : camera.width]

    def _shadows(self, camera: Camera, poses: Array) -> ShadowMap:
        size = min(max(camera.height * 3 // 4, _SHADOW_SIZES[0]), _SHADOW_SIZES[1])
        view, rows, columns = fit_shadows(
            camera.intrinsics, camera.pose, camera.width, camera.height, self._light.direction, size
        )
        samples = depths(self._geometry, self._first_caster, poses, view, (columns, rows))
        return ShadowMap(samples, view, self._clearance / view[0, 0])


def _view(camera: Camera, density: int) -> Array:
    """The camera as the rasteriser takes it, with `density` samples along each side of a pixel."""
    view = _TO_SAMPLES[density].dot(camera.projection)
    view[2, 3] = NEAR
    return view
