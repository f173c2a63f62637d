"""A pinhole camera, as in OpenCV: x right, y down, z forward, pixel centres on integers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt, model_validator

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import invert
from vitacgen_cli.core.settings import Settings


@dataclass(frozen=True, eq=False)
class Camera:
    intrinsics: Array  # 3 x 3
    pose: Array  # 4 x 4: the camera in the task frame
    width: int
    height: int

    @property
    def position(self) -> Array:
        return self.pose[:3, 3]

    @cached_property
    def projection(self) -> Array:
        """3 x 4: a point of the task frame to (column x depth, row x depth, depth)."""
        return self.intrinsics @ invert(self.pose)[:3]

    @property
    def resolving_power(self) -> float:
        """Pixels for each radian at the image's centre, which may lie far from the optical axis."""
        (focal_x, _, axis_x), (_, focal_y, axis_y), _ = self.intrinsics.tolist()
        right = ((self.width - 1) / 2 - axis_x) / focal_x
        down = ((self.height - 1) / 2 - axis_y) / focal_y
        return math.sqrt(focal_x * focal_y) * (1 + right**2 + down**2) ** 0.75

    def project(self, points: ArrayLike) -> Array:
        """The (column, row) of points (... x 3) in the task frame."""
        scaled = np.asarray(points) @ self.projection[:, :3].T + self.projection[:, 3]
        return scaled[..., :2] / scaled[..., 2:]


_Row3 = tuple[float, float, float]
_Row4 = tuple[float, float, float, float]


class CameraRecord(Settings):
    """A camera as recipes and datasets store it."""

    intrinsics: tuple[_Row3, _Row3, _Row3]
    pose: tuple[_Row4, _Row4, _Row4, _Row4]
    width: PositiveInt
    height: PositiveInt

    @model_validator(mode="after")
    def _is_a_camera(self) -> Self:
        intrinsics, turn = np.array(self.intrinsics), np.array(self.pose)[:3, :3]
        if intrinsics.diagonal().min() <= 0:
            raise ValueError("the diagonal of the intrinsics must be positive.")
        if not np.allclose(turn @ turn.T, np.eye(3), atol=1e-2) or np.linalg.det(turn) < 0:
            raise ValueError("the pose must be a rotation and a position.")
        return self

    @classmethod
    def of(cls, camera: Camera) -> "CameraRecord":
        matrices = {"intrinsics": camera.intrinsics.tolist(), "pose": camera.pose.tolist()}
        return cls(**matrices, width=camera.width, height=camera.height)

    def camera(self) -> Camera:
        return Camera(np.array(self.intrinsics), np.array(self.pose), self.width, self.height)


def pinhole(width: int, height: int, vertical_fov: float) -> Array:
    """Intrinsics with square pixels and a central optical axis. The angle is in radians."""
    focal = height / 2 / math.tan(vertical_fov / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def look_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """The pose of a level camera at `eye` whose optical axis passes through `target`."""
    x, y, z = np.asarray(eye, float).tolist()
    dx, dy, dz = np.subtract(target, (x, y, z)).tolist()
    heading, elevation = math.atan2(dy, dx), math.atan2(dz, math.hypot(dx, dy))
    ch, sh, ce, se = math.cos(heading), math.sin(heading), math.cos(elevation), math.sin(elevation)
    return np.array(
        [[sh, se * ch, ce * ch, x], [-ch, se * sh, ce * sh, y], [0, -ce, se, z], [0, 0, 0, 1]]
    )
