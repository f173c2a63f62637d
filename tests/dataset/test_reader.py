import fcntl
import os
import shutil

import h5py
import numpy as np
import pytest

from tests.synthetic import SMALL, made_up, write_dataset
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.windows import Windows

RGB, RGB_SHAPE = "data/demo_3/obs/rgb", (5, 32, 32, 3)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data") / "original.h5", range(4))


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copy(original, tmp_path / "mes poussées.h5")


def put(name, value):
    def damage(file):
        old = file.pop(name)
        file[name] = value(old[()]) if callable(value) else value

    return damage


def remake(name, **storage):
    def damage(file):
        old = file.pop(name)
        file.create_dataset(name, old.shape, old.dtype, **storage)

    return damage


def label(name, **attributes):
    return lambda file: file[name].attrs.update(attributes)


def virtual(file):
    layout = h5py.VirtualLayout(RGB_SHAPE, np.uint8)
    layout[:] = h5py.VirtualSource("other.h5", RGB, RGB_SHAPE)
    del file[RGB]
    file.create_virtual_dataset(RGB, layout)


def without_state(file):
    put("data/demo_3/states", np.empty((5, 0)))(file)
    put("data/demo_3/closing/states", np.empty(0))(file)


DAMAGE = [
    (label("/", format_version=2), "format version 2.*Upgrade"),
    (label("/", format_version="one"), "format_version of the root has the wrong type"),
    (lambda file: file.attrs.pop("format_version"), "not written by vitacgen"),
    (label("/", recipe="{"), "is damaged"),
    (label("/", recipe="[]"), "recipe lacks"),
    (lambda file: file.pop("mask"), "it lacks mask"),
    (lambda file: file.pop("data/demo_3"), "name 'demo_3' but data lacks it"),
    (lambda file: file.pop("data/demo_3/actions"), "demo_3 lacks actions"),
    (lambda file: file.pop("data/demo_3/closing/touch"), "closing lacks touch"),
    (lambda file: file.pop("data/demo_3/obs/touch"), "no true touch"),
    (without_state, "no true state"),
    (lambda file: file["data/demo_3"].attrs.pop("camera"), "lacks the attribute camera"),
    (label("data/demo_3", camera="{}"), "not a calibration"),
    (label("data/demo_3", waypoints=np.zeros((4, 2))), "waypoints of data/demo_3"),
    (label("data/demo_3", tool_height=np.nan), "tool_height of data/demo_3 is NaN"),
    (label("data/demo_3", num_samples=10**9), "the limit is"),
    (lambda file: file["mask/valid"].resize((0,)), "too few episodes"),
    (put("mask/test", [b"demo_0"]), "'demo_0' more than once"),
    (put("mask/test", [2]), "not a list of episode names"),
    (put("data/demo_3/obs", 1), "obs is not a group"),
    (put("data/demo_3/actions", lambda old: old[1:]), r"actions has shape \(4, 2\), not \(5, 2\)"),
    (put("data/demo_3/actions", lambda old: old + 2), r"outside \[-1, 1\]"),
    (put("data/demo_3/actions", "text"), "not floating-point"),
    (put("data/demo_3/rewards", lambda old: old * np.nan), "rewards has values that are NaN"),
    (put("data/demo_3/obs/tcp", lambda old: old + np.inf), "tcp has values that are NaN"),
    (put(RGB, lambda old: old / 255), "holds float64, not uint8"),
    (put(RGB, lambda old: old[:, ::2, ::2]), r"observation settings make it \(5, 32, 32, 3\)"),
    (remake(RGB), "never filled in"),
    (put("data", h5py.ExternalLink("other.h5", "/data")), "data links to another file"),
    (put(RGB, h5py.ExternalLink("other.h5", RGB)), "rgb links to another file"),
    (put(RGB, h5py.SoftLink("/elsewhere")), "rgb is a soft link"),
    (remake(RGB, external="other.raw"), "rgb is stored in another file"),
    (virtual, "rgb is stored in another file"),
    (remake(RGB, compression=32015, allow_unknown_filter=True), "filter 32015"),
]


@pytest.mark.parametrize(("damage", "message"), DAMAGE, ids=[message for _, message in DAMAGE])
def test_a_wrong_file_is_named(copy, damage, message):
    with h5py.File(copy, "r+") as file:
        damage(file)
    with pytest.raises(UserError, match=f"^{copy}.*{message}[^\n]*$"):
        Dataset(copy).episodes("valid")


@pytest.mark.parametrize(("size", "message"), [(0, "not an HDF5 file"), (50_000, "cut off")])
def test_a_cut_off_file_is_named(copy, size, message):
    os.truncate(copy, size)
    with pytest.raises(UserError, match=message):
        Dataset(copy)


def test_a_file_that_is_cut_off_during_training_is_named(copy):
    windows = Windows([Dataset(copy)], "train", SMALL)
    os.truncate(copy, 10_000)
    with pytest.raises(UserError, match="cut off within the images"):
        windows.batch(np.arange(len(windows)))


def compress(path):
    with h5py.File(path, "r+") as file:
        images = file.create_dataset(RGB, data=file.pop(RGB)[()], compression="gzip")
        return images.id.get_chunk_info(0).byte_offset


def test_damaged_compressed_images_are_found_before_training(copy):
    start = compress(copy)
    with copy.open("r+b") as file:
        file.seek(start + 100)
        file.write(bytes(100))
    with pytest.raises(UserError, match="is damaged"):
        Dataset(copy).episodes("train")


def test_windows_span_datasets_however_they_are_stored(copy, tmp_path):
    compress(copy)
    plain, shifted = write_dataset(tmp_path / "b.h5", range(10, 14)), tmp_path / "shifted.h5"
    shifted.write_bytes(bytes(512) + plain.read_bytes())  # a user block, as h5jam adds
    windows = Windows([Dataset(copy), Dataset(shifted)], "train", SMALL)
    seen = [made_up(seed).observations for seed in (0, 3, 10, 13)]
    steps = [(images, step) for images in seen for step in range(len(images["rgb"]) - 1)]
    order = np.random.default_rng(0).permutation(len(steps))
    batch = windows.batch(order)
    for rgb, touch, index in zip(batch.rgb, batch.touch, order, strict=True):
        images, step = steps[index]
        stacked = images["rgb"][[max(step - lag, 0) for lag in (10, 5, 0)]]
        assert np.array_equal(rgb.transpose(2, 0, 1, 3), stacked)
        assert np.array_equal(touch, images["touch"][step])
    np.testing.assert_allclose(windows.mean_touch(), batch.touch.mean(0) / 255)


def test_the_fingerprint_follows_the_episodes_and_not_the_storage(original, copy, tmp_path):
    compress(copy)
    other = write_dataset(tmp_path / "other.h5", [0, 1, 2, 10])
    assert Dataset(copy).fingerprint == Dataset(original).fingerprint != Dataset(other).fingerprint


def test_reading_needs_no_lock_and_writes_nothing(copy):
    before = [path.stat().st_mtime_ns for path in (copy, copy.parent)]
    with copy.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert Dataset(copy).episodes("train") == ["demo_0", "demo_3"]
    assert [path.stat().st_mtime_ns for path in (copy, copy.parent)] == before
