"""Virtual cameras: the only crop and resize between a camera's frame and the networks.

A view shares the real camera's optical centre, so it is an exact homography of the real frame
whatever the scene's depth. The simulator skips the frame and renders the view directly.
"""

import cmath
import math

import cv2
import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.camera import Camera, pinhole
from vitacgen_cli.core.geometry import invert, upright
from vitacgen_cli.core.jit import compiled
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.task.scene import CAMERA_FOV

_DOWN = np.diag([1.0, -1, -1, 1])


def virtual_view(camera: Camera, tcp: Array, settings: ObservationSettings) -> Camera:
    """The view that an agent takes from `camera` with the tool at (x, y, yaw)."""
    size = settings.size
    if settings.view == "full":
        return Camera(pinhole(size, size, CAMERA_FOV), camera.pose, size, size)
    # A plan of the table, with the pad pointing right: every base keeps its true shape and place.
    (x, y, yaw), (eye_x, eye_y, eye_z) = tcp.tolist(), camera.position.tolist()
    eye = complex(eye_x - x, eye_y - y) * cmath.rect(1, -yaw)
    centre = complex(settings.ahead_mm, math.copysign(settings.beyond_mm, y - eye_y)) / 1000
    density, middle = 1000 * size / settings.window_mm, (size - 1) / 2
    axis = middle * (1 + 1j) + density * (eye - centre).conjugate()
    intrinsics = np.array(
        [[density * eye_z, 0, axis.real], [0, density * eye_z, axis.imag], [0, 0, 1]]
    )
    return Camera(intrinsics, upright(eye_x, eye_y, eye_z, yaw) @ _DOWN, size, size)


def warp(frame: Image, camera: Camera, view: Camera) -> Image:
    """Cut a view out of a frame from `camera`. What lies outside the frame is black."""
    # Sampling at the frame's own resolution and then averaging is what keeps edges from aliasing.
    # The margin is for a plan view, whose pixels are not square as the camera sees them.
    scale = math.ceil(1.3 * camera.resolving_power / view.resolving_power)
    coarsen = np.array([[1, 0, (1 - scale) / 2], [0, 1, (1 - scale) / 2], [0, 0, scale]]) / scale
    fine = cv2.warpPerspective(
        frame,
        _view_to_frame(camera, view) @ coarsen,
        (view.width * scale, view.height * scale),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    return np.asarray(cv2.resize(fine, (view.width, view.height), interpolation=cv2.INTER_AREA))


def as_seen(view: Camera, believed: Camera, true: Camera) -> Camera:
    """What a view really shows, when it is cut from `true` using the calibration `believed`."""
    pose = true.pose @ invert(believed.pose) @ view.pose
    return Camera(view.intrinsics, pose, view.width, view.height)


def blank_outside(image: Image, camera: Camera, view: Camera) -> Image:
    """Blacken, in place, what `camera` cannot see in a directly rendered view, as `warp` does."""
    _blank(image, _view_to_frame(camera, view), camera.width, camera.height)
    return image


@compiled
def _blank(image: Image, to_frame: Array, width: int, height: int) -> None:
    last = image.shape[1] - 1
    for row in range(len(image)):
        # What the frame holds of a row is one stretch, so the rest lies at the row's two ends.
        for column, step in ((0, 1), (last, -1)):
            while 0 <= column <= last:
                u = to_frame[0, 0] * column + to_frame[0, 1] * row + to_frame[0, 2]
                v = to_frame[1, 0] * column + to_frame[1, 1] * row + to_frame[1, 2]
                w = to_frame[2, 0] * column + to_frame[2, 1] * row + to_frame[2, 2]
                if 0 <= u + w / 2 < width * w and 0 <= v + w / 2 < height * w:
                    break
                image[row, column] = 0
                column += step


def _view_to_frame(camera: Camera, view: Camera) -> Array:
    return camera.projection[:, :3] @ view.pose[:3, :3] @ cv2.invert(view.intrinsics)[1]
