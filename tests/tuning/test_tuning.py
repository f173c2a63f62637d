import cmath

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from tests.episodes import simulator
from vitacgen_cli.learning.layers import mlp
from vitacgen_cli.observation.located import HIDDEN
from vitacgen_cli.teacher.network import OBSERVED, WEIGHTS, WIDTHS
from vitacgen_cli.tuning import stride
from vitacgen_cli.tuning.push_model import Pose, Shape, advance
from vitacgen_cli.tuning.starts import draw_starts, varied
from vitacgen_cli.tuning.training import cost, play


@pytest.mark.parametrize("name", ["tea-box", "mug"])
@pytest.mark.parametrize("action", [(0.5, -0.5), (-0.6, 0.2)])
def test_pybullet_agrees_with_the_quasi_static_model(name, action):
    rig = simulator(name)
    rig.reset(0)
    before = [rig.step(np.zeros(2)) for _ in range(10)][-1]
    after = [rig.step(np.array(action)) for _ in range(36)][-1].state
    state = before.state
    arc = complex(state.contact_x, state.contact_y) + cmath.rect(state.surface_radius, state.normal)
    pose = Pose(complex(*before.tcp[:2]), 1 + 0j, state.centre, 1 + 0j)
    shape = Shape(arc - state.centre, 0.72 * state.support_radius, cmath.rect(1, np.arctan(10)))
    for _ in range(9):
        pose = advance(pose, shape, *action, 0.004)
    assert abs(pose.weight - after.centre) < 0.003
    assert cmath.phase(pose.turned) == pytest.approx(after.yaw - state.yaw, rel=0.25)


@pytest.fixture(scope="module")
def starts():
    return varied(draw_starts(12), 32, np.random.default_rng(0))


def test_the_shipped_teacher_keeps_to_the_path_in_the_model_it_learned_from(starts):
    network = mlp(OBSERVED + HIDDEN, WIDTHS).append(nn.Linear(WIDTHS[-1], 2))
    told, rng = np.zeros(len(starts), bool), np.random.default_rng(0)
    with torch.no_grad():
        untrained = cost(play(network, starts, told, rng)).median()
        network.load_state_dict(load_file(WEIGHTS))
        assert cost(play(network, starts, told, rng)).median() < 1 < 3 < untrained


def test_the_gradient_through_a_push_predicts_a_change_of_action(starts, monkeypatch):
    monkeypatch.setattr(stride, "_STEEPEST", 1e9)

    def sideways_after_five_strides(action):
        state = torch.zeros(len(starts), stride.STATE)
        state[:, 3:5] = torch.view_as_real(torch.from_numpy(starts["weight"].copy()))
        for step in range(4, 24, 4):
            state = stride.Stride.apply(torch.cat([state, action], 1), starts, step)[
                :, : stride.STATE
            ]
        return state[:, 4]

    action = torch.full((len(starts), 2), 0.2, requires_grad=True)
    sideways_after_five_strides(action).sum().backward()
    higher, lower = (sideways_after_five_strides(action.detach() + by) for by in (0.02, -0.02))
    assert (action.grad.sum(1) / ((higher - lower) / 0.04)).median() == pytest.approx(1, abs=0.05)
