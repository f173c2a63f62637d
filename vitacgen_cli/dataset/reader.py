"""Reads datasets, and says what is wrong with one that is not ours or not whole."""

import hashlib
import json
import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.interrupts import uninterrupted
from vitacgen_cli.core.unfinished import unfinished_folder
from vitacgen_cli.dataset.contained import Fault, Group
from vitacgen_cli.dataset.demo import Demo, attribute, outcome
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.dataset.writer import FORMAT_VERSION, SPLITS, limit_cache

_HDF5_ERRORS = (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError)


class _Entry(NamedTuple):
    steps: int
    has_state: bool
    offsets: dict[str, int | None]  # of each kind of image
    digest: bytes


class Dataset:
    """An open dataset. It takes no lock, so it works on NFS and in a read-only folder.

    Opening checks the root. Episodes are checked as they are read, and all by `episodes`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, _Entry] = {}
        with self._reading():
            self._file = _open(path)
            root = Group(self._file["/"].id)
            self._check_version(root)
            self.recipe: dict[str, Any] = json.loads(attribute(root, "recipe", str))
            self._frame_shapes = _frame_shapes(self.recipe)
            self.seed = int(attribute(root, "seed", Integral))
            self._data = root.group("data")
            self.steps = int(attribute(self._data, "total", Integral))
            self.splits = _splits(root.group("mask"), self._data)

    @property
    def names(self) -> list[str]:
        return [name for split in SPLITS for name in self.splits[split]]

    @property
    def success_rate(self) -> float | None:
        """Among the episodes whose outcome is known."""
        outcomes = []
        for name in self.names:
            with self._reading():
                outcomes.append(outcome(self._data.group(name)))
        known = [success for success in outcomes if success is not None]
        return sum(known) / len(known) if known else None

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the settings, the splits, and each episode's numbers and closing images.

        Unlike the file's own, it is quick, and the same after `--resume` or repacking.
        """
        facts = json.dumps([self.recipe, self.seed, self.splits], sort_keys=True).encode()
        digests = (self._entry(name).digest for name in self.names)
        return hashlib.sha256(facts + b"".join(digests)).hexdigest()

    def episodes(self, split: str) -> list[str]:
        """The episodes of a split, or `all`. They must have true touch and state."""
        entries = {name: self._entry(name) for name in self.names}
        for name, entry in entries.items():
            if "touch" not in entry.offsets:
                raise UserError(f"{self.path} has no true touch ({name} lacks obs/touch).")
            if not entry.has_state:
                raise UserError(f"{self.path} has no true state ({name}/states has no columns).")
        chosen = self.names if split == "all" else self.splits[split]
        names = [name for name in chosen if entries[name].steps]
        if not names:
            raise UserError(
                f"{self.path} has too few episodes ({len(entries)}) to fill its '{split}' "
                "split. Collect at least 3."
            )
        return names

    def length(self, name: str) -> int:
        return self._entry(name).steps

    def group(self, name: str) -> h5py.Group:
        """A checked episode, for its attributes."""
        self._entry(name)
        return self._data.h5[name]

    def read(self, name: str, images: bool = True) -> Recording:
        with self._reading():
            return self._demo(name).recording(images)

    def frames(self, key: str, places: Sequence[tuple[str, int]]) -> Array:
        """The `rgb` or `touch` image at each (episode, step), read past HDF5 where possible."""
        frames = np.empty((len(places), *self._frame_shapes[key]), np.uint8)
        size, starts = math.prod(frames.shape[1:]), {}
        with self._reading():
            for index, (name, step) in enumerate(places):
                if (offset := self._entry(name).offsets[key]) is None:
                    frames[index] = self._demo(name).images(key).row(step)
                else:
                    starts[index] = offset + step * size
            descriptor = self._file.id.get_vfd_handle()
            if hasattr(os, "posix_fadvise"):  # a cold disk then fetches them all at once
                for start in starts.values():
                    os.posix_fadvise(descriptor, start, size, os.POSIX_FADV_WILLNEED)
            for index, start in starts.items():
                if os.preadv(descriptor, [frames[index].data], start) < size:
                    raise Fault(f"it is cut off within the images of {places[index][0]}.")
        return frames

    def close(self) -> None:
        self._file.close()

    def _demo(self, name: str) -> Demo:
        return Demo(self._data.group(name), self._frame_shapes)

    def _entry(self, name: str) -> _Entry:
        if name not in self._entries:
            with self._reading():
                self._entries[name] = _checked(self._demo(name), self._file.id.get_filesize())
        return self._entries[name]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with uninterrupted():  # h5py's clean-up callbacks swallow an interrupt
                yield
        except Fault as fault:
            raise UserError(f"{self.path}: {fault}") from None
        except _HDF5_ERRORS as error:
            cause = " ".join(str(error).strip("'\"").split())
            raise UserError(f"{self.path} is damaged: {cause}") from None

    def _check_version(self, root: Group) -> None:
        if "format_version" not in root.h5.attrs:
            raise UserError(f"{self.path} was not written by vitacgen: it has no format_version.")
        version = attribute(root, "format_version", Integral)
        if version != FORMAT_VERSION:
            raise UserError(
                f"{self.path} has format version {version}, and this vitacgen reads version "
                f"{FORMAT_VERSION}.{' Upgrade vitacgen.' if version > FORMAT_VERSION else ''}"
            )


def _open(path: Path) -> h5py.File:
    if not path.is_file():
        if unfinished_folder(path).exists():
            raise UserError(f"{path} is unfinished. Finish it with `vitacgen collect --resume`.")
        raise UserError(f"There is no dataset {path}. Make one with `vitacgen collect`.")
    try:
        file = h5py.File(path, "r", driver="sec2", locking=False)
    except OSError as error:
        if error.errno:
            raise UserError(f"Cannot read {path}: {os.strerror(error.errno)}.") from None
        if "signature not found" in str(error):
            raise UserError(f"{path} is not an HDF5 file.") from None
        if "truncated file" in str(error):
            size = path.stat().st_size
            raise UserError(f"{path} is damaged: it is cut off after {size:,} bytes.") from None
        raise
    limit_cache(file)
    return file


def _frame_shapes(recipe: Any) -> dict[str, tuple[int, ...]]:
    match recipe:
        case {"observation": {"size": int(size), "touch_size": int(pad)}, "sim": _, "collect": _}:
            return {"rgb": (size, size, 3), "touch": (pad, pad, 1)}
    raise Fault("its recipe lacks the sim, collect or observation settings.")


def _splits(mask: Group, data: Group) -> dict[str, list[str]]:
    splits = {}
    for split in SPLITS:
        stored = mask.array(split)
        if len(stored.shape) != 1 or stored.dtype.kind not in "SO":
            raise Fault(f"{stored.where} is not a list of episode names.")
        if stored.shape[0] > len(data.names):
            raise Fault(f"{stored.where} names more episodes than the file holds.")
        splits[split] = [bytes(name).decode() for name in stored.read()]
    for name, count in Counter(name for names in splits.values() for name in names).items():
        if count > 1 or name not in data.names:
            problem = "more than once" if count > 1 else "but data lacks it"
            raise Fault(f"the masks name {name!r} {problem}.")
    return splits


def _checked(demo: Demo, file_size: int) -> _Entry:
    recording, offsets = demo.recording(images=False), {}
    for key in demo.image_keys:
        images = demo.images(key)
        if images.offset is None:
            images.read()  # damage to compressed images would otherwise show in mid-training
        elif images.offset + math.prod(images.shape) > file_size:
            raise Fault(f"it is cut off within {images.where}.")
        offsets[key] = images.offset
    return _Entry(demo.steps, recording.states.size > 0, offsets, demo.digest(recording))
