"""The examples of docs/interop.md, run as they are printed."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

PAGE = Path(__file__).parents[1] / "docs/interop.md"

pytestmark = pytest.mark.slow


def run_example(heading):
    section = PAGE.read_text(encoding="utf-8").partition(f"## {heading}\n")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names := {})
    return names


def test_stock_sac_trains():
    names = run_example("Stable-Baselines3")
    figures = names["model"].logger.name_to_value
    assert figures["train/n_updates"] == 10
    assert 0 < figures["train/critic_loss"] < np.inf
    assert names["env"].observation_space.contains(names["observation"])


def test_robomimic_reads_a_dataset(chain, monkeypatch):
    pytest.importorskip("robomimic")
    monkeypatch.chdir(chain[0])
    names = run_example("robomimic")
    names["dataset"].close_and_delete_hdf5_handle()
    with h5py.File("data/mug.h5", locking=False) as file:
        demos = [file["data"][name] for name in file["mask/train"].asstr()]
        assert len(names["dataset"]) == sum(demo.attrs["num_samples"] for demo in demos)
        np.testing.assert_equal(names["batch"]["obs"]["rgb"][3].numpy(), demos[0]["obs/rgb"][3:11])
        np.testing.assert_allclose(names["batch"]["actions"][3], demos[0]["actions"][3:11], 1e-6)
