import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from vitacgen_cli.core.geometry import apply, transform, upright
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.observation.views import virtual_view, warp
from vitacgen_cli.render.mesh import Part
from vitacgen_cli.render.primitives import box
from vitacgen_cli.render.textures import plain
from vitacgen_cli.sim.camera_effects import CameraEffects
from vitacgen_cli.sim.looks import LookRanges
from vitacgen_cli.sim.mount import Mount, mount_parts, random_mount
from vitacgen_cli.sim.objects.body import Body
from vitacgen_cli.sim.scenery import CORRIDOR_Y, clutter
from vitacgen_cli.sim.stage import Stage
from vitacgen_cli.task.scene import nominal_camera

MESH = box((0.08, 0.08, 0.1)).moved(upright(0, 0, 0.05))
BODY = Body(MESH, (), 0.5)
EVERYTHING = LookRanges(clutter=1, camera_effects=1, other_mount=1)
CAMERA = nominal_camera()
TOOL, OBJECT = upright(0.1, 0, 0.02), upright(0.14, 0, 0)
VIEW = virtual_view(CAMERA, np.array([0.1, 0, 0]), ObservationSettings())


def staged(seed, body=BODY, ranges=EVERYTHING, attached=()):
    return Stage(body, ranges, np.random.default_rng(seed), attached)


def pixel(image, camera, point):
    column, row = camera.project(point).round().astype(int)
    return image[row, column].astype(int)


def test_the_seed_decides_every_picture():
    first, again, other = (
        np.array([stage.draw(VIEW, TOOL, OBJECT) for _ in range(2)])
        for stage in map(staged, (1, 1, 2))
    )
    assert (first.shape, first.dtype) == ((2, 64, 64, 3), np.uint8)
    np.testing.assert_array_equal(first, again)
    assert cv2.PSNR(first[0], other[0]) < 20


def test_a_body_keeps_its_own_texture_and_can_be_hidden():
    for seed in range(10):
        stage = staged(seed, Body(MESH, (), 0.5, plain((255, 0, 0))), LookRanges())
        shown, hidden = stage.draw(VIEW, TOOL, OBJECT), stage.draw(VIEW, TOOL, None)
        red, green, blue = pixel(shown, VIEW, (0.14, -0.04, 0.05))
        assert red > max(green, blue) + 50
        np.testing.assert_array_equal(hidden, stage.draw(VIEW, TOOL, upright(0, -5, 0)))


def test_the_object_can_be_seen_in_every_look():
    for seed in range(100):
        shown, hidden = (staged(seed).draw(VIEW, TOOL, pose) for pose in (OBJECT, None))
        assert (cv2.absdiff(shown, hidden).max(2) > 8).sum() > 200, seed


def test_nothing_hides_the_sensor_from_the_camera():
    marker = Part(box((0.01, 0.001, 0.01)).moved(upright(-0.012, -0.02, 0)), plain((0, 255, 0)))
    ranges = LookRanges(clutter=1, other_mount=1)
    for seed in range(60):
        x, y = np.random.default_rng(seed).uniform((0, -0.15), (0.3, 0.15))
        view = virtual_view(CAMERA, np.array([x, y, 0]), ObservationSettings())
        image = staged(seed, BODY, ranges, [marker]).draw(view, upright(x, y, 0.02), None)
        red, green, blue = pixel(image, view, (x - 0.012, y - 0.02, 0.02))
        assert green > max(red, blue) + 50, seed


def test_clutter_stays_out_of_the_corridor():
    rng = np.random.default_rng(0)
    x, y, _ = np.vstack([part.mesh.vertices for _ in range(50) for part in clutter(rng)]).T
    assert not ((x > -0.10) & (x < 0.45) & (np.abs(y) < CORRIDOR_Y)).any()


def test_every_mount_ends_at_the_pad_and_clears_the_table():
    rng = np.random.default_rng(0)
    for mount in [Mount(), *(random_mount(rng) for _ in range(50))]:
        *rest, pad = (part.mesh.vertices for part in mount_parts(mount, rng))
        x, _, z = np.vstack(rest).T
        assert x.max() < pad[:, 0].max() == 0
        assert z.min() > -0.015
        assert z.max() == pytest.approx(mount.above)


def test_an_attached_board_shows_its_corners_where_the_camera_projects_them():
    board = cv2.aruco.CharucoBoard(
        (7, 5), 0.025, 0.018, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    )
    print_out = cv2.cvtColor(board.generateImage((900, 700), marginSize=100), cv2.COLOR_GRAY2RGB)
    held = transform(Rotation.from_euler("x", 60, degrees=True).as_matrix(), (0.1, -0.06, 0))
    tool = transform(Rotation.from_rotvec((0.1, -0.2, 0.15)).as_matrix(), (0.05, 0, 0.12))
    part = Part(box((0.225, 0.175, 1e-5)).moved(held), print_out)
    image = staged(0, BODY, LookRanges(), [part]).draw(CAMERA, tool, None)

    found, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(image)
    corners = (np.array(board.getChessboardCorners()) - (0.0875, 0.0625, 0)) * (1, -1, 1)
    error = found.reshape(-1, 2) - CAMERA.project(apply(tool @ held, corners[ids.ravel()]))
    assert len(error) == 24
    assert np.sqrt(np.mean(error**2)) < 0.15


@pytest.mark.parametrize("seed", range(4))
def test_camera_effects_are_as_strong_in_a_view_as_in_the_frame_it_is_cut_from(seed):
    def both_ways(frame):
        after, before = (CameraEffects(np.random.default_rng(seed)) for _ in range(2))
        direct = after.apply(warp(frame, CAMERA, VIEW), VIEW)
        return direct, warp(before.apply(frame, CAMERA), CAMERA, VIEW)

    direct, warped = both_ways(np.full((480, 640, 3), 120, np.uint8))
    assert direct.mean() == pytest.approx(warped.mean(), abs=1)
    assert direct.std() == pytest.approx(warped.std(), rel=0.3, abs=0.2)
    # Both directions, since the plan view's pixels are not square as the camera sees them.
    stripes = np.indices((480, 640, 3))[:2] // 8 % 2 * 120 + 50
    direct, warped = np.std([both_ways(each.astype(np.uint8)) for each in stripes], (0, 2, 3, 4))
    assert direct == pytest.approx(warped, rel=0.05)
