import math

import numpy as np
import pytest

from tests.episodes import push, simulator
from vitacgen_cli.core.geometry import apply, invert
from vitacgen_cli.evaluation.controllers import CONTROLLERS
from vitacgen_cli.observation.camera_range import CameraRange
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.sim.bullet import pybullet
from vitacgen_cli.sim.objects.builtin import BUILT_IN
from vitacgen_cli.sim.tiers import TIERS
from vitacgen_cli.task.scene import BASE_LINK, nominal_camera


def test_the_scene_is_where_the_task_says():
    points = apply(invert(BASE_LINK), [(0, 0, 0), (0.1, 0, 0), nominal_camera().position])
    expected = [(0.5, -0.15, -0.02), (0.5, -0.05, -0.02), (1.0, 0, 0.435)]
    np.testing.assert_allclose(points, expected, atol=1e-3)


def test_an_episode_depends_on_its_seed_alone():
    rig = simulator("shapes", "wide", ObservationSettings())
    first, _, again = push(rig, 5), push(rig, 6), push(rig, 5)
    assert [f.state for f in first.frames] == [f.state for f in again.frames]
    assert np.array_equal([f.rgb for f in first.frames], [f.rgb for f in again.frames])
    assert push(simulator("shapes", "wide"), 5).centres == first.centres


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_teacher_succeeds_and_touch_is_in_range(name):
    rig = simulator(name, observation=ObservationSettings())
    episodes = [push(rig, seed) for seed in range(4)]
    assert all(episode.score().success for episode in episodes)
    touch = np.array([frame.touch for episode in episodes for frame in episode.frames])
    assert not touch[0].any()
    assert (touch == 255).mean() < 0.02 < (touch > 0).mean()


def test_the_reference_controllers_rank_as_they_should():
    rig = simulator()
    errors = [
        np.mean([push(rig, seed, CONTROLLERS[name]).score().final_error for seed in range(8)])
        for name in ("scripted", "blind", "straight")
    ]
    assert errors == sorted(errors)


def test_hard_delays_actions_and_slides_the_object():
    rig, delays = simulator("tea-box", "hard"), set()
    for seed in range(8):
        rig.reset(seed)
        frames = [rig.step(np.array([0.0, 0.1])) for _ in range(175)]
        delays.add(sum(frame.tcp[2] == 0 for frame in frames))
        jolts = np.flatnonzero(np.abs(np.diff([frame.state.y for frame in frames], 2)) > 0.0006)
        assert len(jolts) == 2
        assert 58 <= jolts[0] == jolts[1] - 10 <= 158
    assert delays == {0, 1, 2}


@pytest.mark.parametrize(
    ("tier", "bounds"),
    [
        ("standard", [(-0.004, 0.004), (-6, 6), (0.6, 1.5), (0.15, 0.35), (10, 10), (0, 0)]),
        ("hard", [(-0.01, 0.01), (-15, 15), (0.5, 2), (0.15, 0.4), (2, 10), (-0.15, 0.15)]),
    ],
)
def test_tiers_fill_the_tasks_ranges(tier, bounds):
    rng = np.random.default_rng(0)
    draws = [TIERS[tier].draw_physics(BUILT_IN["mug"](), rng)[0] for _ in range(2000)]
    rows = [
        (
            *(d.start_offset, math.degrees(d.start_yaw), d.mass_scale),
            *(d.table_friction, d.pad_friction, d.mass_offset[1]),
        )
        for d in draws
    ]
    np.testing.assert_allclose(np.c_[np.min(rows, 0), np.max(rows, 0)], bounds, rtol=0.02)
    assert {d.tool_height for d in draws} == {0.02}


@pytest.mark.parametrize(("tier", "sigma"), [("standard", 0.002), ("hard", 0.004)])
def test_calibration_error_at_the_tool(tier, sigma):
    rng, tool, errors = np.random.default_rng(0), (0, 0, 0.02), []
    covered = CameraRange.around(TIERS[tier].extreme_cameras(nominal_camera()))
    outside = 0
    for _ in range(500):
        true, believed = TIERS[tier].draw_camera(nominal_camera(), rng)
        errors.append(apply(invert(true.pose), tool) - apply(invert(believed.pose), tool))
        outside += bool(covered.problems(true))
    assert np.std(errors, 0)[:2] == pytest.approx([sigma, sigma], rel=0.15)
    assert outside == 0


def test_another_clients_contact_threshold_does_not_reach_an_episode():
    def pushed():
        rig = simulator("mug")
        rig.reset(0)
        return [rig.step(np.array([0.5, -0.5])).state for _ in range(30)]

    expected, other = pushed(), pybullet.connect(pybullet.DIRECT)
    pybullet.setPhysicsEngineParameter(contactBreakingThreshold=1e-4, physicsClientId=other)
    pybullet.disconnect(other)
    assert pushed() == expected
