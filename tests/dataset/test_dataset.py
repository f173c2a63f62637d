import json

import gymnasium
import h5py
import numpy as np
import pytest

from tests.episodes import push, simulator
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.dataset.windows import Windows
from vitacgen_cli.dataset.writer import DatasetWriter
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.sim import ENV_ID

SHOWN = ObservationSettings(input="colour", frames=3)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    rig, file = simulator(observation=SHOWN), tmp_path_factory.mktemp("data") / "mug.h5"
    recordings = [Recording.of(push(rig, seed)) for seed in range(2)] * 5
    with DatasetWriter(file, Recipe().tree, 7, ENV_ID) as writer:
        for recording in recordings:
            writer.add(recording)
    return file, recordings


def test_the_layout_with_plain_h5py(stored):
    with h5py.File(stored[0], locking=False) as file:
        demo, steps = file["data/demo_1"], len(stored[1][1].actions)
        assert demo.attrs["num_samples"] == steps
        assert file["data"].attrs["total"] == sum(len(r.actions) for r in stored[1])
        assert demo["obs/rgb"].shape == (steps, 64, 64, 3)
        assert demo["obs/touch"].dtype == np.uint8
        assert {len(demo[key]) for key in ("actions", "rewards", "states", "obs/tcp")} == {steps}
        assert np.flatnonzero(demo["dones"]).tolist() == [steps - 1]
        masks = [set(file["mask"][split]) for split in ("train", "valid", "test")]
        assert [len(mask) for mask in masks] == [7, 2, 1]
        assert len(set.union(*masks)) == 10
        env_args = json.loads(file["data"].attrs["env_args"])
    env = gymnasium.make(env_args["env_name"], **env_args["env_kwargs"])
    assert env.observation_space["rgb"].shape == (64, 64, 3)


def test_an_episode_comes_back_whole(stored):
    written, read = stored[1][1], Dataset(stored[0]).read("demo_1")
    for name in (
        "object",
        "seed",
        "path",
        "observations",
        "states",
        "actions",
        "rewards",
        "success",
    ):
        np.testing.assert_equal(getattr(read, name), getattr(written, name))
    np.testing.assert_equal(read.camera.projection, written.camera.projection)


def test_windows_stay_inside_their_episode(stored):
    windows = Windows([Dataset(stored[0])], "valid", SHOWN)
    images = stored[1][6].observations
    batch = windows.batch(np.array([len(stored[1][1].actions) + 7]))
    assert np.array_equal(batch.rgb[0].transpose(2, 0, 1, 3), images["rgb"][[0, 2, 7]])
    assert np.array_equal(batch.touch[0], images["touch"][7])
