from collections import deque

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.properties import seeded
from vitacgen_cli.observation.context import CONTEXT_SIZE, context
from vitacgen_cli.observation.episode import Episode
from vitacgen_cli.observation.history import camera_input, held_still, looking_back
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.task.paths import simplex
from vitacgen_cli.task.scene import nominal_camera


def test_the_first_frame_fills_early_windows():
    back = looking_back(np.array([0, 7, 30]), ObservationSettings(frames=3, frame_gap=5))
    assert back.tolist() == [[0, 0, 0], [7, 5, 0], [10, 5, 0]]


def test_edges_equal_numpys():
    windows = np.random.default_rng(0).integers(256, size=(2, 3, 8, 8, 3), dtype=np.uint8)
    image = windows.astype(float)
    a = image[:, :, :-1, :-1] - image[:, :, 1:, 1:]
    b = image[:, :, :-1, 1:] - image[:, :, 1:, :-1]
    energy = np.stack([a**2, b**2, (a - b) ** 2 / 2, (a + b) ** 2 / 2], -1).sum(-2)
    strength = np.sqrt(energy[..., :2].sum(-1, keepdims=True))
    expected = (255 * energy / (strength * (strength + 25))).transpose(0, 2, 3, 1, 4)
    found = camera_input(windows, ObservationSettings())
    np.testing.assert_allclose(found[:, :-1, :-1], expected, atol=1.01)
    assert np.array_equal(camera_input(255 - windows[..., ::-1], ObservationSettings()), found)


def test_context_reads_nothing_from_the_future():
    rng = np.random.default_rng(0)
    tcps = np.cumsum(rng.uniform(0, 1e-3, (200, 3)), 0)
    setup = Episode("mug", 0, simplex(rng), nominal_camera(), [])
    whole = context(tcps, np.arange(200), setup)
    assert whole.shape == (200, CONTEXT_SIZE)
    for step in (0, 3, 150):
        np.testing.assert_allclose(
            context(tcps[: step + 1], np.array([step]), setup)[0], whole[step]
        )


@seeded
@given(st.integers(1, 8), st.integers(1, 30), st.integers(1, 250), st.integers(0, 2**32))
def test_stacks_equal_those_of_a_queue_filled_with_the_first_frame(frames, gap, length, seed):
    settings = ObservationSettings(frames=frames, frame_gap=gap, input="colour")
    images = np.random.default_rng(seed).integers(256, size=(length, 2, 4, 3), dtype=np.uint8)
    steps = np.arange(length)

    stacks = camera_input(images[steps[:, None] - looking_back(steps, settings)], settings)

    span = 1 + (frames - 1) * gap
    queue = deque([images[0]] * span, span)
    for image, found in zip(images, stacks, strict=True):
        queue.append(image)
        assert np.array_equal(found, np.stack(list(queue)[::gap], 2))
    assert np.array_equal(camera_input(held_still(images[:1], settings), settings), stacks[:1])
