import gc
import os
import sys

import numpy as np
import pytest

from tests.episodes import simulator
from tests.watching import resident_bytes
from vitacgen_cli.observation.settings import ObservationSettings


@pytest.mark.slow
def test_resets_leak_nothing():
    rig = simulator("shapes", "wide", ObservationSettings())

    def after(seeds):
        for seed in seeds:
            rig.reset(seed)
            rig.step(np.zeros(2))
        gc.collect()
        return np.array([sys.getallocatedblocks(), resident_bytes(os.getpid())])

    warm = after(range(100))
    python_objects, resident = after(range(100, 400)) - warm
    assert python_objects < 1000
    assert resident < 5e6
