"""The GPU's route for data. With no GPU at hand, tensors on the CPU stand in for its memory."""

import math
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from tests.policy.in_process import learned
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.windows import Windows
from vitacgen_cli.generator import resident
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.generator.settings import GeneratorSettings
from vitacgen_cli.generator.training import GeneratorTraining
from vitacgen_cli.learning import journal
from vitacgen_cli.learning.device import CPU, choose_device
from vitacgen_cli.learning.loop import TrainingLoop
from vitacgen_cli.learning.rows import on_host
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.lessons import Lessons
from vitacgen_cli.policy.sac import GuidedSac

READ_BACKS = {"cpu", "numpy", "item", "tolist", "__bool__", "__float__", "__int__", "__array__"}


class Calls(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.names.add(function.__name__)
        return function(*args, **kwargs or {})


@contextmanager
def roomy(monkeypatch):
    with monkeypatch.context() as patch:
        for module in (journal, resident):
            patch.setattr(module, "has_room", lambda device, size: True)
        yield patch


def watch(patch, owner, name):
    """The names of the torch functions in each call of a method."""
    method, seen = getattr(owner, name), []

    def watched(*arguments):
        with Calls() as calls:
            method(*arguments)
        seen.append(calls.names)

    patch.setattr(owner, name, watched)
    return seen


def test_resident_windows_equal_those_on_disk(chain, monkeypatch):
    windows = Windows([Dataset(chain[0] / "data/mug.h5")], "train", ObservationSettings(frames=3))
    device, index = choose_device("auto"), np.random.default_rng(0).permutation(len(windows))
    assert resident.quickest(windows, 10**6, CPU) is windows
    with roomy(monkeypatch):
        assert resident.quickest(windows, 10, device) is windows
        batch = resident.quickest(windows, 10**6, device).batch(index)
    assert batch.rgb.device.type == batch.touch.device.type == device.type
    np.testing.assert_equal(tuple(map(on_host, batch)), tuple(windows.batch(index)))


def test_a_generators_update_reads_nothing_back(chain, tmp_path, monkeypatch):
    settings, shown = GeneratorSettings(max_updates=25, batch_size=16), ObservationSettings()
    windows = Windows([Dataset(chain[0] / "data/mug.h5")], "test", shown)
    network = VTGen(settings.network, shown).to(choose_device("auto"))
    with roomy(monkeypatch) as patch:
        updates = watch(patch, GeneratorTraining, "_update")
        training = GeneratorTraining(network, windows, windows, None, settings, 0)
        training.run(TrainingLoop(tmp_path, 0, math.inf, print))
    reading = [number for number, names in enumerate(updates, 1) if names & READ_BACKS]
    assert reading == [*range(3, 25, 3), 25]  # which validate


@pytest.mark.parametrize("features", [0, 4])
def test_a_policy_learns_the_same_and_reads_nothing_back(chain, tmp_path, monkeypatch, features):
    changes = {"steps": 8, "network": {"features": features}}
    expected = learned(chain, changes, tmp_path / "host")
    with roomy(monkeypatch) as patch:
        patch.setattr(torch.distributions.Distribution, "_validate_args", False)  # as commands do
        lessons, updates = watch(patch, Lessons, "update"), watch(patch, GuidedSac, "update")
        assert torch.equal(learned(chain, changes, tmp_path / "device"), expected)
    later = set().union(*lessons[1:], *updates)  # the first lesson allocates the drills' pool
    assert "backward" in later
    assert not later & READ_BACKS


def test_a_journal_on_the_device_is_saved_and_loaded(tmp_path, monkeypatch):
    images, device = np.arange(12, dtype=np.uint8).reshape(3, 2, 2), choose_device("auto")
    with roomy(monkeypatch):
        first, second = journal.Journal(5, device), journal.Journal(5, device)
        first.write(np.array([4, 0, 2]), {"rgb": images})
        second.load(tmp_path, first.save(tmp_path, "frames", 1))
    assert second["rgb"][[4, 0, 2]].tolist() == images.tolist()
    assert second["rgb"].device.type == device.type
