"""Transforms and cameras against SciPy, OpenCV and plain complex numbers."""

import cmath
import math

import cv2
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tests.properties import seeded
from vitacgen_cli.core.camera import Camera, look_at, pinhole
from vitacgen_cli.core.geometry import apply, as_complex, invert, transform, upright, wrap
from vitacgen_cli.real.poses import displaced, displacement
from vitacgen_cli.task.paths import PushPath

LENGTH, ANGLE = st.floats(-2, 2), st.floats(-50, 50)
POINT = st.tuples(LENGTH, LENGTH, LENGTH).map(np.array)
TURN = POINT.map(Rotation.from_rotvec)
POSE = st.builds(lambda turn, shift: transform(turn.as_matrix(), shift), TURN, POINT)


@seeded
@given(TURN, POINT, POINT)
def test_a_transform_and_its_inverse(turn, shift, point):
    pose = transform(turn.as_matrix(), shift)
    assert apply(pose, point) == pytest.approx(turn.apply(point) + shift, abs=1e-12)
    assert invert(pose) == pytest.approx(np.linalg.inv(pose), abs=1e-12)


@seeded
@given(POINT, ANGLE, POINT)
def test_an_upright_pose_turns_the_plane(place, yaw, point):
    moved = apply(upright(*place, yaw), point)
    expected = complex(*point[:2]) * cmath.rect(1, yaw) + complex(*place[:2])
    assert (as_complex(moved), moved[2]) == pytest.approx((expected, point[2] + place[2]))


@seeded
@given(ANGLE)
def test_a_wrapped_angle_points_the_same_way(angle):
    assert abs(wrap(angle)) <= math.pi
    assert cmath.rect(1, wrap(angle)) == pytest.approx(cmath.rect(1, angle))


@seeded
@given(POSE, POSE)
def test_a_displacement_leads_from_one_pose_to_the_other(start, end):
    assert displaced(start, *displacement(start, end)) == pytest.approx(end, abs=1e-4)


@seeded
@given(POINT, POINT, st.floats(0.3, 2), POINT)
def test_a_camera_centres_its_target_and_projects_as_opencv_does(eye, target, fov, offset):
    assume((distance := np.linalg.norm(target - eye)) > 0.1)
    camera = Camera(pinhole(640, 480, fov), look_at(eye, target), 640, 480)
    assert camera.project(target) == pytest.approx((319.5, 239.5))
    point, view = target + offset * distance / 5, np.linalg.inv(camera.pose)
    turn = Rotation.from_matrix(view[:3, :3]).as_rotvec()
    expected, _ = cv2.projectPoints(point[None], turn, view[:3, 3], camera.intrinsics, None)
    assert camera.project(point) == pytest.approx(expected.ravel(), abs=1e-4)


STEP = st.tuples(st.floats(0.002, 0.03), st.floats(-0.03, 0.03))


@seeded
@given(st.lists(STEP, min_size=1, max_size=10), POINT)
def test_a_station_is_the_nearest_place_on_a_path(steps, somewhere):
    path, point = PushPath(np.cumsum(steps, 0)), as_complex(somewhere) / 10
    assert path.length == pytest.approx(sum(math.hypot(*step) for step in steps))
    searched = min(abs(path.point(at) - point) for at in np.arange(-1, path.length + 1, 1e-4))
    assert abs(path.point(path.station(point)) - point) == pytest.approx(searched, abs=1e-4)
