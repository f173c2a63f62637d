"""Files that version 1 wrote. Every later version must open them, so they are never made again."""

from pathlib import Path

import h5py
import numpy as np

from vitacgen_cli.commands.agents import find_model
from vitacgen_cli.commands.recipe import Choices
from vitacgen_cli.commands.training_run import TrainingRun
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.observation.episode import Episode, Frame

V1 = Path(__file__).parent / "fixtures/v1"


def test_the_dataset_opens_whole():
    dataset = Dataset(V1 / "data.h5")
    assert dataset.splits == {"train": ["demo_0"], "valid": ["demo_1"], "test": ["demo_2"]}
    with h5py.File(V1 / "data.h5", locking=False) as file:
        for name, demo in file["data"].items():
            read = dataset.read(name)
            np.testing.assert_equal(
                (read.actions, read.states[:-1]), (demo["actions"], demo["states"])
            )
            for key in ("rgb", "touch", "tcp"):
                np.testing.assert_equal(
                    read.observations[key], [*demo["obs"][key], demo["closing"][key][:]]
                )


def test_training_can_start_from_both(tmp_path):
    choices = Choices(flags={"generator.init": str(V1 / "model")})
    run = TrainingRun.prepare("generator", [V1 / "data.h5"], choices, tmp_path, 0, False, False)
    assert (run.recipe.observation.size, run.recipe.generator.network.decoder) == (32, (4,))


def test_the_model_acts_as_it_did():
    model, dataset = find_model(str(V1 / "model")), Dataset(V1 / "data.h5")
    assert model.card.datasets == {"data.h5": dataset.fingerprint}
    agent, read = model.agent("cpu"), dataset.read("demo_2")
    episode = Episode(read.object, read.seed, read.path, read.camera, [], read.tool_height)
    for tcp, rgb in zip(read.observations["tcp"], read.observations["rgb"], strict=True):
        episode.frames.append(Frame(tcp, rgb))
        episode.decisions += agent.decide([episode])
    last = episode.decisions[-1]
    found = (*last.action, 100 * last.centre.real, 100 * last.centre.imag, last.touch.mean() / 255)
    # The margin is for bfloat16, which only some processors use.
    np.testing.assert_allclose(found, (0.769, -0.998, 4.681, 0.217, 0.073), atol=0.02)
