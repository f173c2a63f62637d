import math
import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from vitacgen_cli.core.geometry import transform, upright
from vitacgen_cli.core.settings import read_yaml
from vitacgen_cli.sim.arm import link_poses
from vitacgen_cli.sim.kinematics import forward, inverse
from vitacgen_cli.sim.mount import FLANGE_TO_TOOL, Mount
from vitacgen_cli.task.scene import MAX_YAW

# Universal Robots' table for the UR5e: a, d and alpha in degrees.
MAKERS_TABLE = [
    (0, 0.1625, 90),
    (-0.425, 0, 0),
    (-0.3922, 0, 0),
    (0, 0.1333, 90),
    (0, 0.0997, -90),
    (0, 0.0996, 0),
]
JOINTS = np.random.default_rng(0).uniform(-math.pi, math.pi, (30, 6))


def test_frames_follow_the_makers_table():
    for joints in JOINTS:
        pose = np.eye(4)
        for angle, (a, d, alpha), frame in zip(
            joints, MAKERS_TABLE, forward(joints)[1:], strict=True
        ):
            twist = Rotation.from_euler("x", alpha, degrees=True).as_matrix()
            pose = pose @ upright(0, 0, d, angle) @ transform(twist, (a, 0, 0))
            np.testing.assert_allclose(frame, pose, atol=1e-12)


def test_the_flange_follows_the_makers_link_offsets():
    if "VITACGEN_TEST_DATA" not in os.environ:
        pytest.skip("VITACGEN_TEST_DATA is not set, so the maker's link offsets are not at hand")
    file = Path(os.environ["VITACGEN_TEST_DATA"]) / "ur5e/config/default_kinematics.yaml"
    links = read_yaml(file)["kinematics"]
    names = ("shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3")
    for joints in JOINTS:
        pose = np.eye(4)
        for name, angle in zip(names, joints, strict=True):
            turn = Rotation.from_euler("xyz", [links[name][k] for k in ("roll", "pitch", "yaw")])
            offset = transform(turn.as_matrix(), [links[name][k] for k in "xyz"])
            pose = pose @ offset @ upright(0, 0, 0, angle)
        np.testing.assert_allclose(forward(joints)[-1], pose, atol=1e-8)


@pytest.mark.parametrize("side", [1, -1])
def test_inverse_recovers_elbow_up_joints(side):
    low, high = (-3, -2.6, -2.0, -1.5, 0.2, -3), (3, -1.8, -0.5, 0.0, 2.9, 3)
    for joints in np.random.default_rng(1).uniform(low, high, (50, 6)):
        if side < 0:
            joints = joints * (1, -1, -1, -1, -1, 1) - (0, math.pi, 0, math.pi, 0, 0)
        found = inverse(forward(joints)[-1], side)
        np.testing.assert_allclose(np.exp(1j * found), np.exp(1j * joints), atol=1e-9)


@pytest.mark.parametrize("side", [1, -1])
def test_the_arm_holds_the_tool_all_over_the_push_with_its_elbow_up(side):
    for x, y, yaw in product((0, 0.2, 0.4), (-0.2, 0, 0.15), (-MAX_YAW, 0, MAX_YAW)):
        tool = upright(x, y, 0.02, yaw)
        frames = link_poses(tool @ Mount().flange, side)
        np.testing.assert_allclose(frames[-1] @ FLANGE_TO_TOOL, tool, atol=1e-9)
        np.testing.assert_allclose(frames[-1, :3, 2], (0, 0, -1), atol=1e-9)
        assert frames[2, 2, 3] > max(frames[1, 2, 3], frames[3, 2, 3])


@pytest.mark.parametrize("position", [(3, 0, 0.2), (0, 0, 0.5)])
def test_a_pose_out_of_reach_still_gives_angles(position):
    assert np.isfinite(inverse(transform(np.diag([1, -1, -1]), position), 1)).all()
