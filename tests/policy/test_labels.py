import numpy as np
import pytest
from vitacgen_cli.task.teacher import teacher_action

from tests.episodes import simulator
from vitacgen_cli.observation.context import ROUTE_AHEAD, ROUTE_SCALE, ROUTE_X, ROUTE_Y, context
from vitacgen_cli.policy.labels import bend_paths, labels, teacher_actions
from vitacgen_cli.task.paths import PushPath


@pytest.mark.parametrize("seed", range(4))
def test_a_bent_sample_is_labelled_for_the_path_that_it_shows(seed):
    episode = simulator(path="straight").reset(0)
    frame = episode.frames[0]
    contexts = context(episode.tcps, np.array([0]), episode)
    situations = labels(frame.state, frame.tcp, episode.path, 0j)["situation"][None]
    before = teacher_actions(situations)[0]
    assert before == pytest.approx(teacher_action(frame.state, frame.tcp, episode.path), abs=1e-5)
    bend_paths(contexts, situations, np.random.default_rng(seed))
    points = np.c_[contexts[0, ROUTE_X], contexts[0, ROUTE_Y]] * ROUTE_SCALE
    points[:, 0] += ROUTE_AHEAD
    shown = PushPath(np.vstack([points[1:], points[-1] + (0.13, 0)]))
    after = teacher_actions(situations)[0]
    assert after == pytest.approx(teacher_action(frame.state, frame.tcp, shown), abs=0.1)
    assert np.abs(after - before).max() > 0.05
