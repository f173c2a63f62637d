import os
import signal
from pathlib import Path

import pytest

from tests.executable import run_json

# A second thread only slows networks this small, and badly so on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Started in the background, tests would pass on to their commands a deafness to Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def chain(tmp_path_factory):
    """A folder in which the four stages have run on `smoke`, and what each printed."""
    folder = tmp_path_factory.mktemp("chain") / "my pushés"
    folder.mkdir()
    printed = {
        "collect": run_json("collect", "--object", "Mug", "--recipe", "smoke", cwd=folder),
        "train-gen": run_json("train-gen", cwd=folder),
        "train-policy": run_json("train-policy", cwd=folder),
        "evaluate": run_json("evaluate", "--model", "ckpt/", cwd=folder),
    }
    return folder, printed


@pytest.fixture(scope="session")
def scans():
    if "VITACGEN_TEST_DATA" not in os.environ:
        pytest.skip("VITACGEN_TEST_DATA is not set")
    return Path(os.environ["VITACGEN_TEST_DATA"]).absolute() / "ycb"
