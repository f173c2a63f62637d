"""The simulated arm, drawn over a picture of the real one."""

from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.camera import Camera
from vitacgen_cli.core.files import staged
from vitacgen_cli.real.settings import Calibration
from vitacgen_cli.render.lighting import Light
from vitacgen_cli.render.scene import Scene
from vitacgen_cli.sim.arm import BASE, arm_parts, link_poses
from vitacgen_cli.sim.mount import FLANGE_TO_TOOL, Mount, mount_parts

_GREEN = np.array((0, 255, 80), np.uint8)
_EDGE_STEP = 0.015  # in depth, between neighbouring pixels


def write_overlay(
    file: Path, picture: Image, calibration: Calibration, flange_in_base: Array
) -> None:
    """Outline the arm where the calibration says that it is."""
    lens = calibration.camera
    pose = BASE @ calibration.camera_in_base.matrix
    flange = BASE @ flange_in_base
    rng = np.random.default_rng(0)  # it draws only colours, and an outline has none
    depth = Scene([mount_parts(Mount(), rng), *arm_parts(rng)], Light()).depth(
        Camera(lens.intrinsics, pose, lens.width, lens.height),
        np.array([flange @ FLANGE_TO_TOOL, *link_poses(flange, 1)]),
    )
    depth = np.minimum(depth, 100.0)
    edges = cv2.dilate(depth, np.ones((3, 3), np.uint8)) - depth > _EDGE_STEP
    with staged(file) as draft:
        PIL.Image.fromarray(np.where(edges[..., None], _GREEN, picture)).save(draft)
