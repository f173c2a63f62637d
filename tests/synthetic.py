"""Made-up episodes, for tests that are about storing them."""

import h5py
import numpy as np

from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.dataset.writer import DatasetWriter
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.sim import ENV_ID
from vitacgen_cli.task.paths import straight
from vitacgen_cli.task.scene import TOOL_HEIGHT, nominal_camera
from vitacgen_cli.task.state import TrueState

SMALL = ObservationSettings(size=32, touch_size=16, input="colour", frames=3)
RECIPE = Recipe(observation=SMALL)


def made_up(seed, steps=None):
    rng = np.random.default_rng(seed)
    steps = 2 + seed % 7 if steps is None else steps
    observations = {
        "tcp": rng.uniform(0, 0.1, (steps + 1, 3)),
        "rgb": rng.integers(256, size=(steps + 1, 32, 32, 3), dtype=np.uint8),
        "touch": rng.integers(256, size=(steps + 1, 16, 16, 1), dtype=np.uint8),
    }
    return Recording(
        object="mug",
        seed=seed,
        path=straight(rng),
        camera=nominal_camera(),
        tool_height=TOOL_HEIGHT,
        observations=observations,
        states=rng.random((steps + 1, len(TrueState._fields))),
        actions=rng.uniform(-1, 1, (steps, 2)),
        rewards=rng.random(steps),
        success=seed % 4 > 0,
        generated_touch=None,
    )


def write_dataset(file, seeds, steps=None):
    with DatasetWriter(file, RECIPE.tree, 0, ENV_ID) as writer:
        for seed in seeds:
            writer.add(made_up(seed, steps))
    return file


def assert_same_dataset(first, second):
    """Every array and attribute, as plain h5py reads them."""
    with h5py.File(first, locking=False) as ours, h5py.File(second, locking=False) as theirs:
        names, others = ["/"], ["/"]
        ours.visit(names.append)
        theirs.visit(others.append)
        assert names == others
        for name in names:
            np.testing.assert_equal(dict(ours[name].attrs), dict(theirs[name].attrs), name)
            if isinstance(ours[name], h5py.Dataset):
                np.testing.assert_array_equal(ours[name][()], theirs[name][()], name, strict=True)
