import math
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.render.bullet_scene import bullet_scene, colour_and_depth
from vitacgen_cli.core.camera import Camera, look_at, pinhole
from vitacgen_cli.core.geometry import transform, upright
from vitacgen_cli.render.lighting import Light
from vitacgen_cli.render.mesh import Part
from vitacgen_cli.render.primitives import box, lathe, tube
from vitacgen_cli.render.scene import NEAR, Scene
from vitacgen_cli.render.textures import plain

WHITE = plain((255, 255, 255))
UNLIT = Light(diffuse=(0.0, 0.0, 0.0), ambient=(1.0, 1.0, 1.0))
STILL = np.eye(4)[None]


def camera_at(eye, target=(0, 0, 0), size=(96, 72), fov=0.7):
    return Camera(pinhole(*size, fov), look_at(eye, target), *size)


def overhead(size=64):
    """Looks down from 1 m on the square metre around the origin, with x to the right."""
    pose = transform(np.diag([1, -1, -1]), (0, 0, 1))
    return Camera(pinhole(size, size, 2 * math.atan(0.5)), pose, size, size)


def sheet(width, depth, x=0.0, y=0.0, z=0.0):
    return box((width, depth, 1e-5)).moved(upright(x, y, z - 5e-6))


def ball(radius, segments=48):
    angles = np.linspace(0, math.pi, segments // 2)
    return lathe(radius * np.column_stack([np.sin(angles).round(12), -np.cos(angles)]), segments)


def rays(camera):
    """Each pixel's direction in the scene, scaled to a depth of 1."""
    columns, rows = np.meshgrid(range(camera.width), range(camera.height))
    pixels = np.dstack([columns, rows, np.ones_like(rows)])
    return pixels @ np.linalg.inv(camera.intrinsics).T @ camera.pose[:3, :3].T


@pytest.mark.parametrize("seed", range(4))
def test_depth_and_outline_match_pybullet(seed):
    rng = np.random.default_rng(seed)
    bend = [(0.1 * math.cos(a), 0.1 * math.sin(a), 0.02 * a) for a in np.linspace(0, 4, 12)]
    cup = lathe([(0, 0), (0.05, 0), (0.06, 0.1), (0.055, 0.1), (0.045, 0.01), (0, 0.01)], 24)
    meshes = [box((0.15, 0.1, 0.07)), cup, ball(0.06, 16), tube(bend, 0.015, 8)]
    turns = Rotation.random(len(meshes), rng).as_matrix()
    poses = np.array([transform(turn, rng.uniform(-0.12, 0.12, 3)) for turn in turns])
    camera = camera_at(rng.uniform(0.25, 0.4, 3), size=(160, 120))

    ours = Scene([[Part(mesh, WHITE)] for mesh in meshes], UNLIT).depth(camera, poses)
    with bullet_scene(
        [Part(m.moved(p), WHITE) for m, p in zip(meshes, poses, strict=True)]
    ) as draw:
        _, theirs = colour_and_depth(draw(camera))

    both = np.isfinite(ours) & np.isfinite(theirs)
    assert both.sum() > 1500
    assert both.sum() > 0.995 * (np.isfinite(ours) | np.isfinite(theirs)).sum()
    assert np.quantile(np.abs(ours[both] - theirs[both]), 0.99) < 1e-4


def test_a_texture_lies_on_a_mesh_as_in_pybullet():
    rng = np.random.default_rng(0)
    texture = cv2.resize(rng.integers(256, size=(4, 4, 3), dtype=np.uint8), (256, 256))
    parts, camera = [Part(box((0.2, 0.2, 0.2)), texture)], camera_at((0.3, -0.25, 0.2))
    with bullet_scene(parts) as draw:
        unlit = draw(camera, lightAmbientCoeff=1, lightDiffuseCoeff=0, lightSpecularCoeff=0)
    theirs, depth = colour_and_depth(unlit)
    error = np.abs(Scene([parts], UNLIT).draw(camera, STILL) - theirs.astype(int))
    assert np.median(error[np.isfinite(depth)]) <= 1


def test_a_floor_that_reaches_behind_the_camera_has_the_right_depth_and_texture():
    camera = camera_at((0, -0.3, 0.2), fov=0.5)
    ramp = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None, None], (256, 256, 3))
    scene = Scene([[Part(sheet(2, 2), ramp)]], UNLIT)
    depth = -camera.position[2] / rays(camera)[..., 2]
    y = camera.position[1] + depth * rays(camera)[..., 1]
    np.testing.assert_allclose(scene.depth(camera, STILL), depth, rtol=1e-4)
    np.testing.assert_allclose(scene.draw(camera, STILL)[..., 0], 128 * (1 - y) - 0.5, atol=1.5)


def test_the_near_plane_cuts_through_a_face():
    camera = camera_at((0, 0, NEAR / 2), (0, 0.01, 0))
    depth = Scene([[Part(sheet(2, 2), WHITE)]], UNLIT).depth(camera, STILL)
    expected = -camera.position[2] / rays(camera)[..., 2]
    assert 0.2 < (expected > NEAR).mean() < 0.8
    np.testing.assert_allclose(depth, np.where(expected > NEAR, expected, np.inf), rtol=1e-4)


@pytest.mark.parametrize(("x", "z", "columns"), [(0.7, 0, 3), (0.8, 0, 0), (0, 2, 0)])
def test_only_parts_wholly_out_of_view_vanish(x, z, columns):
    scene = Scene([[Part(sheet(0.5, 0.1), WHITE)]], UNLIT)
    assert np.isfinite(scene.depth(overhead(), upright(x, 0, z)[None])).any(0).sum() == columns


def test_no_cracks_open_between_faces():
    scene = Scene([[Part(ball(0.3, 96), WHITE)]], UNLIT)
    for turn in [np.eye(3), *Rotation.random(10, np.random.default_rng(0)).as_matrix()]:
        image = scene.draw(overhead(129), transform(turn)[None])
        assert (image[38:-38, 38:-38] == 255).all()


@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
def test_a_pixel_on_an_edge_shows_the_share_that_is_covered(share):
    image = Scene([[Part(sheet(1, 2, x=-0.5 + share / 64), WHITE)]], UNLIT).draw(overhead(), STILL)
    np.testing.assert_allclose(image[10, 31:34, 0], (255, 255 * share, 0), atol=1)


def test_a_pattern_finer_than_the_pixels_turns_grey():
    checks = np.indices((256, 256, 3))[:2].sum(0) % 2 * 255
    mesh = sheet(2, 2)
    scene = Scene([[Part(replace(mesh, uv=3.1 * mesh.uv), checks.astype(np.uint8))]], UNLIT)
    np.testing.assert_allclose(scene.draw(overhead(), STILL), 127.5, atol=1)


def test_a_ball_is_shaded_by_lamberts_law():
    light = Light((0.6, 0.0, 0.8), diffuse=(0.7, 0.5, 0.3), ambient=(0.1, 0.2, 0.3))
    scene, camera = Scene([[Part(ball(0.3), plain((200, 100, 250)))]], light), overhead()
    middle = np.s_[20:44, 20:44]
    depth = scene.depth(camera, STILL)[middle][..., None]
    normals = (camera.position + depth * rays(camera)[middle]) / 0.3
    facing = np.maximum(normals @ light.direction, 0)[..., None]
    expected = (facing * light.diffuse + light.ambient) * (200, 100, 250)
    np.testing.assert_allclose(scene.draw(camera, STILL)[middle], expected, atol=2)


def test_the_highlight_is_where_the_lamp_is_mirrored():
    light = Light((0.6, 0.0, 0.8), specular=1.0)
    image = Scene([[Part(ball(0.3), plain((0, 0, 0)))]], light).draw(overhead(), STILL)
    # The normal there leans about 14.5 degrees: halfway between the lamp and the line of sight.
    x, z = 0.3 * math.sin(0.255), 0.3 * math.cos(0.255)
    row, column = np.unravel_index(image[..., 0].argmax(), (64, 64))
    assert (column, row) == pytest.approx(overhead().project((x, 0, z)), abs=1.5)


@pytest.mark.parametrize("strength", [0.0, 0.5, 1.0])
def test_a_shadow_falls_along_the_light_even_from_outside_the_view(strength):
    light = Light(
        (0.8, 0.0, 0.6), diffuse=(1.0, 1.0, 1.0), ambient=(0.2, 0.2, 0.2), shadow=strength
    )
    caster = Part(sheet(0.25, 0.25, x=0.8, y=0.25, z=0.6), WHITE)
    image = Scene([[caster]], light, [Part(sheet(2, 2), WHITE)]).draw(overhead(), STILL)[..., 0]
    np.testing.assert_allclose(image[10:22, 26:38], 255 * (0.8 - 0.6 * strength), atol=1)
    image[6:26, 22:42] = 204
    assert (image == 204).all()


def test_a_lit_surface_does_not_shadow_itself():
    camera, parts = camera_at((0.3, -0.2, 0.3)), [Part(ball(0.1), WHITE)]
    light = Light((0.6, 0.0, 0.8))
    lit, shaded = (Scene([parts], light._replace(shadow=s)).draw(camera, STILL) for s in (0.0, 1.0))
    assert np.abs(lit.astype(int) - shaded).max() <= 3


def test_a_pose_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="not finite"):
        Scene([[Part(ball(0.1), WHITE)]], UNLIT).draw(overhead(), upright(math.nan, 0, 0)[None])


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (9, 17), (33, 2)])
def test_a_picture_of_any_size_is_a_crop_of_a_larger_one(size):
    noise = np.random.default_rng(0).integers(256, size=(6, 16, 3), dtype=np.uint8)
    scene = Scene([[Part(ball(0.3), noise), Part(sheet(2, 2), WHITE)]], Light())
    whole = camera_at((0.3, -0.2, 0.6), size=(48, 40))
    part = scene.draw(replace(whole, width=size[0], height=size[1]), STILL)
    np.testing.assert_allclose(part, scene.draw(whole, STILL)[: size[1], : size[0]], atol=1)


def test_a_face_a_fifth_of_a_millimetre_nearer_hides_another_in_a_large_scene():
    upper, lower = Part(sheet(2, 2, z=2e-4), WHITE), Part(sheet(2, 2), plain((0, 0, 0)))
    hidden = Part(ball(0.1, 90).moved(upright(0, 0, -1)), WHITE)
    assert len(hidden.mesh.faces) > 7000
    assert (Scene([[upper, hidden, lower]], UNLIT).draw(overhead(), STILL) == 255).all()


@pytest.mark.slow
def test_the_renderer_stays_within_its_arrays(tmp_path):
    """The other tests, compiled anew with every index checked."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = [__file__, Path(__file__).parents[1] / "sim/test_touch.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", *tests]
    subprocess.run(command, env=checked, check=True)
